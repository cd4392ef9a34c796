"""The processes of `cubeyard up`, each as a command of its own."""

import socket
from typing import Annotated

import typer

from myapp.cli.up import Host, Port, admin_lacks_password, set_admin_password
from myapp.home import Home, open_home
from myapp.settings import load_settings
from myapp.supervisor.ports import DEFAULT_HOST, DEFAULT_PORT, listen_on


def web(
    host: Host = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
    descriptor: Annotated[int | None, typer.Option("--socket", hidden=True)] = None,
) -> None:
    """Run only the web server: the API, the sign-in page and the admin console."""
    from myapp.web.serving import serve

    installation = open_home(load_settings())
    listener = listen_on(host, port) if descriptor is None else socket.socket(fileno=descriptor)
    if descriptor is None and admin_lacks_password(installation):
        set_admin_password(installation)
    serve(installation, listener)


def worker() -> None:
    """Run only the worker for background tasks."""
    from myapp.worker.application import run_worker

    raise typer.Exit(run_worker(open_home(load_settings())))


def beat() -> None:
    """Run only the clock that sends periodic tasks to the worker."""
    from myapp.worker.application import run_beat

    settings = load_settings()
    if not Home(settings.home).broker.is_dir():
        open_home(settings).close()
    run_beat(settings)

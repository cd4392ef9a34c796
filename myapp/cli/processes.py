"""The processes of `cubeyard up`, each as a command of its own."""

import socket
from typing import Annotated

import typer

from myapp.cli.up import Host, Port, Probes, admin_lacks_password, set_admin_password
from myapp.home import Home, open_home
from myapp.settings import Settings, load_settings
from myapp.supervisor.ports import DEFAULT_HOST, DEFAULT_PORT, address_of, listen_on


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
        set_admin_password(installation, only_first=True)
    serve(installation, listener)


def gateway(
    host: Host = DEFAULT_HOST,
    port: Port = 8090,
    drain_seconds: Annotated[int, typer.Option(min=1, help="How long requests may still take once it stops.")] = 30,
) -> None:
    """Run only a gateway, which answers at services' addresses. `web` has one too, and any number may run."""
    from myapp.web.gateway_process import serve_gateway

    installation = open_home(load_settings())
    listener = listen_on(host, port)
    print(f"The gateway is running at {address_of(listener)}", flush=True)
    serve_gateway(installation, listener, drain_seconds)


def worker(probes: Probes = None) -> None:
    """Run only the worker for background tasks."""
    from myapp.schema import database_problem
    from myapp.worker.application import run_worker

    installation = open_home(load_settings())
    if probes:
        from myapp.supervisor.probes import serve_probes

        serve_probes(probes, ready=lambda: database_problem(installation.database) or _broker(installation.settings))
    raise typer.Exit(run_worker(installation))


def beat(probes: Probes = None) -> None:
    """Run only the clock that sends periodic tasks to the worker."""
    from myapp.worker.application import run_beat

    settings = load_settings()
    if settings.broker_url is None and not Home(settings.home).broker.is_dir():
        open_home(settings).close()
    if probes:
        from myapp.supervisor.probes import serve_probes

        serve_probes(probes, ready=lambda: _broker(settings))
    run_beat(settings)


def _broker(settings: Settings) -> str | None:
    from myapp.wake_redis import broker_problem

    return broker_problem(settings.broker_url) if settings.broker_url else None

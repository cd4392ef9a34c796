"""What both commands do once a start has been asked for."""

from cubeyard.client.moving import addresses_now
from myapp.cli.calling import AtHome, Routes
from myapp.cli.listing import tell
from myapp.cli.runs.text import print_lines
from myapp.cli.workloads.awaiting import wait_until_running
from myapp.settings import load_settings
from myapp.supervisor.record import running_server
from myapp.workloads.views import WorkloadView


def show_address(opened: Routes, view: WorkloadView, *, detach: bool, as_json: bool) -> None:
    if not detach:
        view = wait_until_running(opened, view)
    tell(view, f"{view.name} is {view.phase}.", as_json=as_json)
    if view.url and not as_json:
        print_lines([_server_address(opened) + view.url])


def _server_address(opened: Routes) -> str:
    if not isinstance(opened, AtHome):
        return addresses_now((load_settings().url or "").rstrip("/")).public_url
    server = running_server(opened.installation.home)
    return opened.installation.settings.public_url or (server.url if server else "")

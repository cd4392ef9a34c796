"""What both commands do once a start has been asked for."""

from myapp.cli.addresses import server_address
from myapp.cli.calling import Routes
from myapp.cli.listing import tell
from myapp.cli.runs.text import print_lines
from myapp.cli.workloads.awaiting import wait_until_running
from myapp.workloads.views import WorkloadView


def show_address(opened: Routes, view: WorkloadView, *, detach: bool, as_json: bool) -> None:
    if not detach:
        view = wait_until_running(opened, view)
    tell(view, f"{view.name} is {view.phase}.", as_json=as_json)
    if view.url and not as_json:
        print_lines([server_address(opened) + view.url])

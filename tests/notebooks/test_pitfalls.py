"""Inputs that broke the notebooks of other platforms."""

import json
from datetime import timedelta

import pytest

from myapp.database import utc_now
from myapp.projects.access import require_project
from myapp.workloads.culling import cull
from myapp.workloads.keeping import create_workload
from myapp.workloads.setups import Setup
from myapp.workloads.targets import base_path
from tests.harness import PATIENCE, eventually
from tests.notebooks.conftest import direct_url, target_by_id
from tests.notebooks.kernels import Jupyter
from tests.notebooks.programs import needs_jupyterlab

pytestmark = needs_jupyterlab
HOUR, MINUTE = timedelta(hours=1), timedelta(minutes=1)
LONG_CELL = """
import os, time
while not os.path.exists(os.environ["CUBEYARD_SHARED_WORKSPACE"] + "/end"):
    time.sleep(0.05)
"""


@pytest.fixture
def notebook(yard):
    """With an idle limit of two hours, and no worker but the test."""
    with yard.database.write() as session:
        project = require_project(session, yard.admin, "default", "developer")
        uid = create_workload(session, yard.admin, project, "jupyterlab", None, Setup(idle_seconds=7200), {}).uid
    yard.settled(uid)
    target = target_by_id(yard.installation, uid)
    return uid, Jupyter(direct_url(target) + base_path(uid), target.token)


def is_busy(jupyter):
    return jupyter.request("POST", "cubeyard/look").json()["busy"]


def test_a_five_hour_cell_outlasts_a_two_hour_limit_and_idle_time_counts_from_its_end(yard, notebook):
    uid, jupyter = notebook
    kernel, began = jupyter.new_kernel(), utc_now()
    kernel.begin(LONG_CELL)
    # A request beside the cell, after which Jupyter's own account is wrong.
    list(kernel.ask("list_subshell_request", {}, channel="control"))
    eventually(lambda: jupyter.request("GET", "api/status").json()["connections"] == 0, "the browser's closing")
    assert kernel.state == "idle"

    def after(time):
        cull(yard.installation, began + time)
        view = yard.view(uid)
        return view.phase, view.is_warned

    assert [after(hours * HOUR) for hours in (1, 2, 3, 4, 5)] == [("Running", False)] * 5
    yard.shared_file("end").touch()
    eventually(lambda: not is_busy(jupyter), "the cell's end")

    assert after(6 * HOUR + 49 * MINUTE) == ("Running", False)
    assert yard.view(uid).stops_at == began + 7 * HOUR
    assert after(6 * HOUR + 50 * MINUTE) == ("Running", True)
    assert 500 < jupyter.request("GET", "cubeyard/warning").json()["seconds"] <= 600
    after(7 * HOUR)
    assert "2 hours without activity" in yard.settled(uid, "Stopped").cause


@pytest.mark.notebooks
def test_a_terminals_job_is_work_and_a_kernel_that_died_in_a_cell_is_not(yard, notebook):
    _, jupyter = notebook
    jupyter.new_kernel().begin(f"{LONG_CELL}os._exit(1)")
    assert is_busy(jupyter)
    yard.shared_file("end").touch()
    eventually(lambda: not is_busy(jupyter), "the kernel's death")

    terminal = jupyter.request("POST", "api/terminals").json()["name"]
    with jupyter.connect(f"terminals/websocket/{terminal}") as socket:
        socket.send(json.dumps(["stdin", "touch $CUBEYARD_SHARED_WORKSPACE/began; sleep 18000\r"]))
        eventually(yard.shared_file("began").exists, "the job")
    eventually(lambda: is_busy(jupyter) and is_busy(jupyter), "the job to count")  # CPU counts once a second at most
    with jupyter.connect(f"terminals/websocket/{terminal}") as socket:
        socket.send(json.dumps(["stdin", "\x03"]))
        eventually(lambda: not is_busy(jupyter), "the job's end")


def test_users_whose_names_are_alike_or_odd_each_get_a_notebook_and_a_volume_of_their_own(site):
    names = ["u" * 63 + "a", "u" * 63 + "b", "_name"]
    members = [site.member(name) for name in names]
    notebooks = [client.notebooks.create("work") for client, _ in members]
    for name, (_, token), notebook in zip(names, members, notebooks, strict=True):
        jupyter = site.through_proxy(notebook.wait(PATIENCE), token)
        assert jupyter.request("GET", "api/me").json()["identity"]["username"] == name
        file = {"type": "file", "format": "text", "content": name}
        jupyter.request("PUT", f"api/contents/private/{name}", json=file).raise_for_status()

    for name, (client, token), notebook in zip(names, members, notebooks, strict=True):
        assert {each.name for each in client.private_files.list()} == {".cubeyard", name}
        statuses = [site.through_proxy(each, token).request("GET", "api/status").status_code for each in notebooks]
        assert statuses == [200 if each is notebook else 404 for each in notebooks]
    for notebook in notebooks:
        notebook.delete()

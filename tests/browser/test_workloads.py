"""What the pages do about idleness, other people's workloads and missing programs."""

import uuid
import venv
from contextlib import closing
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from cubeyard import Client
from myapp.accounts.tokens import create_token
from myapp.database import utc_now
from myapp.home import open_home
from myapp.settings import Settings
from myapp.workloads.models import Workload
from tests.browser.studio import Studio
from tests.browser.workloads import stopping_workloads
from tests.builds.bases import add_wheel
from tests.harness import Server
from tests.notebooks.programs import needs_tensorboard
from tests.platform.conftest import add_user

pytestmark = pytest.mark.notebooks


@pytest.fixture
def studio(studio):
    with stopping_workloads(studio):
        yield studio


@pytest.fixture
def database(shared_server):
    with closing(open_home(Settings(home=shared_server.cli.home))) as installation:
        yield installation.database


def open_board(studio, token):
    client = Client(studio.server.url, token, project=studio.project)
    return client.request("POST", f"/projects/{studio.project}/tensorboards", body={"folder": "/workspaces/shared"})


@needs_tensorboard
def test_the_idle_warning_shows_in_the_list_and_on_the_page_until_it_is_heeded(studio, database):
    board = open_board(studio, studio.server.token)
    page = studio.open("/notebooks")
    row = page.get_by_role("row").filter(has_text=board["name"])
    expect(row).to_contain_text("Stops in 30 min if idle")
    with database.write() as session:
        earlier = utc_now() - timedelta(minutes=20)
        idle = {"ready_at": earlier, "active_at": earlier, "warned_at": utc_now()}
        session.execute(update(Workload).filter_by(uid=board["id"]).values(idle))

    page.reload()
    expect(row).to_contain_text("Idle: it stops in")
    row.get_by_role("link", name=board["name"]).click()
    warning = page.get_by_role("region", name="Idle warning")
    warning.get_by_role("button", name="Keep it running").click()
    expect(warning).to_be_hidden()
    expect(page.get_by_role("list", name="Timeline")).to_contain_text("Renewed by admin.")


@needs_tensorboard
def test_an_admin_sees_and_stops_a_members_workload_but_cannot_open_it(studio, database):
    with database.write() as session:
        member = add_user(session, uuid.uuid4().hex)
        token = create_token(session, member, "test")[1]
    studio.api.put(f"/projects/{studio.project}/members/{member.username}", json={"role": "developer"})
    board = open_board(studio, token)
    page = studio.open("/notebooks")
    expect(page.get_by_text("Open your first notebook")).to_be_visible()
    expect(page.get_by_role("row")).to_have_count(0)

    page.get_by_text("Everyone's").click()
    row = page.get_by_role("row").filter(has_text=member.username)
    expect(row).to_contain_text("Running")
    expect(row.get_by_text("Open")).to_have_count(0)
    studio.open(f"/workloads/{board['id']}?open=1")
    expect(page.get_by_text("Only its owner can open it")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"It belongs to {member.username}.")
    page.get_by_role("dialog").get_by_role("button", name="Stop").click()
    expect(page.get_by_role("region", name="Current cause")).to_have_text("It was stopped by admin.")


def test_a_missing_program_is_offered_and_a_failed_installation_says_why(chromium, cli, tmp_path, request):
    venv.create(tmp_path / "python", symlinks=True)
    variables = {"CUBEYARD_LOCAL_PYTHON": str(tmp_path / "python"), "CUBEYARD_CODE_SERVER": str(tmp_path / "absent")}
    variables |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path / "simple/jupyterlab")}
    request.addfinalizer((server := Server(cli, env=variables)).stop)
    request.addfinalizer((studio := Studio(chromium, server, "default")).context.close)
    studio.sign_in()

    page = studio.open("/files")
    page.evaluate("window.open = () => null")
    page.get_by_role("button", name="TensorBoard").click()
    expect(page.get_by_role("region", name="Current cause")).to_contain_text("TensorBoard is not installed")
    expect(page.get_by_role("button", name="Install TensorBoard")).to_be_enabled()

    dialog = studio.open("/notebooks").get_by_role("dialog")
    page.get_by_role("button", name="How to get VS Code").click()
    expect(dialog).to_contain_text("conda-forge")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Install JupyterLab…").click()
    dialog.get_by_role("button", name="Install JupyterLab").click()
    expect(dialog.get_by_role("alert")).to_contain_text("index has no version")
    expect(dialog.get_by_role("figure")).to_contain_text("No matching distribution")
    expect(dialog.get_by_role("button", name="Open JupyterLab")).to_be_disabled()
    add_wheel(tmp_path, "jupyterlab", "4.9", "")
    dialog.get_by_role("button", name="Install JupyterLab").click()
    expect(dialog).to_contain_text("JupyterLab is installed.")
    expect(dialog.get_by_role("button", name="Open JupyterLab")).to_be_enabled()
    assert studio.faults == []

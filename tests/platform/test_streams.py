import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from myapp.database import notify_after_commit
from myapp.home import open_home
from myapp.projects.models import Project
from myapp.settings import Settings
from tests.harness import ADMIN_PASSWORD, Cli, eventually
from tests.platform.conftest import new_browser, page_token, sign_in

FOLLOW = "/api/v1/projects/default/follow"


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    home = tmp_path_factory.mktemp("streams") / "home"
    with closing(Cli(home, (sys.executable, Path(__file__).with_name("stream_server.py")))) as program:
        log = home.with_name("web.log")
        with log.open("w") as stderr:
            env = {"CUBEYARD_ADMIN_PASSWORD": ADMIN_PASSWORD}
            process = program.start(env=env, stdout=subprocess.PIPE, stderr=stderr, text=True)
        web = SimpleNamespace(url=process.stdout.readline().strip(), log=log)
        with closing(open_home(Settings(home=home))) as web.installation, new_browser(web) as web.client:
            sign_in(web.client)
            yield web


def test_many_streams_follow_changes_while_other_requests_are_served(web):
    with ExitStack() as stack:
        responses = [stack.enter_context(web.client.stream("GET", FOLLOW)) for _ in range(60)]
        streams = [(line for line in response.iter_lines() if line.startswith("data:")) for response in responses]
        assert {next(stream) for stream in streams} == {'data: {"name": "default"}'}
        assert web.client.get("/api/v1/me").status_code == 200
        with web.installation.database.write() as session:
            session.add(Project(name="two\n\ndata: lines"))
            notify_after_commit(session, "projects")
        assert {next(stream) for stream in streams} == {r'data: {"name": "two\n\ndata: lines"}'}
        assert web.installation.wake.has_listeners("projects")
    eventually(lambda: not web.installation.wake.has_listeners("projects"), "streams to notice that clients left")

    with web.installation.database.write() as session:
        session.add(Project(name="last"))
    resumed = web.client.get(FOLLOW, headers={"Last-Event-ID": "2"})
    assert resumed.text == ':\n\nevent: project\nid: 3\ndata: {"name": "last"}\n\n'


def test_a_stream_is_refused_and_documented_like_any_route(web):
    with new_browser(web) as stranger:
        assert stranger.get(FOLLOW).status_code == 401
    assert web.client.head(FOLLOW).headers["content-type"].startswith("text/event-stream")
    assert web.client.get(FOLLOW.replace("default", "other")).json()["error"]["code"] == "not_found"
    operation = web.client.get("/api/v1/openapi.json").json()["paths"]["/api/v1/projects/{project}/follow"]["get"]
    assert list(operation["responses"]["200"]["content"]) == ["text/event-stream"]


def test_a_failing_handler_changes_nothing_and_tells_only_the_log(web):
    response = web.client.post("/api/v1/fail", headers={"X-CSRFToken": page_token(web.client, "/")})
    assert (response.status_code, response.json()["error"]["code"]) == (500, "internal")
    assert "inner detail" not in response.text
    assert "RuntimeError: an inner detail" in web.log.read_text()
    assert response.headers["connection"] == "close"
    assert web.client.get("/api/v1/projects/half done").status_code == 404


def test_health_needs_watch(web):
    response = web.client.get("/healthz")
    assert response.status_code == 503
    assert "watch" in response.json()["cause"]
    with closing(web.installation.wake.listen("watch")):
        assert web.client.get("/healthz").status_code == 200

import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cubeyard import Client
from cubeyard.client import (
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
    ServerError,
    UnauthenticatedError,
    UnreachableError,
    WaitTimeoutError,
)
from tests.api.workflows import CLAIM, Gate, echoing, shell, workflow
from tests.client.conftest import ended
from tests.harness import Server


def loaded_by(code):
    shown = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    return set(shown.split())


def test_the_client_is_loaded_only_when_asked_for_and_needs_no_server_library():
    assert not {"cubeyard.client", "httpx"} & loaded_by("import cubeyard; from cubeyard import dsl")
    assert not {"myapp", "cubeyard.dsl.tree", "pydantic", "sqlalchemy", "IPython"} & loaded_by(
        "from cubeyard import Client"
    )


def test_arguments_go_before_the_environment(shared_server, project, monkeypatch):
    other = project.removeprefix("/projects/")
    for name, value in (shared_server.client_env | {"CUBEYARD_PROJECT": other}).items():
        monkeypatch.setenv(name, value)
    assert (Client().url, Client().project, Client(project="default").project) == (shared_server.url, other, "default")
    assert shared_server.token not in repr(Client())
    with pytest.raises(UnauthenticatedError, match="refused `token`"):
        Client(token="cy_wrong")


def test_what_is_wrong_is_told_at_once_and_by_name(shared_server, home, monkeypatch):
    url, token = shared_server.url, shared_server.token
    monkeypatch.setenv("CUBEYARD_HOME", str(shared_server.cli.home))
    with pytest.raises(UnauthenticatedError, match="CUBEYARD_TOKEN"):
        Client(url)  # the home's token is for no address that was merely named
    with pytest.raises(InvalidInputError, match="must be an address"):
        Client("127.0.0.1:8080", token)
    with pytest.raises(NotFoundError, match="nowhere"):
        Client(url, token, "nowhere")
    with pytest.raises(ServerError, match="not as Cubeyard does"):
        Client(f"{url}/projects/default", token)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(UnreachableError, match="does not answer"):
            Client(f"http://127.0.0.1:{deaf.getsockname()[1]}", token)
    monkeypatch.setenv("CUBEYARD_HOME", str(home))
    with pytest.raises(UnreachableError, match="`cubeyard up`, or set CUBEYARD_URL and CUBEYARD_TOKEN"):
        Client()
    assert not home.exists()


def test_a_viewer_reads_but_may_not_run(shared_server, api, project, new_user):
    viewer = new_user()
    api.put(f"{project}/members/{viewer.name}", json={"role": "viewer"}).raise_for_status()
    client = Client(shared_server.url, viewer.api.headers["authorization"].split()[1], project.split("/")[2])
    assert not client.runs.list()
    with pytest.raises(ForbiddenError) as refusal:
        client.run(echoing())
    assert refusal.value.code == "forbidden"


def test_the_server_on_the_home_is_found_and_followed_through_a_restart(cli, monkeypatch, caplog):
    server = Server(cli)
    monkeypatch.setenv("CUBEYARD_HOME", str(cli.home))
    client = Client()
    assert client.url == server.url
    Client()
    (token,) = client.request("GET", "/tokens")["items"]
    assert stat.S_IMODE((cli.home / "keys/client-token").stat().st_mode) == 0o600
    client.request("DELETE", f"/tokens/{token['id']}")
    client = Client()

    client.request("POST", "/projects/default/objects", body=CLAIM.encode())
    gate = Gate(cli.home)
    run = client.run(workflow(shell(f"seq 1 499; printf 5; {gate.wait}; echo 00; seq 501 1000")))
    lines = run.stream_logs()
    try:
        heard = [next(lines).text for _ in range(499)]
        server.process.kill()
        server.process.wait()
        assert (cli.home / "server.json").exists()
        with pytest.raises(UnreachableError, match="none runs on"):
            Client()
    finally:
        gate.open()
    with ThreadPoolExecutor(1) as pool:
        restarted = pool.submit(Server, cli, port=server.port)
        heard += (line.text for line in lines)
    assert heard == [str(number) for number in range(1, 1001)]
    assert run.wait(progress=False).phase == "Succeeded"
    assert "Reconnecting" in caplog.text
    restarted.result().stop()


def test_a_submission_whose_answer_is_lost_makes_one_run(relay, relayed, name):
    document = echoing()
    relay.cut("POST /api/v1/runs ", times=2)
    run = relayed.run(document)
    assert relay.count("POST /api/v1/runs ") == 3
    assert [each.id for each in relayed.runs.list(name=document["metadata"]["generateName"])] == [run.id]

    relay.cut("/pipelines/upload")
    version = relayed.pipelines.upload(document, name)
    assert [each.number for each in version.pipeline.versions()] == [version.number] == [1]


def test_what_cannot_safely_be_repeated_is_sent_once(relay, relayed):
    run = ended(relayed, workflow(shell("exit 1")))
    relay.cut("/retry")
    with pytest.raises(UnreachableError, match="may have been carried out"):
        run.retry()
    relay.cut("GET /api/v1/runs/", after=200, times=2)
    assert (run.refresh().attempt, relay.count("/retry")) == (2, 1)


def test_a_stream_that_is_cut_inside_an_event_loses_and_doubles_nothing(relay, relayed):
    run = ended(relayed, workflow(shell("seq 1 400000")))
    relay.cut("/stream", after=1_500_000, times=2)
    assert run.logs("main") == "".join(f"{number}\n" for number in range(1, 400_001))
    assert relay.count("Last-Event-ID") == 2


def test_an_outage_outlasts_neither_a_timeout_nor_the_patience(relay, relayed, shared_server, gate):
    run = relayed.run(workflow(shell(gate.wait)))
    hasty = Client(relay.url, shared_server.token, reconnect_seconds=0.2)
    relay.cut("GET", times=10_000)
    with pytest.raises(WaitTimeoutError):
        run.wait(0.3, progress=False)
    with pytest.raises(UnreachableError, match="does not answer"):
        hasty.runs.list()
    assert "last seen" in run._repr_html_()


def test_threads_share_a_client(client):
    with ThreadPoolExecutor(4) as pool:
        said = pool.map(lambda word: ended(client, echoing(), {"word": word}).logs("main"), "abcd")
        assert list(said) == ["a\n", "b\n", "c\n", "d\n"]

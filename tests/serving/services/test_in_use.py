"""The command line and the client, with real replicas behind the real gateway."""

import json
import re
import sys
from contextlib import closing
from pathlib import Path

import httpx
import numpy as np
import pytest

from cubeyard.client import Client, InvalidInputError, RolloutFailedError
from cubeyard.client.transport import server_events
from tests.harness import PATIENCE, Cli, Server, eventually
from tests.schedules.test_commands import InProcess
from tests.serving.rig import ECHO, Rig, echo
from tests.serving.samples import linear_onnx

PAGE = Path(__file__).parents[3] / "docs/serving.md"
CRASH = [sys.executable, "-S", "-c", "raise SystemExit('no weights')"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with closing(Cli(tmp_path_factory.mktemp("services") / "home")) as cli:
        server = Server(cli)
        yield server
        left = list(Client(server.url, server.token).services.list())
        for service in left:
            service.stop()
        eventually(lambda: not any(each.replicas() for each in left), "the replicas to end")
        server.stop()


@pytest.fixture
def client(server):
    return Client(server.url, server.token)


def status_with(key, address):
    return httpx.get(address, headers={"Authorization": f"Bearer {key}"}, timeout=PATIENCE, trust_env=False).status_code


def test_the_pages_python_gets_a_prediction(server, tmp_path, monkeypatch):
    linear_onnx(tmp_path / "model.onnx")
    monkeypatch.chdir(tmp_path)
    for name, value in server.client_env.items():
        monkeypatch.setenv(name, value)
    exec(re.search(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[1], names := {})

    service = names["service"]
    assert names["outputs"] == {"y": [[2, 4, 6, 8]]}
    assert service.live[0].provider == "CPUExecutionProvider"
    assert service.predict({"x": np.ones((2, 4))}, revision=1) == {"y": [[2] * 4] * 2}
    with pytest.raises(InvalidInputError, match=r"\[-1, 4\]"):
        service.predict([[1, 2]])
    assert json.loads(server.cli("service", "predict", "churn", "[[1, 1, 1, 0]]").stdout) == {"y": [[2, 2, 2, 0]]}

    metadata = f"{service.address}v2/models/churn"
    assert [status_with(key, metadata) for key in (service.key, names["key"], "other")] == [200, 200, 401]
    service.revoke_key("billing")
    eventually(lambda: status_with(names["key"], metadata) == 401, "the key to be refused")


def test_the_client_steers_a_canary_and_rolls_back(client):
    service = client.services.deploy("词 语", **echo("old")).wait(PATIENCE)
    service.deploy(environment={"WORD": "new"}, rollout={"mode": "canary", "percent": 0}).wait(PATIENCE)
    assert service.request("GET").text == "old"
    assert [each.traffic_percent for each in service.set_traffic(25).live] == [75, 25]

    assert [each.number for each in service.promote().wait(PATIENCE).live] == [2]
    eventually(lambda: service.request("POST", "any/path", content="!").text == "new!")
    assert service.rollback().wait(PATIENCE).live[0].spec["environment"]["WORD"] == "old"

    with pytest.raises(RolloutFailedError, match="Revision 4"):
        service.deploy(command=CRASH).wait(PATIENCE)
    assert service.refresh().failed_rollout["revision"] == 4
    assert "no weights" in service.replicas(ended=True)[0].log()
    assert [each.outcome for each in service.revisions()] == ["Failed", "Succeeded", "Succeeded", "Succeeded"]
    assert service.timeline()[0].message == "admin deployed revision 1."
    assert service in client.services.list()


def test_the_command_line_follows_a_rollout_to_its_end(server, client):
    def service(*words, code=0):
        done = server.cli("service", *words, env=server.client_env)
        assert done.returncode == code, done.stderr
        return done

    options = ("-e", "WORD=a=b", "--memory", "1Gi", "--max", "3", "--max-errors", "never")
    first = service("deploy", "words", *options, "--", sys.executable, "-S", "-c", ECHO)
    assert first.stdout == f"{server.url}/serve/default/words/\n"
    assert status_with(re.search(r"cys_\S+", first.stderr)[0], first.stdout.strip()) == 200

    failed = service("deploy", "words", "-e", "OTHER=1", "--cpu", "10m", "--min", "0", "--json", "--", *CRASH, code=1)
    assert "The rollout of revision 2 failed, and revision 1 keeps all traffic." in failed.stderr
    assert "deployed revision 1" not in failed.stderr
    view = json.loads(failed.stdout)
    assert view["latest"]["spec"]["environment"] == {"WORD": "a=b", "OTHER": "1"}
    assert view["latest"]["spec"]["resources"] == {"memory": "1Gi", "cpu": "10m"}
    assert (view["scaling"]["min_replicas"], view["scaling"]["max_replicas"]) == (0, 3)

    assert "no weights" in service("logs", "words", "--revision", "2").stdout
    assert re.search(r"Last rollout: .*failed.*\n(.*\n)+1 .* stable +Serving +100%", service("show", "words").stdout)
    assert "no canary" in service("promote", "words", code=2).stderr
    assert service("stop", "words").stdout == ""
    assert not client.services.get("words").replicas()


def test_the_other_verbs_steer_set_and_show(server, client):
    def service(*words):
        done = InProcess(server.cli.home)("service", *words, env=server.client_env)
        assert done.returncode == 0, done.stderr
        return done.stdout or done.stderr

    def shares():
        return {each.number: each.traffic_percent for each in steered.refresh().live}

    steered = client.services.deploy("verbs", **echo("old")).wait(PATIENCE)
    service("deploy", "verbs", "-e", "WORD=new", "--header", "x-variant=beta")
    service("traffic", "verbs", "30")
    assert re.search(r"^2 .* canary +Serving +30% \+ x-variant: beta", service("revisions", "verbs"), re.MULTILINE)
    service("withdraw", "verbs")
    assert shares() == {1: 100}
    service("rollback", "verbs", "--to", "2")
    service("restart", "verbs")
    assert (shares(), steered.live[0].spec["environment"]["WORD"]) == ({4: 100}, "new")

    assert "1 to 3 replicas, by concurrency=4" in service("scale", "verbs", "--max", "3", "--target", "concurrency=4")
    assert "50 requests a second, bodies of 1,024 bytes" in service("set", "verbs", "--rate", "50", "--max-body", "1Ki")
    service("stop", "verbs")
    service("start", "verbs")
    assert [each["phase"] for each in json.loads(service("replicas", "verbs", "--json"))] == ["Ready"]
    assert "admin stopped the service." in service("timeline", "verbs")

    key = service("key", "create", "verbs", "billing", "--expires-in", "24h").strip()
    eventually(lambda: status_with(key, steered.address) == 200, "the key to be taken")
    service("key", "revoke", "verbs", "default")
    assert [line.split()[0] for line in service("key", "list", "verbs").splitlines()] == ["NAME", "billing"]
    service("stop", "verbs")
    service("delete", "verbs")
    assert "verbs" not in service("list")


def test_the_stream_goes_on_after_the_last_line_seen_and_ends_with_the_service(server):
    served = Rig(server).serve("followed", **echo())
    first, *others = served.events()
    seen = {"Last-Event-ID": str(first["id"])}
    with server.api.stream("GET", "/projects/default/services/followed/stream", headers=seen) as response:
        events = (
            (it[b"event"], json.loads(it[b"data"])) for it in server_events(response.iter_bytes()) if b"data" in it
        )
        assert next(events) == (b"event", others[0])
        served.delete()
        assert list(events)[-1] == (b"end", {})


def test_without_a_server_a_deployment_is_kept_and_says_so(cli, installation):
    done = cli("service", "deploy", "later", "--", "serve")
    assert (done.returncode, "once `cubeyard up` does" in done.stderr) == (2, True)
    assert [each["state"] for each in json.loads(cli("service", "list", "--json").stdout)] == ["RollingOut"]

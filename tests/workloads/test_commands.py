"""The verbs and the stream, against a real server. A terminal is the quickest kind to start."""

import json

import pytest

from tests.pipelines.conftest import studio
from tests.platform.conftest import api
from tests.terminals.conftest import failed_run
from tests.terminals.shells import in_phase, terminal_of

__all__ = ["api", "failed_run", "studio"]


@pytest.fixture
def terminal(api, studio, failed_run):
    task = api.get(f"/runs/{failed_run}").json()["cause_node_id"]
    with terminal_of(api, studio.path, run=failed_run, task=task) as made:
        yield made


def test_the_verbs_steer_it_by_name_or_id(shared_server, studio, terminal):
    def workload(*arguments, code=0):
        env = shared_server.client_env | {"CUBEYARD_PROJECT": studio.name}
        done = shared_server.cli("workload", *arguments, env=env)
        assert done.returncode == code, done.stderr
        return done

    workload("set", terminal, "--rename", "调试", "--idle", "1h")
    assert "Stop it" in workload("set", "调试", "--cpu", "1", code=2).stderr
    assert "it stops at" in workload("renew", "调试", "--for", "8h").stderr
    assert json.loads(workload("stop", "调试", "--json").stdout)["phase"] == "Stopped"
    assert "It was stopped by admin." in workload("list").stdout
    assert "asked for a start" in workload("start", "调试").stderr
    shown = json.loads(workload("show", "调试", "--json").stdout)
    assert (shown["id"], shown["phase"], shown["start"], shown["idle_seconds"]) == (terminal, "Running", 2, 3600)
    workload("delete", "调试")
    assert "nothing named '调试'" in workload("timeline", "调试", code=2).stderr


def test_the_stream_resumes_after_its_last_line_and_follows_a_stop(api, terminal):
    told = api.get(f"/workloads/{terminal}/events").json()["items"]
    heard = []
    with api.stream("GET", f"/workloads/{terminal}/stream", headers={"Last-Event-ID": str(told[-2]["id"])}) as stream:
        for data in (json.loads(line[6:]) for line in stream.iter_lines() if line.startswith("data: ")):
            heard.append(data.get("phase") or data["type"])
            if heard[-1] == "Running":
                api.post(f"/workloads/{terminal}/stop")
            if heard[-1] == "Stopped":
                break
    assert heard[:2] == ["ready", "Running"]
    assert heard[-2:] == ["ended", "Stopped"]
    assert in_phase(api, terminal, "Stopped")["cause"] == "It was stopped by admin."

import json
import math
import os
import pickle
import pty
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import numpy
import pytest

from cubeyard.client import (
    ConflictError,
    InvalidInputError,
    LogLine,
    Metric,
    NotFoundError,
    RunFailedError,
    WaitTimeoutError,
    records,
)
from tests.api.workflows import approval, echoing, shell, steps, workflow
from tests.client.conftest import ended
from tests.harness import eventually


def looping(script, items, **more):
    step = {"name": "each", "template": "each", "withItems": items}
    step["arguments"] = {"parameters": [{"name": "n", "value": "{{item}}"}]}
    each = shell(
        script.replace("$N", "{{inputs.parameters.n}}"), "each", inputs={"parameters": [{"name": "n"}]}, **more
    )
    return workflow({"name": "main", "dag": {"tasks": [step]}}, each)


def test_parameters_are_python_values(client):
    given = {"word": "训练", "big": 3544790567247868102, "flag": True, "nested": {"a": [1.5, None, "é"]}}
    given |= {"day": date(2024, 3, 10), "file": Path("/a b"), "array": numpy.array([1, 2]), "scalar": numpy.int64(7)}
    run = ended(client, echoing(**dict.fromkeys(given, "")), given)
    assert list(run.parameters.values()) == [
        *("训练", "3544790567247868102", "true", '{"a": [1.5, null, "é"]}', "2024-03-10", "/a b", "[1, 2]", "7")
    ]
    assert run.logs() == "main | 训练\n"
    with pytest.raises(InvalidInputError, match="'word' cannot be sent: JSON has no set"):
        client.run(echoing(), {"word": {1}})
    with pytest.raises(InvalidInputError):
        client.run(echoing(), {"word": "\ud800"})


def test_a_file_runs_with_what_is_supplied_and_its_faults_have_lines(client, tmp_path):
    document = workflow(shell("echo $STATE"))
    source = {"configMapKeyRef": {"name": "supplied", "key": "state"}}
    document["spec"]["templates"][0]["container"]["env"] = [{"name": "STATE", "valueFrom": source}]
    file = tmp_path / "train.json"
    file.write_text(json.dumps(document), "utf-16")
    supplied = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "supplied"}, "data": {"state": "open"}}
    run = ended(client, file, supplied=[supplied])
    assert run.logs("main") == "open\n"
    assert "image" in run.warnings[0].message

    file.write_text("apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nmetadata: {name: a}\nspec:\n  entrypiont: x\n")
    with pytest.raises(InvalidInputError, match=r"train\.json:5") as refusal:
        client.run(str(file))
    assert (str(file), 5) in [(each.file, each.line) for each in refusal.value.problems]
    with pytest.raises(InvalidInputError, match=r"pipelines\.get"):
        client.run("train")
    with pytest.raises(TypeError, match=r"dsl\.pipeline"):
        client.run(print)


def test_a_key_makes_one_run_and_resubmitting_another(client, name):
    document, key = echoing(), name.split()[-1]
    first, again = (client.run(document, idempotency_key=key) for _ in range(2))
    assert first == again
    with pytest.raises(ConflictError, match="another request"):
        client.run(document, {"word": "other"}, idempotency_key=key)
    second = first.resubmit({"word": 2}).wait(progress=False)
    assert (second != first, second.logs("main")) == (True, "2\n")
    second.delete()
    with pytest.raises(NotFoundError):
        second.refresh()


def test_a_failure_raises_with_its_cause_and_a_retry_mends_it(client, gate):
    run = client.run(
        workflow(steps("first", "second"), shell("echo one", "first"), shell(f"seq 30; {gate.is_open}", "second"))
    )
    with pytest.raises(RunFailedError, match="second failed: it exited with code 1") as error:
        run.wait(progress=False)
    assert str(error.value).split("\n")[1:] == [*(f"    {number}" for number in range(11, 31)), run.url]
    assert str(pickle.loads(pickle.dumps(error.value))) == str(error.value)
    assert (error.value.run, run.reason, run.next_step) == (run, "NonZeroExit", "Read the end of its log.")
    gate.open()
    assert run.retry().wait(progress=False).attempt == 2
    assert [(task.name, task.phase) for task in run.tasks()] == [("first", "Succeeded"), ("second", "Succeeded")]
    assert "retried" in [event.type for event in run.events()]
    assert run.created_at <= run.finished_at <= datetime.now(UTC)


@pytest.mark.parametrize(("verb", "log"), [("stop", "begun\nbye\n"), ("terminate", "begun\n")])
def test_a_timeout_leaves_the_run_going_until_it_is_ended(client, gate, verb, log):
    run = client.run(workflow(shell(f"echo begun; {gate.wait}"), shell("echo bye", "bye"), onExit="bye"))
    assert next(run.stream_logs()) == LogLine("main", "main", "begun")
    with pytest.raises(WaitTimeoutError, match=r"still Running after 0\.3 s"):
        run.wait(0.3, progress=False)
    with pytest.raises(ConflictError, match="has not ended"):
        _ = run.outputs
    assert getattr(run, verb)().wait(progress=False, check=False).phase == "Failed"
    assert "".join(f"{line.text}\n" for line in run.stream_logs()) == log


def test_progress_tells_what_a_run_waits_for(client, capsys):
    run = client.run(approval())
    eventually(lambda: run.refresh().reason == "Suspended")
    with pytest.raises(WaitTimeoutError, match="suspended"):
        run.wait(1)
    told = capsys.readouterr()
    assert (told.out, run.url in told.err, f"{run.cause} {run.next_step}\n" in told.err) == ("", True, True)
    run.resume("approve", {"answer": "yes"}).wait(progress=False)
    assert (run.task("approve").output, capsys.readouterr().err) == ("yes", "")


def test_a_terminal_gets_one_line_of_progress_and_no_control_sequence_of_a_task(client, monkeypatch):
    reader, writer = pty.openpty()
    monkeypatch.setenv("TERM", "xterm")
    with open(writer, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        run = client.run(workflow(shell(r"printf 'a\033[2Jb\nlast'"))).wait(logs=True)
        print("THE END", file=terminal, flush=True)
        shown = b""
        while b"THE END" not in shown:
            shown += os.read(reader, 65536)
    os.close(reader)
    screen = [line.rpartition("\r\x1b[K")[2] for line in shown.decode().split("\r\n")]
    assert screen[-5:-3] == [r"main | a\x1b[2Jb", "main | last"]
    assert screen[-3].startswith(f"{run.name}  Succeeded  1/1 tasks")


def test_logs_come_whole_by_task_and_in_lines(client):
    run = ended(client, looping("printf 'a$N\u2028\\r\\n\\nend$N'", [1, 2]))
    assert run.logs("each(0:1)") == run.tasks("each")[0].logs() == "a1\u2028\r\n\nend1"
    assert run.logs("each(1:2)", tail=1) == "end2"
    assert "each(1:2) | a2\u2028\r\neach(1:2) | \neach(1:2) | end2\n" in run.logs("each") == run.logs()
    assert [line.text for line in run.task("each(1:2)").stream_logs()] == ["a2\u2028\r", "", "end2"]
    for read in (run.logs, run.task, run.metrics, lambda task: list(run.stream_logs(task))):
        with pytest.raises(NotFoundError, match=r"no task 'eech'. It has: each\(0:1\), each\(1:2\)"):
            read("eech")
    with pytest.raises(InvalidInputError, match="2 tasks are called 'each'"):
        run.task("each")


def test_a_task_stands_for_all_its_tries_and_other_outputs_stay_text(client):
    outputs = {"parameters": [{"name": "count", "valueFrom": {"path": "/tmp/count"}, "globalName": "total"}]}
    script = "echo try {{retries}}; echo 007 > /tmp/count; [ {{retries}} = 1 ]"
    run = ended(client, workflow(steps("flaky"), shell(script, "flaky", outputs=outputs, retryStrategy={"limit": 1})))
    (task,) = run.tasks()
    assert (task, task.name, task.outputs, run.outputs) == (
        run.task("flaky"),
        "flaky",
        {"count": "007"},
        {"total": "007"},
    )
    assert task.logs() == "flaky(0) | try 0\nflaky(1) | try 1\n"


def test_metrics_come_as_numbers_and_series(client):
    report = '{"metrics": [{"name": "loss", "numberValue": 0.$N}, {"name": "only-$N", "numberValue": "NaN"}]}'
    script = f"echo '::metrics:: step=1 loss=1.$N'; echo '::metrics:: step=5 loss=inf'; echo '{report}' > /tmp/m"
    run = ended(
        client, looping(script, [1, 2], outputs={"artifacts": [{"name": "mlpipeline-metrics", "path": "/tmp/m"}]})
    )
    losses = {each for each in run.metrics() if each.name == "loss"}
    assert losses == {Metric("each(0:1)", "loss", 0.1), Metric("each(1:2)", "loss", 0.2)}
    assert (run.metric("loss", "each(1:2)"), math.isnan(run.metric("only-1"))) == (0.2, True)
    assert run.logs() == ""
    assert run.metric_series("loss", "each(0:1)") == {1: 1.1, 5: math.inf}
    for read in (run.metric, run.metric_series):
        with pytest.raises(InvalidInputError, match="2 tasks"):
            read("loss")
        with pytest.raises(NotFoundError, match="'gain'"):
            read("gain")


def test_lists_page_by_themselves_and_only_as_far_as_needed(relay, relayed, name, monkeypatch):
    monkeypatch.setattr(records, "_PAGE", 2)
    before = datetime.now(UTC)
    made = [relayed.run(echoing(), experiment=name) for _ in range(5)][::-1]
    runs = relayed.runs.list(experiment=name, created_after=before)
    assert (runs[1], runs[:2], relay.count("GET /api/v1/runs?")) == (made[1], made[:2], 1)
    assert (list(runs), len(runs), runs[-1], relay.count("GET /api/v1/runs?")) == (made, 5, made[-1], 3)
    assert made[0].name in repr(runs)
    assert runs[0].parameters == {"word": "hello"}
    assert not relayed.runs.list(experiment=name, labels={"team": "none"}, phase=["Running", "Succeeded"])
    assert {relayed.runs.get(each) for each in (made[0].name, made[0].id[:8], "@latest")} == {made[0]}
    for missing in ("", "..", f"{made[0].id}/nodes", "no such"):
        with pytest.raises(NotFoundError):
            relayed.runs.get(missing)

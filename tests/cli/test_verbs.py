"""Each verb, on a home without a server and against a server."""

import json
import signal
import socket
import uuid

import yaml

from tests.api.test_submitting import BROKEN
from tests.api.workflows import CLAIM, Gate, approval, echoing, shell, steps, with_artifacts, workflow
from tests.cli.conftest import User, read_until
from tests.harness import PATIENCE, Server


def test_run_keeps_the_workflow_and_the_logs_apart(user):
    word = f"[bold]{'训' * 300}\u2028 3544790567247868102"
    done = user(
        "run", "-", "-p", f"word={word}", "--json", input=yaml.safe_dump(echoing()).encode("utf-16"), text=False
    )
    assert json.loads(done.stdout)["status"]["phase"] == "Succeeded"
    assert f"\nmain started.\nmain | {word}\nmain succeeded" in done.stderr.decode()
    assert done.stderr.count(b"ignore `image`") == 1


def test_a_failure_is_explained_read_and_retried(user):
    gate = user.gate()
    second = shell(f"{gate.is_open} && echo fine || {{ echo one; echo boom; exit 3; }}", "second")
    document = workflow(steps("first", "second"), shell("echo begun", "first"), second)
    failed = user("run", document, expect=1)
    *_, cause, _, advice = failed.stderr.splitlines()
    assert (failed.stdout, cause.startswith("second failed")) == ("", True)
    run = advice.partition("cubeyard retry ")[2]
    assert user("logs", run).stdout == "first | begun\nsecond | one\nsecond | boom\n"
    assert "  ✗ second " in user("show", run).stdout
    gate.open()
    retried = user("retry", run).stderr
    assert ("second | fine" in retried, "begun" in retried, "boom" in retried) == (True, False, False)
    assert user("logs", run, "second", "--attempt", 1, "--tail", 1).stdout == "boom\n"
    assert "retried the run, keeping 1" in user("timeline", run).stdout
    (listed,) = user.json("runs", "--name", document["metadata"]["generateName"], "--phase", "succeeded")
    assert (listed["id"][:8], listed["attempt"]) == (run, 2)


def test_a_detached_run_is_waited_for_and_resubmitted(user):
    words = ("run", echoing(), "--detach", "--idempotency-key", uuid.uuid4().hex)
    detached = user(*words)
    assert ("waits for `cubeyard up`" in detached.stderr) == (not user.env)
    assert user(*words).stdout == detached.stdout
    run = detached.stdout.strip()
    assert user.json("wait", run)["metadata"]["uid"] == run
    assert "main | again\n" in user("resubmit", run, "-p", "word=again").stderr
    assert [line.split()[3] for line in user("runs", "--limit", 2).stdout.splitlines()] == ["PHASE", *["Succeeded"] * 2]


def test_the_first_signal_stops_and_the_second_terminates(user):
    gate = user.gate()
    main, handler = shell(f"echo working; {gate.wait}"), shell(f"echo leaving; {gate.wait}", "bye")
    process = user.start("run", workflow(main, handler, onExit="bye"), "--json")
    read_until(process.stderr, "| working")
    process.send_signal(signal.SIGINT)
    read_until(process.stderr, "| leaving")
    process.terminate()
    result = json.loads(process.communicate(timeout=PATIENCE)[0])
    assert (process.returncode, result["spec"]["shutdown"], result["status"]["phase"]) == (1, "Terminate", "Failed")


def test_following_suspending_and_stopping(user):
    first, last = user.gate(), user.gate()
    templates = shell(first.wait, "a"), shell("echo from b", "b"), shell(last.wait, "c"), shell("echo bye", "bye")
    run = user("run", workflow(steps("a", "b", "c"), *templates, onExit="bye"), "-d").stdout.strip()
    assert f"cubeyard resume {run[:8]}" in user("suspend", run).stderr
    user("resume", run, "--detach")
    following = user.start("logs", run, "b", "--follow")
    first.open()
    assert following.communicate(timeout=PATIENCE)[0].endswith("from b\n")
    assert "onExit succeeded" in user("stop", run).stderr
    assert "already ended" in user("terminate", run, expect=2).stderr


def test_a_step_is_resumed_after_the_command_was_killed(user):
    process = user.start("run", approval())
    run = read_until(process.stderr, "was submitted.").splitlines()[-1].split()[1]
    assert "cubeyard resume" in next(line for line in process.stderr if "is waiting" in line)
    process.kill()
    process.communicate()
    resumed = user("resume", run, "--task", "approve", "-p", "answer=yes")
    assert ("succeeded" in resumed.stderr) == (not user.env)
    user("wait", run)
    assert user.json("show", run, "approve")["outputs"]["parameters"][0]["value"] == "yes"


def test_applied_and_supplied_templates_and_their_artifacts(user):
    template = with_artifacts() | {"kind": "WorkflowTemplate", "metadata": {"name": f"t{uuid.uuid4().hex}"}}
    document = workflow() | {"spec": {"workflowTemplateRef": template["metadata"]}}
    user("run", document, "--with", template)
    assert f"WorkflowTemplate/{template['metadata']['name']} is stored" in user("apply", template).stderr
    run = user.json("run", document)["metadata"]["name"]
    assert user("download", run, "report", "-o", "-").stdout == "<script>"
    user("download", run, "packed")
    assert (user.folder / "packed.tgz").read_bytes().startswith(b"\x1f\x8b")
    assert "packed.tgz exists" in user("download", run, "packed", "--task", "make", expect=2).stderr


def test_bad_input_is_refused_with_its_cause(user):
    (user.folder / "b.yaml").write_text(BROKEN)
    (user.folder / "latin.yaml").write_bytes(b"a: b\nc: caf\xe9\n")
    for words, cause in [
        (("run", "b.yaml"), "b.yaml:8: error"),
        (("run", "latin.yaml"), "latin.yaml:2: error"),
        (("run", echoing(), "--cluster", "moon"), "moon"),
        (("apply", "b.yaml"), "b.yaml:2: error"),
        (("logs", "no\x1b[2Jrun?"), "There is no run 'no\\x1b[2Jrun?'"),
    ]:
        done = user(*words, expect=2)
        assert (cause in done.stderr, done.stdout) == (True, ""), done.stderr


def test_bad_arguments_are_refused_before_any_request(remote):
    for words, cause in [
        (("run", "missing.yaml"), "missing.yaml cannot be read"),
        (("run", "pipeline.py"), "cannot be read"),
        (("run", echoing(), "-p", "word"), "NAME=VALUE"),
        (("run", echoing(), "-p", "word=\udcff"), "not UTF-8"),
        (("show", "../me"), "is not a name"),
        (("runs", "--phase", "done"), "is no phase"),
    ]:
        assert cause in remote(*words, expect=2).stderr


def test_a_wrong_token_or_address_is_named(remote):
    good = remote.env
    remote.env = good | {"CUBEYARD_TOKEN": "wrong"}
    assert "refused CUBEYARD_TOKEN" in remote("runs", expect=2).stderr
    remote.env = good | {"CUBEYARD_TOKEN": ""}
    assert "needs a token" in remote("runs", expect=2).stderr
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        remote.env = good | {"CUBEYARD_URL": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        assert "does not answer" in remote("runs", expect=1).stderr


def test_a_server_that_dies_at_line_500_costs_no_line(cli):
    server = Server(cli)
    server.api.post("/projects/default/objects", content=CLAIM).raise_for_status()
    gate = Gate(cli.home)
    document = workflow(shell(f"seq 1 500; {gate.wait}; seq 501 1000"))
    processes = [User(cli, env, cli.home).start("run", document) for env in (server.client_env, {})]
    try:
        before = [read_until(process.stderr, "| 500") for process in processes]
        server.child("web").kill()
        read_until(processes[0].stderr, "Reconnecting.")
    finally:
        gate.open()
    for process, text in zip(processes, before, strict=True):
        lines = [line for line in (text + process.stderr.read()).splitlines() if line.startswith("main | ")]
        assert (lines, process.wait()) == ([f"main | {number}" for number in range(1, 1001)], 0)
    server.stop()

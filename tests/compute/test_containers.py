import os
import sys

import pytest

from myapp.compute.local.environment import expand
from myapp.engine.events import Ended, Started
from myapp.engine.pods import container_names
from tests.compute.harness import is_gone, sh, until


def test_a_task_starts_and_succeeds(machine):
    task = machine.start({"container": {"command": ["true"]}}, keep_result=False)
    ended = machine.wait(task)
    assert [type(report) for report in machine.reports_of(task)] == [Started, Ended]
    assert (ended.phase, ended.outputs, ended.log_sizes, ended.diagnosis) == ("Succeeded", {"exitCode": "0"}, {}, None)


def test_the_log_of_a_failed_task_outlives_its_release(machine):
    ended = machine.run({"container": sh("echo boom; exit 1")})
    machine.call(machine.backend.release, ended.run_id, ended.task_id)
    until(lambda: not (machine.options.scratch / "run" / ended.task_id).exists())
    assert (ended.phase, ended.message) == ("Failed", "main: Error (exit code 1)")
    assert (machine.log(ended), ended.log_sizes) == ("boom\n", {"main": 5})


@pytest.mark.parametrize(
    ("script", "code", "reason"),
    [
        ("exit 3", 3, "NonZeroExit"),
        ("/etc/passwd", 126, "ProgramNotExecutable"),
        ("no-such-program", 127, "ProgramNotFound"),
        ("kill -9 $$", 137, "Killed"),
        ("kill $$", 143, "Terminated"),
        ("ulimit -c 0; kill -SEGV $$", 139, "Crashed"),
    ],
)
def test_an_exit_code_is_explained(machine, script, code, reason):
    ended = machine.run({"container": sh(script)})
    assert (ended.phase, ended.outputs["exitCode"], ended.diagnosis.reason) == ("Failed", str(code), reason)


@pytest.mark.parametrize(
    ("container", "phase", "reason", "words"),
    [
        ({"command": ["no-such-program"]}, "Failed", "ProgramNotFound", "executable file not found"),
        ({"command": ["/no/such"]}, "Failed", "ProgramNotFound", "executable file not found"),
        ({"command": ["/etc/passwd"]}, "Failed", "ProgramNotExecutable", "Permission denied"),
        ({"command": ["echo", "x" * 3_000_000]}, "Failed", "ArgumentTooLong", "argument 1 has 3,000,000 bytes"),
        (sh("true", env=[{"name": "V", "value": "x" * 3_000_000}]), "Failed", "ArgumentTooLong", "the variable V"),
        ({"command": ["echo", "a\0b"]}, "Failed", "InvalidCommand", "null byte"),
        ({"args": ["x"]}, "Error", "NoCommand", "no `command`"),
        (sh("true", resources={"limits": {"memory": "lots"}}), "Error", "InvalidTemplate", "not a quantity"),
    ],
)
def test_a_program_that_cannot_start_says_why(machine, container, phase, reason, words):
    ended = machine.run({"container": container})
    assert (ended.phase, ended.diagnosis.reason) == (phase, reason)
    assert words in ended.message


def test_values_arrive_byte_for_byte(machine):
    value = 'echo "foo" \\ \n 训练 `x` $HOME'
    container = {"command": ["sh", "-c", 'printf "%s|%s" "$0" "$V"', value], "env": [{"name": "V", "value": value}]}
    assert machine.result({"container": container}) == f"{value}|{value}"


def test_a_script_follows_its_arguments_and_python_is_ours(machine):
    source = "import sys, cubeyard\nprint(sys.base_prefix, sys.flags.optimize, len(sys.argv))"
    for program in ("python", "python3"):
        script = {"command": [program], "args": ["-O"], "source": source}
        assert machine.result({"script": script}) == f"{sys.base_prefix} 1 1"
    assert machine.result({"script": {"command": ["echo"], "args": ["only"], "source": ""}}) == "only"


def test_python_output_is_live(machine):
    task = machine.start({"script": {"command": ["python"], "source": "import time; print('early'); time.sleep(600)"}})
    assert machine.first_line(task) == "early"
    machine.stop(task)
    assert machine.wait(task).diagnosis.reason == "Stopped"


def test_the_result_is_standard_output_less_one_newline(machine):
    ended = machine.run({"container": sh("printf 'x\\n\\n'; echo noise >&2")})
    assert ended.outputs["result"] == "x\n"
    assert sorted(machine.log(ended).split()) == ["noise", "x"]


def test_reopening_standard_error_does_not_truncate_the_log(machine):
    ended = machine.run({"container": sh("echo one; echo two > /dev/stderr; echo three")}, keep_result=False)
    assert machine.log(ended) == "one\ntwo\nthree\n"


def test_a_long_output_is_logged_whole_and_its_result_is_the_end(machine):
    ended = machine.run({"container": sh("head -c 20000000 /dev/zero | tr '\\0' a; echo END")})
    assert ended.log_sizes == {"main": 20_000_004}
    assert ended.outputs["result"] == "a" * (256 * 1024 - 3) + "END"


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        ("$(A)", "one"),
        ("$$(A)", "$(A)"),
        ("$$$(A)", "$one"),
        ("$(NOPE) $A $", "$(NOPE) $A $"),
        ("a$$b", "a$b"),
        ("$(A)$(A $$", "one$(A $"),
        ("$(echo $$)", "$(echo $$)"),
    ],
)
def test_expansion_follows_kubernetes(text, expanded):
    assert expand(text, {"A": "one"}) == expanded


def test_variables_come_from_every_source(machine):
    env = [
        {"name": "EARLY", "value": "$(A)"},
        {"name": "A", "valueFrom": {"configMapKeyRef": {"name": "map", "key": "k"}}},
        {"name": "B", "value": "$(A)-$(P_k)"},
        {"name": "S", "valueFrom": {"secretKeyRef": {"name": "secret", "key": "token"}}},
        {"name": "ABSENT", "valueFrom": {"secretKeyRef": {"name": "none", "key": "x", "optional": True}}},
        {"name": "TEAM", "valueFrom": {"fieldRef": {"fieldPath": "metadata.labels['team']"}}},
        {"name": "MEM", "valueFrom": {"resourceFieldRef": {"resource": "limits.memory", "divisor": "1Mi"}}},
    ]
    container = sh(
        'echo "$EARLY $B ${#S} ${ABSENT-unset} $TEAM $MEM $RUN $CUDA_VISIBLE_DEVICES $ARGO_CONTAINER_NAME"',
        env=env,
        envFrom=[{"prefix": "P_", "configMapRef": {"name": "map"}}],
        resources={"limits": {"memory": "1Gi"}},
    )
    result = machine.result(
        {"container": container},
        config_maps={"map": {"k": b"v"}},
        secrets={"secret": {"token": b"/tmp/x"}},
        labels={"team": "red"},
        environment={"RUN": "7"},
        gpus=(1, 3),
    )
    assert result == "$(A) v-v 6 unset red 1024 7 1,3 main"


@pytest.mark.parametrize(("secrets", "reason"), [({}, "SecretNotFound"), ({"db": {"a": b""}}, "SecretKeyNotFound")])
def test_a_missing_secret_is_named(machine, secrets, reason):
    env = [{"name": "S", "valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}}]
    ended = machine.run({"container": sh("true", env=env)}, secrets=secrets)
    assert (ended.phase, ended.diagnosis.reason) == ("Error", reason)
    assert "`db`" in ended.diagnosis.cause


def test_only_listed_variables_reach_a_task(new_machine, monkeypatch):
    monkeypatch.setenv("PRIVATE", "1")
    monkeypatch.setenv("WANTED", "2")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    machine = new_machine(passed_environment=["WANTED"])
    assert machine.result({"container": sh('echo "${PRIVATE-no} $WANTED [$CUDA_VISIBLE_DEVICES]"')}) == "no 2 []"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_task_inherits_no_descriptor_and_no_ignored_signal(machine):
    assert machine.result({"container": {"command": ["ls", "/proc/self/fd"]}}).split() == ["0", "1", "2", "3"]
    ignored = machine.result({"container": {"command": ["grep", "SigIgn", "/proc/self/status"]}}).split()[1]
    assert int(ignored, 16) & 0x7FFFFFFF == 0


def test_children_die_with_the_task(machine):
    detached = "subprocess.Popen(['sleep', '600'], start_new_session=sys.platform == 'linux', env={}).pid"
    source = f"import subprocess, sys\nprint(subprocess.Popen(['sleep', '600']).pid, {detached})"
    pids = list(map(int, machine.result({"script": {"command": ["python"], "source": source}}).split()))
    assert list(map(is_gone, pids)) == [True, True]


def test_memory_is_limited_on_the_whole_tree(machine):
    hog = "python -c 'import time; x = b\"x\" * 40_000_000; time.sleep(600)' &"
    ended = machine.run({"container": sh(f"{hog} {hog} {hog} wait", resources={"limits": {"memory": "100Mi"}})})
    assert (ended.phase, ended.message) == ("Failed", "main: OOMKilled (exit code 137)")
    assert ended.diagnosis.reason == "OutOfMemory"
    assert "100Mi" in ended.diagnosis.cause
    assert "200Mi" in ended.diagnosis.next_step


def test_the_pods_memory_limit_holds_too(machine):
    script = {"command": ["python"], "source": "import time; x = b'x' * 80_000_000; time.sleep(600)"}
    ended = machine.run({"script": script, "podResources": {"limits": {"memory": "40Mi"}}})
    assert ended.diagnosis.reason == "OutOfMemory"


@pytest.mark.skipif(not os.path.exists("/proc/self/smaps_rollup"), reason="needs Linux's accounting of shared pages")
def test_shared_and_reserved_memory_do_not_count_twice(machine):
    source = (
        "import mmap, os, time\nreserved = mmap.mmap(-1, 2**30)\nx = b'x' * 40_000_000\n"
        "os.fork(); os.fork(); time.sleep(0.3)"
    )
    script = {"command": ["python"], "source": source, "resources": {"limits": {"memory": "100Mi"}}}
    assert machine.run({"script": script}).phase == "Succeeded"


def test_container_names_are_in_starting_order():
    template = {"sidecars": [{"name": "s"}], "script": {"source": "x"}, "initContainers": [{"name": "i"}]}
    assert container_names(template) == ["i", "main", "s"]
    assert container_names({"http": {"url": "x"}}) == ["main"]


def test_an_output_parameter_may_have_its_value_in_the_template(machine):
    outputs = {"parameters": [{"name": "v", "value": "fixed"}]}
    assert machine.run({"container": sh("true"), "outputs": outputs}).outputs["parameters"] == outputs["parameters"]

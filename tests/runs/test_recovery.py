"""Nothing is lost or run twice, whichever process is killed and whenever."""

import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from myapp.runs.models import LockRequest, ResourceGrant
from myapp.runs.steering import stop_run
from tests.harness import Server, eventually, has_ended
from tests.runs.conftest import AT_GATE, workflow

BUSY = """
onExit: last
templates:
- name: main
  dag:
    tasks:
    - {name: make, template: make}
    - name: each
      template: each
      depends: make
      withParam: "{{tasks.make.outputs.result}}"
      arguments:
        parameters: [{name: n, value: "{{item}}"}]
        artifacts: [{name: seed, from: "{{tasks.make.outputs.artifacts.seed}}"}]
    - {name: locked, template: locked, depends: make, withSequence: {count: 4}}
    - {name: flaky, template: flaky}
    - name: total
      template: total
      depends: each && locked && flaky
      arguments: {parameters: [{name: all, value: "{{tasks.each.outputs.parameters.v}}"}]}
- name: make
  outputs: {artifacts: [{name: seed, path: /tmp/seed}]}
  script: {SHARED, command: [sh], source: "echo make >> /shared/effects; echo 100 > /tmp/seed; echo [1,2,3,4,5,6,7,8]"}
- name: each
  inputs: {parameters: [{name: n}], artifacts: [{name: seed, path: /tmp/seed}]}
  outputs: {parameters: [{name: v, valueFrom: {path: /tmp/v}}]}
  script:
    {SHARED, command: [sh], resources: {requests: {cpu: 1}},
     source: "echo '{{node.name}}' >> /shared/effects; sleep 0.2;
              expr $(cat /tmp/seed) + {{inputs.parameters.n}} > /tmp/v"}
- name: locked
  synchronization: {mutexes: [{name: alone}]}
  script:
    {SHARED, command: [sh],
     source: "echo '{{node.name}}' >> /shared/effects; mkdir /shared/lock && sleep 0.1 && rmdir /shared/lock"}
- name: flaky
  retryStrategy: {limit: 5, backoff: {duration: 100ms}}
  script: {SHARED, command: [sh], source: "echo flaky-{{retries}} >> /shared/effects; test {{retries}} = 3"}
- name: total
  inputs: {parameters: [{name: all}]}
  script:
    {SHARED, command: [sh], source: "echo total >> /shared/effects; echo '{{inputs.parameters.all}}' > /shared/all"}
- name: last
  script: {SHARED, command: [sh], source: "echo last >> /shared/effects"}
"""
TASKS = 1 + 8 + 4 + 4 + 1 + 1


def wait_for_a_random_point(platform, uid, chance):
    """Some tasks further than now, and then some milliseconds into whatever follows. False once the run has ended."""
    target = len(platform.lines("effects")) + chance.randint(0, 2)
    while len(platform.lines("effects")) < target and not platform.run(uid).finished_at:
        time.sleep(0.002)
    time.sleep(chance.uniform(0, 0.03))
    return not platform.run(uid).finished_at


def assert_ended_correctly(platform, uid):
    assert platform.finished(uid).phase == "Succeeded", platform.run(uid).cause
    effects = Counter(platform.lines("effects"))
    assert (len(effects), set(effects.values())) == (TASKS, {1})
    assert platform.lines("all") == ['["101","102","103","104","105","106","107","108"]']
    steps = Counter((event.node_id, event.type) for event in platform.events(uid) if event.type in ("started", "ended"))
    assert set(steps.values()) == {1}
    assert (platform.count(LockRequest), platform.count(ResourceGrant)) == (0, 0)


@pytest.mark.parametrize(("seed", "isolation"), [(1, "auto"), (2, "auto"), (3, "rewrite")])
def test_killing_watch_at_random_points_loses_and_repeats_nothing(platform, seed, isolation):
    chance, kills = random.Random(seed), 0
    uid = platform.submit(BUSY)
    watch = platform.start_watch(local_cpus=2, local_isolation=isolation)
    while kills < 6 and wait_for_a_random_point(platform, uid, chance):
        watch.kill()
        watch.wait()
        kills += 1
        watch = platform.start_watch(local_cpus=2, local_isolation=isolation)
    assert kills >= 3
    assert_ended_correctly(platform, uid)


@pytest.mark.parametrize("seed", [4])
def test_killing_all_the_platforms_processes_loses_and_repeats_nothing(platform, cli, seed):
    chance, kills = random.Random(seed), 0
    server = Server(cli, env={"CUBEYARD_LOCAL_CPUS": "1"})
    uid = platform.submit(BUSY)
    while kills < 3 and wait_for_a_random_point(platform, uid, chance):
        supervisor = psutil.Process(server.process.pid)
        everything = [supervisor, *supervisor.children(recursive=True)]
        for process in everything:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        eventually(lambda everything=everything: all(map(has_ended, everything)))
        kills += 1
        server = Server(cli, env={"CUBEYARD_LOCAL_CPUS": "1"})
    assert kills >= 1
    assert_ended_correctly(platform, uid)


WAITING = f"""
templates:
- name: main
  retryStrategy: {{limit: 1, retryPolicy: OnError}}
  script:
    {{SHARED, command: [sh], resources: {{requests: {{cpu: 1}}}},
     source: "echo $$ $PPID >> /shared/pids; {AT_GATE}; echo done"}}
"""


def test_a_task_lost_while_watch_is_down_is_retried_and_its_resources_are_freed(platform):
    watch, uid = platform.start_watch(local_cpus=1, local_isolation="rewrite"), platform.submit(WAITING)
    task, supervisor = map(int, eventually(lambda: platform.lines("pids"))[0].split())
    watch.kill()
    for pid in (supervisor, task):  # as a power cut would
        with suppress(psutil.NoSuchProcess):
            psutil.Process(pid).kill()
    platform.start_watch(local_cpus=1)
    eventually(lambda: len(platform.lines("pids")) == 2)
    platform.open_gate()
    assert platform.finished(uid).phase == "Succeeded"
    lost = platform.nodes(uid)["main(0)"]
    assert (lost.phase, lost.reason, platform.count(ResourceGrant)) == ("Error", "TaskLost", 0)


def test_a_stop_that_comes_while_watch_is_down_reaches_the_running_task(platform):
    watch, uid = platform.start_watch(local_isolation="rewrite"), platform.submit(WAITING)
    task = psutil.Process(int(eventually(lambda: platform.lines("pids"))[0].split()[0]))
    watch.send_signal(signal.SIGTERM)
    assert watch.wait() == 0
    assert not has_ended(task)
    platform.act(stop_run, uid)
    platform.start_watch()
    assert platform.finished(uid).reason == "Stopped"
    assert has_ended(task)


def test_a_run_that_cannot_be_loaded_has_its_tasks_stopped_and_holds_up_no_other(platform):
    watch, broken = platform.start_watch(local_cpus=1, local_isolation="rewrite"), platform.submit(WAITING)
    task = psutil.Process(int(eventually(lambda: platform.lines("pids"))[0].split()[0]))
    watch.kill()
    sound = platform.submit("templates: [{name: main, container: {image: i, command: ['true']}}]\n")
    with platform.database.write() as session:
        session.connection().exec_driver_sql("UPDATE run_document SET workflow = '{}' WHERE run_id = 1")
    platform.start_watch()
    assert (platform.finished(broken).reason, platform.finished(sound).phase) == ("InternalError", "Succeeded")
    eventually(lambda: has_ended(task))
    assert platform.count(ResourceGrant) == 0


def test_a_parameter_keeps_its_value_when_its_config_map_changes_before_a_restart(platform):
    settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {%s: old}}"
    platform.apply(settings % "word")
    watch = platform.start_watch()
    uid = platform.submit(f"""
arguments: {{parameters: [{{name: x, valueFrom: {{configMapKeyRef: {{name: settings, key: word}}}}}}]}}
templates:
- {{name: main, steps: [[{{name: a, template: say}}], [{{name: b, template: say}}]]}}
- name: say
  script: {{SHARED, command: [sh], source: "echo {{{{workflow.parameters.x}}}} >> /shared/said; {AT_GATE}"}}
""")
    eventually(lambda: platform.lines("said"))
    watch.kill()
    platform.apply(settings % "other")
    platform.open_gate()
    platform.start_watch()
    run = platform.finished(uid)
    assert (run.phase, run.parameters, platform.lines("said")) == ("Succeeded", {"x": "old"}, ["old", "old"])


def test_watch_removes_what_a_crash_left_of_a_finished_run(platform):
    leftover = platform.installation.home.scratch / "0f0f0f0f-gone" / "1-1"
    leftover.mkdir(parents=True)
    platform.start_watch()
    eventually(lambda: not leftover.parent.exists())


def test_a_task_that_fills_the_disk_fails_and_the_next_run_has_room(cli, tmp_path):
    in_a_namespace = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*in_a_namespace, "true"]).returncode:
        pytest.skip("a small disk needs a mount namespace")
    for name, size in (("large", 40_000_000), ("small", 1_000_000)):
        container = f"{{image: i, command: [sh, -c, 'head -c {size} /dev/zero > /tmp/x']}}"
        (tmp_path / f"{name}.yaml").write_text(workflow(f"templates: [{{name: main, container: {container}}}]"))
    cli.home.mkdir()
    script = 'mount -t tmpfs -o size=20m x "$CUBEYARD_HOME"; for f in large small; do "$@" run $f.yaml; echo $?; done'
    cli.command = (*in_a_namespace, "sh", "-c", script, "sh", *cli.command)
    result = cli()
    assert result.stdout.split() == ["1", "0"], result.stderr
    assert "Cubeyard failed" not in result.stderr

"""Resources, locks and missing objects: each wait is explained, and each ends."""

import pytest

from myapp.runs.models import LockRequest, ResourceGrant
from myapp.runs.steering import resume_run, stop_run, suspend_run
from tests.harness import eventually
from tests.runs.conftest import AT_GATE


def task(source, resources="{}", fields="", spec=""):
    script = f'{{SHARED, command: [sh], resources: {resources}, source: "{source}"}}'
    return f"{spec}\ntemplates: [{{name: main, {fields} script: {script}}}]\n"


def loop(count, source, resources="{}", fields=""):
    each = f"{{name: main, steps: [[{{name: t, template: one, withSequence: {{count: {count}}}}}]]}}, {{name: one,"
    return task(source, resources, fields).replace("{name: main,", each)


ONE_CPU = "{requests: {cpu: 1}}"
HOLD = f"echo + >> /shared/trace; {AT_GATE}; echo - >> /shared/trace"
BRIEF = "echo + >> /shared/trace; sleep 0.05; echo - >> /shared/trace"


def most_at_once(platform):
    trace = platform.lines("trace")
    return max(trace[:end].count("+") - trace[:end].count("-") for end in range(len(trace) + 1))


def test_ten_tasks_with_room_for_two_then_stop(platform):
    platform.start_watch(local_cpus=2)
    uid = platform.submit(loop(10, HOLD, ONE_CPU))
    eventually(lambda: len(platform.lines("trace")) == 2)
    run = platform.until(uid, lambda run: run.cause)
    assert run.cause == "t(2:2) is waiting: it asks for 1 CPU, and other tasks hold 2 CPUs of this machine's 2 CPUs."
    platform.act(stop_run, uid)
    assert platform.finished(uid).phase == "Failed"
    assert (platform.lines("trace"), platform.count(ResourceGrant)) == (["+", "+"], 0)
    assert platform.finished(platform.submit(task("true", "{requests: {cpu: 2}}"))).phase == "Succeeded"


def test_twenty_runs_under_a_quota_that_fits_three(platform):
    platform.start_watch(local_memory="3Gi")
    uids = [platform.submit(task(HOLD, "{requests: {memory: 1Gi}}")) for _ in range(20)]
    waiting = platform.until(uids[-1], lambda run: run.cause)
    assert (waiting.phase, waiting.workflow_phase, waiting.reason) == ("Pending", "Running", "Resources")
    eventually(lambda: len(platform.lines("trace")) == 3)
    platform.open_gate()
    assert {platform.finished(uid).phase for uid in uids} == {"Succeeded"}
    assert most_at_once(platform) == 3


def test_tasks_that_request_nothing_are_not_limited_to_the_cores(platform):
    platform.start_watch(local_cpus=1)
    platform.submit(loop(12, HOLD))
    assert eventually(lambda: len(platform.lines("trace")) == 12)


def test_the_limit_on_tasks_is_explained_once_and_a_small_run_gets_past_a_wide_one(platform):
    platform.start_watch(local_max_tasks=2)
    wide = platform.submit(loop(40, BRIEF))
    small = platform.submit(task("echo small >> /shared/order; wc -l < /shared/trace >> /shared/order"))
    assert platform.finished(wide).phase == platform.finished(small).phase == "Succeeded"
    assert int(platform.lines("order")[1]) < 60
    assert most_at_once(platform) <= 2
    assert [event.reason for event in platform.events(wide) if event.type == "waiting"] == ["TooManyTasks"]


def test_a_large_task_is_not_starved_by_small_ones_behind_it(platform):
    platform.start_watch(local_cpus=2)
    platform.submit(task(HOLD, ONE_CPU))
    eventually(lambda: platform.lines("trace"))
    large = platform.submit(task("echo large >> /shared/order", "{requests: {cpu: 2}}"))
    platform.until(large, lambda run: run.cause)
    small = platform.submit(task("echo small >> /shared/order", ONE_CPU))
    assert "ahead of it" in platform.until(small, lambda run: run.cause).cause
    platform.open_gate()
    platform.finished(small)
    assert platform.lines("order") == ["large", "small"]


def test_a_request_that_can_never_fit_fails_at_once_but_a_generous_limit_runs(platform):
    platform.start_watch(local_cpus=2, local_gpus=0)
    run = platform.finished(platform.submit(task("true", "{limits: {nvidia.com/gpu: 4}}")))
    assert (run.phase, run.cause) == ("Error", "main failed: it asks for 4 GPUs and this machine has none.")
    assert platform.finished(platform.submit(task("true", "{requests: {cpu: 64}}"))).reason == "NeverFits"
    assert platform.finished(platform.submit(task("true", "{limits: {cpu: 64}}"))).phase == "Succeeded"


def test_tasks_side_by_side_get_different_gpus(platform):
    platform.start_watch(local_gpus=3)
    platform.submit(loop(3, f"echo $CUDA_VISIBLE_DEVICES >> /shared/gpus; {AT_GATE}", "{limits: {nvidia.com/gpu: 1}}"))
    eventually(lambda: len(platform.lines("gpus")) == 3)
    assert sorted(platform.lines("gpus")) == ["0", "1", "2"]


def test_a_suspended_run_starts_no_queued_task(platform):
    platform.start_watch(local_cpus=1)
    uid = platform.submit(loop(2, HOLD, ONE_CPU))
    eventually(lambda: platform.lines("trace"))
    platform.act(suspend_run, uid)
    other = platform.submit(task("true", ONE_CPU))
    platform.until(other, lambda run: run.cause)
    platform.open_gate()
    platform.finished(other)
    assert platform.lines("trace") == ["+", "-"]
    platform.act(resume_run, uid)
    assert platform.finished(uid).phase == "Succeeded"


MOUNTS_A_SECRET = """
volumes:
- {name: shared, persistentVolumeClaim: {claimName: shared}}
- {name: keys, secret: {secretName: api-keys}}
templates:
- name: main
  container: {image: i, command: [grep, -qx, s3.ret, /keys/token], volumeMounts: [{name: keys, mountPath: /keys}]}
"""
SECRET = "{apiVersion: v1, kind: Secret, metadata: {name: api-keys}, stringData: {token: s3cret}}"


def test_a_missing_secret_shows_as_pending_by_name_and_the_task_goes_on_once_it_is_there(platform):
    platform.start_watch(missing_object_grace_seconds=100)
    uid = platform.submit(MOUNTS_A_SECRET)
    run = platform.until(uid, lambda run: run.cause)
    assert (run.phase, run.cause) == (
        "Pending",
        "main is waiting: it needs the Secret `api-keys`, which does not exist.",
    )
    platform.apply(SECRET)
    assert platform.finished(uid).phase == "Succeeded"


def test_a_secret_that_never_comes_fails_the_task_and_one_that_came_with_the_run_is_stored_encrypted(platform):
    platform.start_watch(missing_object_grace_seconds=0.2)
    assert platform.finished(platform.submit(MOUNTS_A_SECRET)).reason == "MissingSecret"
    assert platform.finished(platform.submit(MOUNTS_A_SECRET, supplied=SECRET)).phase == "Succeeded"
    assert not any(b"s3cret" in file.read_bytes() for file in platform.installation.home.database.iterdir())


def test_a_semaphore_holds_across_runs_and_commands(platform, cli, tmp_path):
    platform.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: limits}, data: {db: '2'}}")
    fields = "synchronization: {semaphores: [{configMapKeyRef: {name: limits, key: db}}]},"
    (tmp_path / "w.yaml").write_text(platform.text(loop(3, HOLD, fields=fields)))
    commands = [cli.start("run", tmp_path / "w.yaml") for _ in range(3)]
    eventually(lambda: platform.count(LockRequest) == 9 and len(platform.lines("trace")) == 2)
    platform.open_gate()
    assert [command.wait() for command in commands] == [0, 0, 0]
    assert (most_at_once(platform), platform.count(LockRequest)) == (2, 0)


def test_a_workflows_mutex_goes_by_priority_and_the_wait_names_the_holder(platform):
    platform.start_watch()
    mutex = "synchronization: {mutexes: [{name: deploy}]}"
    holder = platform.submit(task(HOLD, spec=mutex))
    eventually(lambda: platform.lines("trace"))
    others = [platform.submit(task(f"echo {n} >> /shared/order", spec=f"{mutex}\npriority: {n}")) for n in (1, 9, 5, 7)]
    causes = {platform.until(uid, lambda run: run.cause).cause for uid in others}
    assert causes == {f"The run is waiting: the mutex `deploy` is held by {platform.run(holder).name}."}
    platform.act(stop_run, others[3])
    assert platform.finished(others[3]).reason == "Stopped"
    platform.open_gate()
    platform.finished(others[0])
    assert platform.lines("order") == ["9", "5", "1"]


def test_a_semaphore_without_its_config_map_is_an_error(platform):
    platform.start_watch()
    fields = "synchronization: {semaphore: {configMapKeyRef: {name: nowhere, key: k}}},"
    assert "`nowhere`, which does not exist" in platform.finished(platform.submit(task("true", fields=fields))).cause


@pytest.mark.parametrize("holding", [{"resources": ONE_CPU}, {"fields": "synchronization: {mutexes: [{name: m}]},"}])
def test_a_killed_command_does_not_keep_its_lock_or_resources_from_the_next(platform, cli, tmp_path, holding):
    (tmp_path / "w.yaml").write_text(platform.text(task(HOLD, **holding)))
    env = {"CUBEYARD_LOCAL_CPUS": "1"}
    first = cli.start("run", tmp_path / "w.yaml", env=env)
    eventually(lambda: platform.lines("trace"))
    first.kill()
    first.wait()
    assert "cubeyard wait" in cli("runs").stderr
    platform.open_gate()
    assert cli("run", tmp_path / "w.yaml", env=env).returncode == 0
    assert platform.lines("trace") == ["+", "-", "+", "-"]


def test_stopping_a_suspended_run_still_runs_its_exit_handler(platform):
    platform.start_watch()
    uid = platform.submit(task(HOLD, spec="onExit: main"))
    eventually(lambda: platform.lines("trace"))
    platform.act(suspend_run, uid)
    platform.act(stop_run, uid)
    eventually(lambda: platform.lines("trace") == ["+", "+"], "the exit handler")


SERVED = """
templates:
- name: main
  steps: [[{name: server, template: server}], [{name: wait, template: wait}], [{name: client, template: client}]]
- {name: server, daemon: true, container: {image: i, command: [sleep, "600"], resources: RESOURCES}}
- {name: wait, script: {SHARED, command: [sh], source: "HOLD"}}
- {name: client, container: {image: i, command: ["true"], resources: RESOURCES}}
""".replace("HOLD", HOLD)


@pytest.mark.parametrize(
    ("resources", "phases"), [(ONE_CPU, {"Succeeded"}), ("{limits: {nvidia.com/gpu: 1}}", {"Succeeded", "Failed"})]
)
def test_daemons_that_fill_the_machine_do_not_hold_up_their_clients_for_ever(platform, resources, phases):
    platform.start_watch(local_cpus=2, local_gpus=2)
    uids = [platform.submit(SERVED.replace("RESOURCES", resources)) for _ in range(2)]
    eventually(lambda: len(platform.lines("trace")) == 2)
    platform.open_gate()
    runs = [platform.finished(uid) for uid in uids]
    assert {run.phase for run in runs} <= phases
    assert all("held by daemons" in run.cause for run in runs if run.phase == "Failed")


def test_a_suspend_step_cannot_be_resumed_while_it_waits_for_its_lock(platform):
    platform.start_watch()
    uid = platform.submit("""
templates:
- {name: main, steps: [[{name: ask, template: ask, withItems: [a, b]}]]}
- {name: ask, synchronization: {mutexes: [{name: m}]}, suspend: {}}
""")
    for step in ("ask(0:a)", "ask(1:b)"):
        eventually(lambda step=step: getattr(platform.nodes(uid).get(step), "reason", "") == "Suspended")
        platform.act(resume_run, uid)
    assert platform.finished(uid).phase == "Succeeded"


def test_many_locks_each_exclude_their_own_holders(platform):
    platform.start_watch()
    uid = platform.submit("""
templates:
- name: main
  steps:
  - [{name: t, template: one, withSequence: {count: 30}, arguments: {parameters: [{name: n, value: "{{item}}"}]}}]
- name: one
  inputs: {parameters: [{name: n}]}
  synchronization:
    mutexes: [{name: "a{{=asInt(inputs.parameters.n) % 5}}"}, {name: "b{{=asInt(inputs.parameters.n) % 3}}"}]
  script:
    {SHARED, command: [sh, -e],
     source: "cd /shared; n={{inputs.parameters.n}}; set a`expr $n % 5 + 1` b`expr $n % 3 + 1`;
              mkdir $@; sleep 0.02; rmdir $@"}
""")
    assert (platform.finished(uid).phase, platform.count(LockRequest)) == ("Succeeded", 0)

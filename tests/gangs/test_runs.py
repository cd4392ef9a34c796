"""Gangs under a real `watch`: admission, retries, stops and restarts."""

from myapp.runs.models import ResourceGrant
from myapp.runs.steering import stop_run
from tests.compute.harness import is_gone
from tests.gangs.declaring import annotations, phases_of, shell_gang, spec_of
from tests.harness import eventually
from tests.runs.conftest import AT_GATE

ONE_CPU = {"requests": {"cpu": 1}}


def plain(source, resources=None, **fields):
    return {"script": {"command": ["sh"], "source": source, "resources": resources or {}}, **fields}


def noting(word, members=2, **fields):
    return shell_gang(f"echo {word} >> /shared/order", annotations(worker={"replicas": members, "cpu": 1, **fields}))


def waiting(platform, *templates, **fields):
    uid = platform.submit(spec_of(*templates, **fields))
    platform.until(uid, lambda run: run.cause)
    return uid


def test_gangs_start_whole_by_priority_and_keep_their_share_from_small_tasks(platform):
    platform.start_watch(local_cpus=2, local_memory="3Gi")
    platform.submit(spec_of(plain(f"echo holder >> /shared/order; {AT_GATE}", ONE_CPU)))
    eventually(lambda: platform.lines("order"))
    early = waiting(platform, noting("early", memory="1Gi"))
    assert "it asks for 2 CPUs, and other tasks hold 1 CPU" in platform.run(early).cause
    assert phases_of(platform.nodes(early)["main"]) == ["Pending", "Pending"]
    beside = platform.submit(spec_of(plain("echo beside >> /shared/order", {"requests": {"memory": "1Gi"}})))
    assert platform.finished(beside).phase == "Succeeded"
    small = waiting(platform, plain("echo small >> /shared/order", {"requests": {"memory": "2Gi"}}))
    waiting(platform, noting("urgent"), priority=5)
    platform.open_gate()
    platform.finished(small)
    assert platform.lines("order") == ["holder", "beside", "urgent", "urgent", "early", "early", "small"]


def test_a_gang_of_a_busy_run_does_not_yield_to_every_newcomer(platform):
    platform.start_watch(local_cpus=2)
    platform.submit(spec_of(plain(f"echo holder >> /shared/order; {AT_GATE}", ONE_CPU)))
    eventually(lambda: platform.lines("order"))
    busy = plain("until grep -q small /shared/order; do sleep 0.02; done", name="busy")
    steps = [[{"name": name, "template": name} for name in ("busy", "gang")]]
    waiting(platform, {"steps": steps}, busy, noting("gang") | {"name": "gang"})
    small = waiting(platform, plain("echo small >> /shared/order", ONE_CPU))
    platform.open_gate()
    platform.finished(small)
    assert platform.lines("order") == ["holder", "gang", "gang", "small"]


def test_an_impossible_gang_fails_before_it_holds_or_starts_anything(platform):
    platform.start_watch(local_cpus=2, local_gpus=3)
    counted = [
        [{"name": "count", "template": "count"}],
        [
            {
                "name": "gang",
                "template": "gang",
                "arguments": {"parameters": [{"name": "n", "value": "{{steps.count.outputs.result}}"}]},
            }
        ],
    ]
    gang = noting("ran", "{{inputs.parameters.n}}") | {"name": "gang", "inputs": {"parameters": [{"name": "n"}]}}
    causes = {
        spec_of(noting("ran", 3)): "main failed: its 3 members together ask for 3 CPUs and this machine has 2 CPUs.",
        spec_of(
            noting("ran", gpu=2)
        ): "main failed: its 2 members together ask for 4 GPUs and this machine has 3 GPUs.",
        spec_of({"steps": counted}, plain("echo 0", name="count"), gang): (
            "gang failed: the role worker cannot have '0' as its replicas."
        ),
    }
    for spec, cause in causes.items():
        uid = platform.submit(spec)
        assert platform.finished(uid).cause == cause
        assert "granted" not in {event.type for event in platform.events(uid)}
    assert platform.lines("order") == []


def test_a_retry_starts_every_member_again_with_a_new_token(platform):
    source = """
    echo "{{retries}} $CUBEYARD_GANG_TOKEN" >> /shared/starts
    [ {{retries}} = 0 ] || exit 0
    [ $CUBEYARD_RANK = 2 ] || exec sleep 600
    until [ $(wc -l < /shared/starts) -eq 3 ]; do sleep 0.02; done; exit 7
    """
    platform.start_watch()
    retries = {"limit": 1, "expression": "lastRetry.exitCode == '7'"}
    uid = platform.submit(spec_of(shell_gang(source, annotations(worker=3), retryStrategy=retries)))
    assert platform.finished(uid).phase == "Succeeded"
    starts = [line.split() for line in platform.lines("starts")]
    assert ([attempt for attempt, _ in starts], len({token for _, token in starts})) == (list("000111"), 2)
    messages = [event.message for event in platform.events(uid)]
    assert "main(0) failed: its member worker-2 (rank 2) exited with code 7." in messages
    assert "main(1) started with 3 members." in messages
    assert phases_of(platform.nodes(uid)["main(0)"]) == ["Stopped", "Stopped", "Failed"]


def test_a_stop_and_a_timeout_leave_nothing_behind(platform):
    platform.start_watch()
    source = "setsid sleep 600 & echo $! >> /shared/pids; echo $$ >> /shared/pids; wait"
    gang = shell_gang(source, annotations(worker={"replicas": 2, "cpu": "100m"}))
    stopped = platform.submit(spec_of(gang))
    eventually(lambda: len(platform.lines("pids")) == 4)
    platform.act(stop_run, stopped)
    late = platform.submit(spec_of(gang | {"activeDeadlineSeconds": 1}))
    for uid, reason in ((stopped, "Stopped"), (late, "TimedOut")):
        assert platform.finished(uid).reason == reason
        assert phases_of(platform.nodes(uid)["main"]) == ["Stopped", "Stopped"]
    assert all(is_gone(int(pid)) for pid in platform.lines("pids"))
    assert platform.count(ResourceGrant) == 0
    eventually(lambda: [path.name for path in platform.installation.home.scratch.iterdir()] == [".spares"])


def test_a_gang_goes_on_and_fails_as_a_whole_while_watch_is_down(platform):
    watch = platform.start_watch()
    source = f"echo $$ >> /shared/pids; [ $CUBEYARD_RANK = 1 ] || exec sleep 600; {AT_GATE}; exit 5"
    uid = platform.submit(spec_of(shell_gang(source, annotations(worker={"replicas": 2, "cpu": "100m"}))))
    eventually(lambda: len(platform.lines("pids")) == 2)
    watch.kill()
    watch.wait()
    platform.open_gate()
    eventually(lambda: all(is_gone(int(pid)) for pid in platform.lines("pids")))
    platform.start_watch()
    assert platform.finished(uid).cause == "main failed: its member worker-1 (rank 1) exited with code 5."
    assert phases_of(platform.nodes(uid)["main"]) == ["Stopped", "Failed"]
    assert (len(platform.lines("pids")), platform.count(ResourceGrant)) == (2, 0)

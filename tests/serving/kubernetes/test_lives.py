import pytest

from myapp.serving.kubernetes import lives
from myapp.serving.kubernetes.names import FETCHER, MAIN
from myapp.serving.specs import ReplicaSpec

RUNNING, WAITING = {"running": {"startedAt": "2030-01-01T00:02:00Z"}}, {"waiting": {"reason": "CrashLoopBackOff"}}


def ended(code, seconds=1, reason="Error"):
    times = {"startedAt": "2030-01-01T00:00:00Z", "finishedAt": f"2030-01-01T00:00:{seconds:02}Z"}
    return {"terminated": {"exitCode": code, "reason": reason, **times}}


def pod(server=None, fetcher=None, ip="10.0.0.7"):
    fetched = {"state": ended(0, 0, "Completed")}
    containers = {
        "initContainers": [{"name": FETCHER}],
        "containers": [{"name": MAIN, "ports": [{"containerPort": 80}]}],
    }
    statuses = {
        "initContainerStatuses": [{"name": FETCHER, **(fetcher or fetched)}],
        "containerStatuses": [{"name": MAIN, **(server or {"state": {"waiting": {"reason": "PodInitializing"}}})}],
    }
    return {"metadata": {"name": "p"}, "spec": containers, "status": {"podIP": ip, **statuses}}


def test_a_failure_is_counted_once_from_its_exit_to_the_next_start():
    states = [
        {"state": RUNNING},
        {"state": ended(1)},
        {"state": WAITING, "lastState": ended(1)},
        {"state": RUNNING, "lastState": ended(1), "restartCount": 1},
        {"state": ended(0), "lastState": ended(1), "restartCount": 1},
    ]
    assert [lives.life_number(pod(each)) for each in states] == [0, 1, 1, 1, 2]


@pytest.mark.parametrize(
    ("seen", "was_ready", "reason", "is_own_fault"),
    [
        (pod(fetcher={"state": ended(2)}), False, "ModelUnreadable", True),
        (pod(fetcher={"state": ended(3)}), False, "ModelUnreachable", False),
        (pod({"state": ended(2)}), False, "ModelNotLoaded", True),
        (pod({"state": ended(2)}), True, "NonZeroExit", True),
        (pod({"state": ended(143, seconds=20)}), False, "NotReady", True),
        (pod({"state": ended(137, seconds=20, reason="OOMKilled")}), False, "OutOfMemory", True),
        (pod({"state": RUNNING, "lastState": ended(255, reason="Unknown")}), True, "TaskLost", False),
    ],
)
def test_each_end_has_its_cause(seen, was_ready, reason, is_own_fault):
    spec = ReplicaSpec(server="cubeyard", ready_seconds=10)
    why = lives.why_restarted(seen, spec, b"first\nlast words\n", was_ready=was_ready, was_unready=False)
    assert (why.reason, lives.is_own_fault(why)) == (reason, is_own_fault)


def test_an_address_of_either_family_has_its_port():
    assert [lives.address_of(pod(ip=ip)) for ip in ("10.0.0.7", "fd00::7", None)] == [
        "10.0.0.7:80",
        "[fd00::7]:80",
        None,
    ]

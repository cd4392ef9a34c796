"""Who is named when a gang fails, and what is left afterwards."""

import os
import signal

import psutil
import pytest

from myapp.compute.local.runner import journal
from myapp.compute.local.runner.gangs.blame import SETTLING_SECONDS, Failure, Outcome, has_lost_peer, judge
from myapp.compute.local.scratch import task_folder
from tests.compute.harness import is_gone, until
from tests.gangs.declaring import annotations, members_of, python_gang, shell_gang

LINGER = "sleep 600 & echo $$ $!; wait"


@pytest.fixture(scope="session")
def way():
    """None of this depends on how paths are kept private."""
    return "auto"


def pids_of(machine, task, *names):
    return [int(pid) for name in names for pid in machine.first_line(task, name).split()]


def supervisor_of(machine, task):
    return journal.read(task_folder(machine.options.scratch, task.run_id, task.id))[0][0]["pid"]


def test_a_failure_stops_the_rest_and_is_named_with_its_last_line(machine):
    source = f"[ $CUBEYARD_RANK != 1 ] || {{ printf 'bad batch\\n=====\\n'; exit 3; }}; {LINGER}"
    task = machine.start(shell_gang(source, annotations(worker=2, server=1)))
    ended = machine.wait(task)
    assert (ended.phase, ended.message, ended.outputs["exitCode"]) == ("Failed", "worker-1: Error (exit code 3)", "3")
    assert ended.diagnosis.cause == "its member worker-1 (rank 1) exited with code 3, after printing “bad batch”"
    members = members_of(machine, task).values()
    assert [(each["phase"], each.get("exit_code")) for each in members] == [
        ("Stopped", None),
        ("Failed", 3),
        ("Stopped", None),
    ]


@pytest.mark.parametrize(("code", "phase"), [(0, "Succeeded"), (4, "Failed")])
def test_a_server_that_exits_matters_only_if_it_fails(machine, code, phase):
    source = f"""
    if role == "server":
        listen().accept()[0].sendall(b"%d" % os.getpid())
        sys.exit({code})
    server = int(connect(1).recv(9))
    while os.path.exists(f"/proc/{{server}}"):
        time.sleep(0.01)
    """
    assert machine.run(python_gang(source, annotations(worker=1, server=1))).phase == phase


def test_a_peer_that_only_lost_its_connection_is_not_blamed_though_it_exits_first(machine):
    source = """
    if rank == 0:
        peer = connect(1)
        peer.sendall(b"%d" % os.getpid())
        peer.recv(1)
        print("RuntimeError: Connection closed by peer", flush=True)
        os._exit(1)
    with listen().accept()[0] as peer:
        other = int(peer.recv(9))
    while os.path.exists(f"/proc/{other}"):
        time.sleep(0.01)
    sys.exit("ValueError: the loss is NaN")
    """
    task = machine.start(python_gang(source, annotations(worker=2)))
    assert machine.wait(task).diagnosis.cause.startswith("its member worker-1 (rank 1) exited with code 1")
    assert [each["phase"] for each in members_of(machine, task).values()] == ["Failed", "Failed"]


def test_the_order_is_kept_even_if_the_supervisor_finds_all_dead_at_once(machine):
    task = machine.start(shell_gang(f"trap 'echo bye; exit 1' HUP; {LINGER}", annotations(worker=3)))
    pids, supervisor = pids_of(machine, task, "worker-1", "worker-2", "worker-0")[::2], supervisor_of(machine, task)
    os.kill(supervisor, signal.SIGSTOP)
    try:
        until(lambda: psutil.Process(supervisor).status() == psutil.STATUS_STOPPED)
        for pid in pids:
            os.kill(pid, signal.SIGHUP)
            until(lambda pid=pid: is_gone(pid))
    finally:
        os.kill(supervisor, signal.SIGCONT)
    ended = machine.wait(task)
    assert ended.diagnosis.cause.startswith("its member worker-1 (rank 1) exited with code 1")
    assert machine.log(ended).splitlines()[3:] == [f"[rank {rank} worker-{rank}] bye" for rank in (1, 2, 0)]


def test_a_member_over_its_memory_is_named_before_the_peer_that_it_takes_along(machine):
    source = """
    if rank == 0:
        connect(1).recv(1)
        os._exit(1)
    peer = listen().accept()
    held = b"x" * 80 * 2**20
    time.sleep(600)
    """
    ended = machine.run(python_gang(source, annotations(worker=1, server={"replicas": 1, "memory": "50Mi"})))
    assert (ended.message, ended.outputs["exitCode"]) == ("server-0: OOMKilled (exit code 137)", "137")
    assert ended.diagnosis.cause == "its member server-0 (rank 1) used more than its memory limit of 50Mi"
    assert ended.diagnosis.next_step.startswith("Raise the memory of the role server")


@pytest.mark.parametrize("framework", ["indexed", "pytorch"])
def test_a_missing_program_is_the_cause(machine, framework):
    ended = machine.run({"annotations": annotations(framework, worker=2), "container": {"command": ["no-such-tool"]}})
    assert (ended.phase, ended.diagnosis.reason) == ("Failed", "ProgramNotFound")


def test_members_that_ignore_a_stop_are_killed_after_their_grace(machine):
    task = machine.start(shell_gang(f"trap '' TERM; setsid {LINGER}", annotations(worker=2)), grace_seconds=0.1)
    pids = pids_of(machine, task, "worker-0", "worker-1")
    machine.stop(task)
    assert machine.wait(task).diagnosis.reason == "Stopped"
    assert all(map(is_gone, pids))


def test_no_member_outlives_a_killed_supervisor(machine):
    task = machine.start(shell_gang(f"setsid {LINGER}", annotations(worker=1, server=1)))
    pids = pids_of(machine, task, "worker-0", "server-0")
    os.kill(supervisor_of(machine, task), signal.SIGKILL)
    ended = machine.wait(task)
    assert (ended.phase, ended.diagnosis.reason) == ("Error", "TaskLost")
    assert all(map(is_gone, pids))
    assert machine.log(ended, "server-0").split() == list(map(str, pids[2:]))


def test_a_lost_connection_is_blamed_once_no_better_cause_can_come():
    lost = [Failure("worker-1", 100, has_lost_peer=True), Failure("worker-0", 101, has_lost_peer=True)]
    assert judge(lost, 101, is_done=False, is_anyone_left=True) is None
    assert judge(lost, 101, is_done=False, is_anyone_left=False) == Outcome("worker-1")
    assert judge(lost, 100 + SETTLING_SECONDS, is_done=False, is_anyone_left=True) == Outcome("worker-1")
    assert judge([Failure("server-0", 100, has_lost_peer=True)], 101, is_done=True, is_anyone_left=True) == Outcome(
        None
    )
    assert has_lost_peer(141, b"")
    assert not has_lost_peer(137, b"Connection refused, trying again")

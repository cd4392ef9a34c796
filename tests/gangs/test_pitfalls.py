"""Faults that users of other platforms met with distributed jobs."""

from myapp.runs.models import ResourceGrant
from tests.compute.harness import is_gone
from tests.gangs.declaring import annotations, phases_of, python_gang, spec_of


def test_rank_0_exits_while_the_parameter_servers_sleep(platform):
    source = """
    if role == "ps":
        connect(0).sendall(b"%d" % os.getpid())
        time.sleep(600)
    server = listen()
    open("/shared/pids", "w").write("\\n".join(server.accept()[0].recv(9).decode() for _ in range(2)))
    """
    platform.start_watch()
    declared = annotations("tensorflow", worker=1, ps={"replicas": 2, "cpu": "100m"})
    uid = platform.submit(spec_of(python_gang(source, declared)))
    assert platform.finished(uid).phase == "Succeeded"
    assert phases_of(platform.nodes(uid)["main"]) == ["Succeeded", "Stopped", "Stopped"]
    assert [is_gone(int(pid)) for pid in platform.lines("pids")] == [True, True]
    assert platform.count(ResourceGrant) == 0


def test_two_distributed_tasks_side_by_side_in_one_run(platform):
    source = """
    side, server = "{{inputs.parameters.side}}", listen()
    open("/tmp/mine", "w").write(side)
    open(f"/shared/up-{side}-{rank}", "w").close()
    while sum(name.startswith("up-") for name in os.listdir("/shared")) < 4:
        time.sleep(0.01)
    connect(1 - rank).sendall(open("/tmp/mine", "rb").read())
    heard = server.accept()[0].recv(9).decode()
    if side == "left" and rank == 1:
        open("/shared/left", "w").write(heard + "\\n" + "\\n".join(map(str, ports)))
        sys.exit(3)
    while side == "left" or not os.path.exists("/shared/gate"):
        time.sleep(0.01)
    open(f"/shared/right-{rank}", "w").write(heard + "\\n" + "\\n".join(map(str, ports)))
    """
    gang = python_gang(source, annotations("pytorch", worker=2), name="gang", inputs={"parameters": [{"name": "side"}]})
    steps = [
        {"name": side, "template": "gang", "arguments": {"parameters": [{"name": "side", "value": side}]}}
        for side in ("left", "right")
    ]
    platform.start_watch()
    uid = platform.submit(spec_of({"steps": [steps]}, gang))
    platform.until(uid, lambda run: run.ended_task_count == 1)
    platform.open_gate()
    assert platform.finished(uid).cause == "left failed: its member worker-1 (rank 1) exited with code 3."
    assert phases_of(platform.nodes(uid)["right"]) == ["Succeeded", "Succeeded"]
    left, right = platform.lines("left"), platform.lines("right-0")
    assert (left[0], right[0], platform.lines("right-1")) == ("left", "right", right)
    assert len({*left[1:], *right[1:]}) == 4

"""What each member gets, with namespaces and with rewriting."""

import json
import socket

import pytest

from myapp.compute.local.runner.faults import TaskError
from myapp.compute.local.runner.gangs.ports import reserved_ports
from myapp.compute.local.runner.meter import last_reading
from myapp.compute.local.scratch import task_folder
from tests.compute.harness import sh, until
from tests.gangs.declaring import annotations, members_of, python_gang, shell_gang

MEBIBYTE = 2**20


def test_members_meet_on_their_ports_and_rank_0_gives_the_result(machine):
    source = """
    if rank == 0:
        server = listen()
        print(sum(int(server.accept()[0].recv(9)) for _ in ports[1:]), os.environ["MASTER_PORT"] == str(ports[0]))
    else:
        connect(0).sendall(b"%d" % 10 ** int(os.environ["RANK"]))
        print("not the result")
    """
    assert machine.result(python_gang(source, annotations("pytorch", worker=3))) == "110 True"


def test_each_has_its_own_files_inputs_and_empty_volumes_but_all_share_a_claim(machine):
    source = """
    for file in /in/data/x /tmp/own /empty/own; do echo $CUBEYARD_RANK >> $file; done
    touch /claim/$CUBEYARD_RANK
    until [ "$(ls /claim | wc -l)" -eq 3 ]; do sleep 0.01; done
    mkdir -p /out; echo $(cat /in/data/x /tmp/own /empty/own) | tee /out/seen
    """
    machine.put("data/x", b"given\n")
    template = shell_gang(
        source,
        annotations(worker=3),
        {"volumeMounts": [{"name": name, "mountPath": f"/{name}"} for name in ("empty", "claim")]},
        inputs={"artifacts": [{"name": "data", "path": "/in/data", "s3": {"key": "data"}}]},
        outputs={"parameters": [{"name": "seen", "valueFrom": {"path": "/out/seen"}}]},
    )
    volumes = [{"name": "empty", "emptyDir": {}}, {"name": "claim", "persistentVolumeClaim": {"claimName": "c"}}]
    ended = machine.run(template, volumes=volumes, claims={"c": "of-a-gang"})
    assert (ended.outputs["exitCode"], ended.outputs["parameters"][0]["value"]) == ("0", "given 0 0 0")
    assert [machine.log(ended, f"worker-{rank}") for rank in (1, 2)] == ["given 1 1 1\n", "given 2 2 2\n"]


def test_a_command_can_name_the_variables_as_in_kubernetes(machine):
    container = sh(
        '[ "$1" = "$CUBEYARD_MEMBERS" ]; echo "$0 $HOSTNAME $1"', args=["$(CUBEYARD_RANK)", "$(CUBEYARD_MEMBERS)"]
    )
    ended = machine.run({"annotations": annotations(worker=2), "container": container}, pod_name="pod")
    rank, host, members = machine.log(ended, "worker-1").split()
    assert (rank, host) == ("1", "pod-worker-1")
    assert len({int(each.removeprefix("127.0.0.1:")) for each in json.loads(members)["worker"]}) == 2


def test_gpus_are_dealt_out_in_the_order_of_ranks_and_a_coordinator_gets_none(machine):
    source = """
    echo "[$CUDA_VISIBLE_DEVICES]"
    [ $CUBEYARD_ROLE = worker ] || touch /v/told
    until [ -e /v/told ]; do sleep 0.01; done
    """
    template = shell_gang(
        source,
        annotations(worker=2, server=1),
        {"resources": {"limits": {"nvidia.com/gpu": 2}}, "volumeMounts": [{"name": "v", "mountPath": "/v"}]},
    )
    volumes = [{"name": "v", "persistentVolumeClaim": {"claimName": "c"}}]
    ended = machine.run(template, gpus=(1, 4, 5, 7), volumes=volumes, claims={"c": "of-gpus"})
    assert [machine.log(ended, name) for name in ("worker-0", "worker-1", "server-0")] == ["[1,4]\n", "[5,7]\n", "[]\n"]


def test_memory_is_limited_and_measured_for_each_even_in_a_process_that_has_left_it(machine):
    source = """
    if rank == 1 and os.fork() == 0:
        os.setsid()
        if os.fork():
            os._exit(0)
    elif rank == 1:
        time.sleep(600)
    held = b"x" * (60 if rank == 1 else 20) * 2**20
    time.sleep(600)
    """
    task = machine.start(python_gang(source, annotations(worker={"replicas": 2, "memory": "90Mi"})))
    folder = task_folder(machine.options.scratch, task.run_id, task.id)

    def holds(member):
        return (last_reading(folder, member) or {"memory": 0})["memory"] / MEBIBYTE

    until(lambda: 20 < holds("worker-0") < 60 < holds("worker-1"))
    machine.stop(task)
    assert machine.wait(task).diagnosis.reason == "Stopped"
    first, second = (member["usage"] for member in members_of(machine, task).values())
    assert first["memory_peak"] < 60 * MEBIBYTE < second["memory_peak"]


def test_a_port_is_neither_one_that_another_gang_will_listen_on_nor_one_in_use():
    with reserved_ports(1) as (port,):
        only = range(port, port + 1)
        with pytest.raises(TaskError, match="0 are free"), reserved_ports(1, only):
            pass
        listener = socket.create_server(("127.0.0.1", port))
    with listener, pytest.raises(TaskError, match="0 are free"), reserved_ports(1, only):
        pass

"""A gang whose members are containers."""

from tests.gangs.declaring import annotations, members_of

SOURCE = """
port=$(echo $CUBEYARD_MEMBERS | sed 's/.*:\\([0-9]*\\)".*/\\1/')
echo $CUBEYARD_ROLE >> /in/given
[ $CUBEYARD_ROLE = worker ] || exec httpd -f -p $CUBEYARD_BIND_ADDRESS:$port -h /in
until wget -q -O /out -Y off http://127.0.0.1:$port/given 2>/dev/null; do sleep 0.05; done
cat /in/given
"""


def test_members_meet_on_loopback_with_inputs_of_their_own_and_all_are_removed(machine, podman):
    template = {
        "annotations": annotations(worker=1, server=1),
        "inputs": {"artifacts": [{"name": "a", "path": "/in/given", "raw": {"data": "input "}}]},
        "outputs": {"parameters": [{"name": "served", "valueFrom": {"path": "/out"}}]},
        "script": {"image": podman.busybox, "command": ["sh", "-e"], "source": SOURCE},
    }
    task = machine.start(template)
    ended = machine.wait(task)
    assert (ended.phase, ended.outputs["parameters"][0]["value"]) == ("Succeeded", "input server")
    assert machine.log(ended) == "[rank 0 worker-0] input worker\n"
    assert [each["phase"] for each in members_of(machine, task).values()] == ["Succeeded", "Stopped"]
    assert podman.containers() == []


def test_the_member_that_fails_is_named(machine, podman, sh):
    container = sh("[ $CUBEYARD_RANK = 1 ] || exec sleep 600; echo boom; exit 3")
    ended = machine.run({"annotations": annotations(worker=2), "container": container})
    assert ended.diagnosis.cause == "its member worker-1 (rank 1) exited with code 3, after printing “boom”"
    assert podman.containers() == []

"""Whichever process is killed, a container is neither lost, nor run twice, nor left behind."""

import os
import signal

import pytest

from myapp.compute.local.runner import journal
from myapp.compute.local.scratch import task_folder
from myapp.engine.events import Started

VOLUMES = [{"name": "v", "persistentVolumeClaim": {"claimName": "c"}}]


@pytest.mark.parametrize(("before", "after"), [("podman", "off"), ("off", "podman")])
def test_a_task_is_adopted_whatever_the_setting_has_become(new_machine, podman, sh, before, after):
    script = "echo once >> /v/log; echo up; until [ -e /v/go ]; do sleep 0.02; done; cp /v/log /out"
    template = {
        "container": sh(script, volumeMounts=[{"name": "v", "mountPath": "/v"}]),
        "outputs": {"parameters": [{"name": "out", "valueFrom": {"path": "/out"}}]},
    }
    first = new_machine(containers=before)
    task = first.start(template, volumes=VOLUMES, claims={"c": "c"})
    first.first_line(task)
    first.close()
    second = new_machine(containers=after)
    assert second.call(second.backend.adopt, task)
    (second.home / "volumes/c/go").touch()
    assert second.wait(task).outputs["parameters"][0]["value"] == "once"
    assert podman.containers() == []


def test_the_containers_of_a_killed_supervisor_are_removed_even_with_the_setting_off(new_machine, podman, sh):
    first = new_machine()
    task = first.start({"container": sh("sleep 600"), "sidecars": [sh("sleep 600", name="side")]})
    first.wait(task, Started)
    first.close()
    records, _ = journal.read(task_folder(first.options.scratch, task.run_id, task.id))
    os.kill(records[0]["pid"], signal.SIGKILL)
    assert len(podman.containers()) == 2
    second = new_machine(containers="off")
    second.call(second.backend.adopt, task)
    assert second.wait(task).diagnosis.reason == "TaskLost"
    assert podman.containers() == []


def test_a_container_whose_attached_command_is_killed_is_ended_and_is_no_success(machine, podman, sh):
    task = machine.start({"container": sh("sleep 600")})
    machine.wait(task, Started)
    records, _ = journal.read(task_folder(machine.options.scratch, task.run_id, task.id))
    os.kill(records[-1]["pid"], signal.SIGKILL)
    assert "could not stay attached" in machine.wait(task).diagnosis.cause
    assert podman.containers() == []

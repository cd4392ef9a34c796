"""The real worker, tuner and `watch`, and a command in their place."""

import random
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from myapp.tuning.standing_in import standing_in
from tests.harness import eventually, has_ended
from tests.tuning.lab import study

TRIALS = 16


def tuner_of(parent):
    def find():
        for child in psutil.Process(parent.pid).children():
            with suppress(psutil.Error):
                if "myapp.tuning.tuner" in child.cmdline():
                    return child
        return None

    return eventually(find, "the tuner")


def test_a_study_survives_kills_with_no_trial_lost_or_doubled(idle_lab, cli):
    """Each trial notes its start in the shared workspace, which no record of the platform could fake."""
    chance = random.Random(1)
    document = study(
        'echo "$N" >> "$CUBEYARD_SHARED_WORKSPACE/starts"; echo score=$X', parallelism=3, budget={"trials": TRIALS}
    )
    search = idle_lab.start(document | {"sampler": {"name": "tpe", "startupTrials": 2}})
    processes = {name: cli.start(name) for name in ("watch", "worker")}
    for victim in ("tuner", "watch", "worker"):
        wanted = min(len(search.trials()) + chance.randint(1, 3), TRIALS)
        eventually(lambda wanted=wanted: len(search.trials()) >= wanted, "more trials")
        if victim == "tuner":
            tuner_of(processes["worker"]).kill()
        else:
            processes[victim].kill()
            processes[victim] = cli.start(victim)
    eventually(lambda: search.get()["finished_at"], "the study's end")

    assert search.column("state") == ["succeeded"] * TRIALS
    assert search.column("run_id") == [run.uid for run in idle_lab.runs()]
    assert all(trial["values"] == [float(trial["parameters"]["x"])] for trial in search.trials())
    [starts] = idle_lab.installation.home.workspaces.rglob("starts")
    assert sorted(map(int, starts.read_text().split())) == list(range(TRIALS))


@pytest.mark.skipif(sys.platform != "linux", reason="reads a process's mappings")
def test_optuna_lives_only_in_a_tuner_that_leaves_when_it_is_done(server):
    made = server.api.post("/projects/default/studies", json={"study": study(budget={"trials": 4})}).json()
    tuner = tuner_of(server.child("worker"))
    assert "event: end" in server.api.get(f"/studies/{made['id']}/stream").text
    assert server.api.get(f"/studies/{made['id']}/importance").json()["trials"] == 4
    eventually(lambda: has_ended(tuner), "the tuner to leave")
    assert not [each for each in server.processes() if "numpy" in Path(f"/proc/{each.pid}/maps").read_text()]


def test_a_command_stands_in_for_the_server(idle_lab):
    other, search = idle_lab.start(study()), idle_lab.start(study(parallelism=2))
    with standing_in(idle_lab.installation, search.id):
        tuner = tuner_of(psutil.Process())
        eventually(lambda: search.get()["finished_at"], "the study's end")
    assert has_ended(tuner)
    assert (search.get()["state"], other.trials()) == ("succeeded", [])
    assert other.get()["cause"] == "It waits for the worker to choose its next trials."

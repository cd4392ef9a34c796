"""`cubeyard study` and `client.studies`"""

import json
import re
import signal
import subprocess
import uuid
from contextlib import closing

import pytest
from sqlalchemy import select

from cubeyard.client import InvalidInputError, NotFoundError, StudyFailedError, WaitTimeoutError
from myapp.tuning.models import Study
from myapp.tuning.topics import TEND
from tests.tuning.lab import grid, study


def written(tmp_path, document):
    (path := tmp_path / "study.json").write_text(json.dumps(document))
    return path


def test_a_study_is_run_extended_read_and_deleted_without_a_server(cli, installation, tmp_path):
    ran = cli("study", "run", written(tmp_path, study(budget={"trials": 2})), "--json")
    assert (ran.returncode, json.loads(ran.stdout)["counts"]["succeeded"]) == (0, 2), ran.stderr
    assert ran.stderr.count("succeeded with score=") == 2
    assert cli("study", "extend", "search", "--trials", 3).stderr.count("succeeded with score=") == 1

    trials = json.loads(cli("study", "trials", "search", "--best", "--json").stdout)
    scores = [trial["values"][0] for trial in trials]
    assert (len(scores), scores) == (3, sorted(scores))
    again = cli("study", "rerun", "search")
    assert (again.returncode, f"score={scores[0]}" in again.stderr) == (0, True)
    assert cli("study", "delete", "search").returncode == 0
    with installation.database.read() as session:
        assert session.scalars(select(Study)).all() == []


def test_ctrl_c_stops_the_study_and_its_trials(cli, installation, tmp_path):
    file = written(tmp_path, study('[ "$N" = 0 ] || sleep 600; echo score=1'))
    process = cli.start("study", "run", file, "--json", stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert any("Trial 0 succeeded" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    ended = json.loads(process.communicate()[0])
    assert (process.returncode, ended["state"], ended["counts"]["running"]) == (1, "stopped", 0)


def test_a_study_that_the_worker_does_not_take_up_says_so(cli, installation, tmp_path):
    with closing(installation.wake.listen(TEND)):  # as a worker that hangs
        process = cli.start("study", "run", written(tmp_path, study()), stderr=subprocess.PIPE, text=True)
        assert any("It waits for the worker" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "was stopped" in process.communicate()[1]


def test_the_verbs_work_on_a_server_with_the_exit_codes_of_the_others(cli, shared_server, tmp_path):
    def verb(*arguments):
        return cli("study", *arguments, env=shared_server.client_env)

    refused = verb("run", written(tmp_path, study(parameters={"x": {"type": "int", "min": 2, "max": 1}})))
    assert (refused.returncode, "study.json:1: error" in refused.stderr) == (2, True)
    number = verb("run", written(tmp_path, grid([1], "exit 3")), "--detach").stdout.strip()
    failed = verb("wait", number)
    assert (failed.returncode, failed.stdout, "code 3" in failed.stderr) == (1, "", True)
    assert "1 failed" in verb("show", number).stdout


def test_a_study_names_the_log_of_a_failed_trial_and_its_pareto_front(cli, installation, tmp_path):
    objectives = [{"metric": "score", "direction": "minimize"}, {"metric": "size", "direction": "maximize"}]
    script = 'echo "score=$X size=$X"; [ "$X" != 3 ]'
    said = cli("study", "run", written(tmp_path, grid([1, 2, 3], script, objectives=objectives))).stderr
    assert "The Pareto front has 2 trials." in said
    assert re.search(r"The best in score is trial \d, with score=1.0 size=1.0", said)
    assert "score=3" in cli("logs", re.search(r"Its log: cubeyard logs (\w+)", said)[1]).stdout


def test_the_client_gives_the_best_trial_with_typed_parameters(client):
    name = uuid.uuid4().hex
    made = client.studies.create(grid([3, 0.5, "nan"], name=name))
    best = made.wait(120)
    assert (best.parameters, best.value, best.metrics) == ({"x": 0.5}, 0.5, {"score": 0.5})
    assert (client.studies.get(name), made.pareto_front()) == (made, [best])
    assert [trial.parameters for trial in made.trials(state="failed")] == [{"x": "nan"}]
    assert client.studies.list(run=best.run()) == [made]
    assert "score=0.5" in best.rerun().wait(progress=False).logs()
    made.delete()
    with pytest.raises(NotFoundError):
        client.studies.get(made.id)


def test_the_client_steers_a_study_and_says_why_it_has_no_best(client):
    with pytest.raises(InvalidInputError, match="never end"):
        client.studies.create(study(budget={}))
    made = client.studies.create(study("sleep 600"))
    assert made.pause().state == "paused"
    with pytest.raises(WaitTimeoutError, match="still paused"):
        made.wait(0)
    assert made.extend(trials=9).resume().spec["budget"] == {"trials": 9}
    with pytest.raises(StudyFailedError, match="stopped the study"):
        made.stop().wait(120)

"""Budgets, pausing, extending, stopping and deleting, and whose rights a study has."""

import json

import pytest
from sqlalchemy import select, update

from myapp.errors import OutdatedError
from myapp.runs.retention.models import RunHold
from myapp.tuning import conducting, conductor
from myapp.tuning.in_pipelines.attending import attend
from myapp.tuning.models import Study
from tests.harness import eventually
from tests.tuning.lab import PROJECT, Started, grid, study, workflow

FOREVER = "echo score=1; sleep 600"


def started(search, count=1):
    return search.conduct(until=lambda: len(search.trials()) >= count)


def standing(search):
    found = search.get()
    return found["state"], found["reason"], found["counts"]["total"]


def test_a_pause_lets_trials_end_and_changes_no_later_value(lab):
    document = study(sampler={"name": "tpe", "seed": 3, "startupTrials": 2}, budget={"trials": 4})
    search = started(lab.start(document))
    assert search.post("pause")["cause"] == "admin paused the study."
    assert search.conduct().column("state") == ["succeeded"]
    assert search.get()["elapsed_seconds"] == search.get()["elapsed_seconds"]

    search.post("resume")
    assert standing(search.conduct()) == ("succeeded", "trials_done", 4)
    assert search.column("parameters") == lab.search(document).column("parameters")


def test_a_study_that_has_ended_is_extended_but_not_resumed(lab):
    search = lab.search(study())
    assert "used up its trials" in lab.refusal("POST", f"{search.path}/resume", 409)["message"]
    assert "started 3 trials" in lab.refusal("POST", f"{search.path}/extend", json={"trials": 2})["message"]
    assert search.post("extend", trials=5, parallelism=2)["state"] == "running"
    assert standing(search.conduct()) == ("succeeded", "trials_done", 5)


def test_a_grid_ends_and_cannot_be_extended(lab):
    search = lab.search(grid([1, 2], budget={"trials": 50}, parallelism=8))
    assert standing(search) == ("succeeded", "grid_done", 2)
    assert "whole grid" in lab.refusal("POST", f"{search.path}/extend", 409, json={"trials": 60})["message"]


def test_a_stop_ends_the_trials_and_starts_no_other(lab):
    search = started(lab.start(study(FOREVER, parallelism=2, budget={"trials": 10})), 2)
    assert search.post("stop")["state"] == "stopping"
    assert standing(search.conduct()) == ("stopped", "stopped", 2)
    assert search.column("state") == ["stopped"] * 2
    assert all(run.finished_at for run in lab.runs())


def test_the_goal_ends_the_study_and_the_trials_beside_it(lab):
    objectives = [{"metric": "score", "direction": "maximize", "goal": 2}]
    search = lab.search(grid([1, 2], '[ "$X" = 2 ] || sleep 600; echo score=$X', objectives=objectives, parallelism=2))
    assert standing(search) == ("succeeded", "goal_reached", 2)
    assert sorted(search.column("state")) == ["stopped", "succeeded"]


def test_time_that_runs_out_stops_the_trials(lab):
    search = started(lab.start(study('[ "$N" = 0 ] || sleep 600; echo score=1', budget={"seconds": 3600})), 2)
    with lab.database.write() as session:
        session.execute(update(Study).values(spent_seconds=3600))
    assert standing(search.conduct()) == ("succeeded", "time_spent", 2)
    assert search.get()["cause"] == "The budget of 1 h is used up."


def test_one_failure_too_many_fails_the_study_until_more_are_allowed(lab):
    search = lab.search(study('[ "$N" = 3 ] && echo score=1', budget={"trials": 4, "failures": 1}))
    assert standing(search) == ("failed", "too_many_failures", 2)
    assert "used up its failures" in lab.refusal("POST", f"{search.path}/resume", 409)["message"]
    search.post("extend", failures=3)
    assert standing(search.conduct()) == ("succeeded", "trials_done", 4)


def test_a_runner_who_loses_the_right_pauses_the_study_until_another_resumes_it(lab):
    lab.add_developer("mei")
    search = started(lab.start(study(), user="mei"))
    lab.do("PUT", f"{PROJECT}/members/mei", json={"role": "viewer"})
    assert standing(search.conduct()) == ("paused", "cannot_start", 1)
    assert "The runner, mei, may no longer start runs" in search.get()["cause"]

    assert search.post("resume")["runner"] == "admin"
    search.conduct()
    assert [run.creator.username for run in lab.runs()] == ["mei", "admin", "admin"]


def test_a_deleted_pipeline_pauses_the_study_with_that_cause(idle_lab):
    pipeline = idle_lab.upload("train", workflow())
    search = idle_lab.start(study(trial={"pipeline": "train"}))
    idle_lab.do("DELETE", f"{PROJECT}/pipelines/{pipeline}")
    assert "The pipeline 'train' has been deleted." in search.conduct().get()["cause"]
    assert idle_lab.refusal("POST", f"{search.path}/resume", 409)


def test_a_search_task_fails_with_that_cause_where_a_study_would_pause(lab):
    def attended(path, **params):
        attend(lab.installation)
        return lab.do("GET", path, params=params)

    pipeline, searching = lab.upload("train", workflow()), workflow()
    inputs = [{"name": "cubeyard-study", "value": json.dumps(study(trial={"pipeline": "train"}))}]
    searching["spec"]["templates"] = [{"name": "main", "suspend": {}, "inputs": {"parameters": inputs}}]
    run = lab.do("POST", "/runs", json={"workflow": searching})["run"]["id"]
    [made] = eventually(lambda: attended(f"{PROJECT}/studies", run=run)["items"], "the study")
    lab.do("DELETE", f"{PROJECT}/pipelines/{pipeline}")

    assert standing(Started(lab, made["id"]).conduct()) == ("failed", "cannot_start", 0)
    eventually(lambda: attended(f"/runs/{run}")["finished_at"], "the run's end")
    assert "The pipeline 'train' has been deleted" in lab.do("GET", f"/runs/{run}")["cause"]


def test_a_template_that_has_gone_pauses_a_grid_and_costs_it_no_point(lab):
    template = workflow() | {"kind": "WorkflowTemplate", "metadata": {"name": "train"}}
    lab.do("POST", f"{PROJECT}/objects", content=json.dumps(template))
    referring = workflow() | {"spec": {"workflowTemplateRef": {"name": "train"}}}
    search = started(lab.start(grid([1, 2, 3], trial={"workflow": referring})))
    lab.do("DELETE", f"{PROJECT}/objects/WorkflowTemplate/train")
    assert standing(search.conduct()) == ("paused", "cannot_start", 1)
    assert "train" in search.get()["cause"]

    lab.do("POST", f"{PROJECT}/objects", content=json.dumps(template))
    search.post("resume")
    assert sorted(search.conduct().column("values")) == [[1], [2], [3]]


def test_values_that_cannot_run_fail_only_their_trial(lab):
    limited = workflow()
    limited["spec"]["arguments"]["parameters"][0]["enum"] = ["0", "1"]
    search = lab.search(grid([1, 2], trial={"workflow": limited}))
    outcomes = [(trial["state"], trial["reason"]) for trial in search.trials(sort="parameters.x")]
    assert (search.get()["state"], outcomes) == ("succeeded", [("succeeded", None), ("failed", "cannot_start")])


def test_a_trial_that_waits_gives_the_study_its_cause(lab):
    locked = workflow("sleep 600", synchronization={"mutexes": [{"name": "one-gpu"}]})
    search = lab.start(grid([1, 2], trial={"workflow": locked}, parallelism=2))
    search.conduct(until=lambda: "one-gpu" in (search.get()["cause"] or ""))
    assert search.get()["reason"] == "trial_waits"
    search.post("stop")
    search.conduct()


def test_of_two_tuners_only_one_starts_a_trial(idle_lab, monkeypatch):
    search, draw = idle_lab.start(study()), conductor.draw_trials

    def overtaken(*arguments):
        monkeypatch.undo()
        started(search)
        return draw(*arguments)

    monkeypatch.setattr(conductor, "draw_trials", overtaken)
    with pytest.raises(OutdatedError):
        conductor.Conductor(idle_lab.installation, search.id).turn()
    assert (len(search.trials()), len(idle_lab.runs())) == (1, 1)


def test_a_fault_of_the_platform_fails_the_study_with_its_cause(idle_lab, monkeypatch):
    search = idle_lab.start(study())
    monkeypatch.setattr(conductor, "draw_trials", lambda *_: 1 / 0)
    conducting.conduct(idle_lab.installation, search.id)
    assert standing(search) == ("failed", "internal_error", 0)
    assert "ZeroDivisionError" in search.get()["cause"]


def test_only_the_best_run_is_held_and_results_outlive_the_others(lab):
    search = lab.search(study("echo score=-$N"))
    first, _, best = search.column("run_id")
    assert "best trial of the study search" in lab.refusal("DELETE", f"/runs/{best}", 409)["message"]
    lab.do("DELETE", f"/runs/{first}")
    assert [search.get("/trials/0")[name] for name in ("run_id", "values")] == [None, [0]]
    again = search.post("trials/0/rerun")["run"]
    assert again["parameters"] == search.get("/trials/0")["parameters"]


@pytest.mark.parametrize(("runs", "left"), [("keep", 2), ("delete", 0)])
def test_deleting_stops_its_trials_and_lets_go_of_the_best(lab, runs, left):
    search = started(lab.start(study('[ "$N" = 0 ] || sleep 600; echo score=1')), 2)
    lab.do("DELETE", search.path, params={"runs": runs})
    assert lab.refusal("GET", search.path, 404)
    eventually(lambda: all(run.finished_at for run in lab.runs()), "the runs' end")
    assert len(lab.do("GET", "/runs", params={"trials": True})["items"]) == left
    with lab.database.read() as session:
        assert session.scalars(select(RunHold)).all() == []

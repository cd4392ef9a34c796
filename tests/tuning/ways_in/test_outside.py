"""`::trial::` lines. The real Ray Tune prints them in tests/training."""

import json
import shlex

from sqlalchemy import select

from myapp.tuning.in_pipelines.attending import attend
from myapp.tuning.in_pipelines.models import AttendedTask
from myapp.tuning.outside.lines import read_lines
from tests.harness import eventually
from tests.tuning.lab import PROJECT, Started, workflow

HEADING = {"study": {"name": "tune/训练", "objectives": [{"metric": "accuracy", "direction": "maximize"}], "trials": 4}}


def printing(*lines):
    return "".join(f"printf '%s\\n' {shlex.quote('::trial:: ' + json.dumps(line))}; " for line in lines)


def start(lab, script):
    gang = workflow(script, annotations={"cubeyard/gang": "indexed", "cubeyard/gang.worker.replicas": "2"})
    return lab.do("POST", "/runs", json={"workflow": gang})["run"]["id"]


def study_once(lab, run, holds):
    def look():
        attend(lab.installation)
        return [each for each in lab.do("GET", f"{PROJECT}/studies", params={"run": run})["items"] if holds(each)]

    [study] = eventually(look, "the study")
    return Started(lab, study["id"])


def test_trials_show_while_the_task_runs_and_count_once(lab, home):
    first = printing(
        HEADING,
        {"id": "a", "state": "running", "parameters": {"lr": 0.1, "net/kind": "wide"}},
        {"id": "a", "step": 1, "metrics": {"accuracy": 0.5, "loss": 2}},
    )
    later = printing(
        {"id": "a", "step": 2, "metrics": {"accuracy": 0.75}},
        {"id": "a", "state": "succeeded"},
        {"id": "b", "parameters": {"lr": 1}, "metrics": {"accuracy": float("nan")}, "state": "succeeded"},
        {"id": "c", "state": "failed", "cause": "boom"},
        {"id": "d", "state": "running"},
    )
    gate = "/workspaces/shared/gate"
    run = start(lab, f"touch {gate}-$CUBEYARD_RANK; {first} until [ -s {gate}-0 ]; do sleep 0.05; done; {later}")
    search = study_once(lab, run, lambda study: study["counts"]["running"])
    assert (search.get()["name"], search.get()["outside"], search.get()["task"]["run_id"]) == ("tune 训练", True, run)

    next(home.glob("workspaces/**/gate-0")).write_text("open")
    study_once(lab, run, lambda study: study["state"] == "succeeded")
    assert search.column("state") == ["succeeded", "failed", "failed", "stopped"]
    best, _, failed, _ = search.trials()
    assert (best["parameters"], best["metrics"]) == ({"lr": "0.1", "net/kind": "wide"}, {"accuracy": 0.75, "loss": 2})
    assert (search.get()["best"], failed["cause"]) == ([0], "boom")
    [curve] = search.get("/curves", trial=0)["curves"]
    assert (curve["steps"], curve["values"]) == ([1, 2], [0.5, 0.75])


def test_without_a_heading_the_first_metric_counts_and_a_failed_task_fails_the_study(lab):
    lines = printing({"id": 1, "state": "running"}, {"id": 1, "metrics": {"loss": 3}, "state": "succeeded"})
    search = study_once(lab, start(lab, f'{lines} [ "$CUBEYARD_RANK" != 0 ]'), lambda study: study["finished_at"])
    assert (search.get()["state"], search.get()["objectives"][0]["metric"]) == ("failed", "loss")
    assert search.column("values") == [[3]]


def test_a_gang_that_reports_no_trial_leaves_nothing(lab):
    run = start(lab, "echo '::trial:: {broken'")
    eventually(lambda: lab.do("GET", f"/runs/{run}")["finished_at"], "the run")
    assert attend(lab.installation) is None
    with lab.database.read() as session:
        assert session.scalars(select(AttendedTask)).all() == []
    assert lab.do("GET", f"{PROJECT}/studies")["items"] == []


def test_what_does_not_fit_the_form_is_passed_over():
    odd = {"id": "\ud800", "state": [], "step": -1, "parameters": 3, "metrics": {"a": "1", "b": True, "c": 10**400}}
    lines = [b"{}", b'{"id": null}', b'{"a":' * 9000, b'{"id": "\xff', json.dumps(odd).encode()]
    [news] = read_lines(b"\n".join(b"::trial:: " + line for line in lines))
    assert (news.state, news.step, news.parameters, news.metrics) == (None, None, {}, {"c": float("inf")})
    assert news.key.encode()

"""Inputs that broke other platforms' searches."""

import pytest

from tests.tuning.lab import grid, study


@pytest.mark.parametrize(("direction", "best"), [("minimize", -7.5e-05), ("maximize", 0.5)])
def test_a_value_is_exact_nan_is_never_best_and_the_search_goes_on(lab, direction, best):
    printed = ["nan", "-7.5e-05", "NaN", "inf", "-inf", "0.5"]
    objectives = [{"metric": "score", "direction": direction}]
    search = lab.search(grid(printed, objectives=objectives, budget={"failures": 0}))

    assert {trial["parameters"]["x"]: trial["values"] for trial in search.trials()} == {
        **{"nan": ["NaN"], "NaN": ["NaN"], "inf": ["Infinity"], "-inf": ["-Infinity"]},
        **{"-7.5e-05": [-7.5e-05], "0.5": [0.5]},
    }
    assert (search.get()["state"], search.get()["best_trial"]["values"]) == ("succeeded", [best])
    assert "score is nan, so it cannot be compared." in search.column("cause")


def test_a_sampler_that_learns_goes_on_after_a_run_of_nan(lab):
    script = '[ "$N" -lt 6 ] && echo score=nan || echo score=$X'
    search = lab.search(study(script, sampler={"name": "tpe", "startupTrials": 1}, budget={"trials": 9}))
    assert search.column("state") == ["failed"] * 6 + ["succeeded"] * 3


def test_a_metric_that_never_appears_ends_the_study_early_and_names_those_that_did(lab):
    found = lab.search(study("echo Score=0.5 loss=2", budget={"trials": 100})).get()
    assert (found["state"], found["reason"], found["counts"]["total"]) == ("failed", "no_metric", 3)
    assert found["cause"].endswith("The metric 'score' never appeared. It reported Score, loss. Did you mean 'Score'?")


def test_a_command_that_cannot_work_ends_the_study_early_with_its_cause(lab):
    found = lab.search(study("echo no data; exit 3", budget={"trials": 100})).get()
    assert (found["state"], found["reason"], found["counts"]["failed"]) == ("failed", "all_failed", 5)
    assert found["cause"].endswith("Trial 4: It exited with code 3, after printing “no data”.")
    assert found["next_step"].endswith("resume this one.")


@pytest.mark.parametrize("trials", [1, 5])
def test_a_failed_study_without_budget_left_advises_to_extend_it(lab, trials):
    assert lab.search(study("exit 3", budget={"trials": trials})).get()["next_step"].endswith("extend this one.")

"""Optuna as it is rebuilt from rows, without any runs."""

import json
import os
import statistics
import subprocess
import sysconfig

import pytest

from myapp.tuning.models import Trial
from myapp.tuning.optimizing.searcher import Searcher
from tests.harness import PATIENCE
from tests.training.frameworks import environment

SPACE = {
    "x": {"type": "float", "min": -5, "max": 5},
    "rate": {"type": "float", "min": 1e-5, "max": 1, "log": True},
    "tenths": {"type": "float", "min": 0.1, "max": 0.75, "step": 0.1},
    "width": {"type": "int", "min": 8, "max": 100, "step": 8, "log": True},
    "seed": {"type": "int", "min": 2**53 - 2, "max": 2**53},
    "fixed": {"type": "float", "min": 2, "max": 2},
    "kind": {"type": "choice", "values": ["a", 1, None]},
}


def spec_of(sampler, parameters=SPACE, seed=7, **fields):
    objectives = [{"metric": "score", "direction": "minimize"}]
    settings = {"name": sampler, "seed": seed, **({"startupTrials": 3} if sampler in ("tpe", "gp") else {})}
    return {"parameters": parameters, "objectives": objectives, "sampler": settings, **fields}


def row(searcher, number, parameters, state, score=0.0, curves=None):
    stored = json.loads(json.dumps({"notes": searcher.notes(number), "curves": curves or {}}))
    return Trial(number=number, parameters=parameters, state=state, metrics={"score": score}, **stored)


def rebuilt(spec, rows):
    searcher = Searcher(spec)
    for each in rows:
        searcher.learn(each)
    return searcher


def search(spec, trials, *, restarting=False):
    rows, searcher = [], Searcher(spec)
    for number in range(trials):
        searcher = rebuilt(spec, rows) if restarting else searcher
        drawn = searcher.draw([])
        rows.append(row(searcher, number, drawn, "succeeded", (float(drawn["x"]) - 2) ** 2))
        searcher.learn(rows[-1])
    return [each.parameters for each in rows]


@pytest.mark.parametrize("sampler", ["random", "tpe", "cmaes", "sobol"])
def test_a_seed_gives_the_same_trials_however_often_the_tuner_restarts(sampler):
    drawn = search(spec_of(sampler), 14)
    assert search(spec_of(sampler), 14, restarting=True) == drawn
    assert search(spec_of(sampler, seed=8), 3) != drawn[:3]
    assert len({each["x"] for each in drawn}) == 14
    for each in drawn:
        assert -5 <= float(each["x"]) <= 5
        assert 1e-5 <= float(each["rate"]) <= 1
        assert each["tenths"] in ("0.1", "0.2", "0.3", "0.4", "0.5", "0.6", "0.7")
        assert int(each["width"]) in range(8, 100, 8)
        assert int(each["seed"]) in range(2**53 - 2, 2**53 + 1)
        assert (each["fixed"], each["kind"] in ("a", "1", "null")) == ("2.0", True)


def distance_of_last(drawn, count):
    return statistics.median(abs(float(each["x"]) - 2) for each in drawn[-count:])


@pytest.mark.parametrize("sampler", ["tpe", "cmaes"])
def test_it_learns_from_the_rows(sampler):
    plane = {"x": SPACE["x"], "y": SPACE["x"]}
    assert distance_of_last(search(spec_of(sampler, plane), 70), 20) < 1.5  # chance gives 2.5


def test_a_grid_has_each_point_once_across_restarts():
    space = {"x": {"type": "float", "min": 0.1, "max": 0.3, "step": 0.1}, "kind": SPACE["kind"]}
    drawn = search(spec_of("grid", space), 9, restarting=True)
    assert {tuple(each.values()) for each in drawn} == {
        (x, k) for x in ("0.1", "0.2", "0.3") for k in ("a", "1", "null")
    }


@pytest.mark.parametrize("sampler", ["random", "tpe", "cmaes", "sobol"])
def test_trials_that_run_at_once_differ_even_in_a_small_space(sampler):
    searcher, under_way = Searcher(spec_of(sampler, {"x": {"type": "int", "min": 1, "max": 6}})), []
    for _ in range(6):
        under_way.append(searcher.draw(under_way))
    assert sorted(each["x"] for each in under_way) == list("123456")


def test_a_draw_ends_even_if_every_float_of_its_range_is_under_way():
    under_way = [{"x": "1.0"}, {"x": "1.0000000000000002"}]
    searcher = Searcher(spec_of("random", {"x": {"type": "float", "min": 1, "max": 1.0000000000000002}}))
    assert searcher.draw(under_way) in under_way


@pytest.mark.parametrize("pruner", [{"name": "median", "startupTrials": 2}, {"name": "hyperband", "maxSteps": 9}])
def test_a_pruner_stops_worse_trials_and_judges_alike_after_a_restart(pruner):
    spec = spec_of("random", pruner=pruner)

    def verdicts(restarting):
        rows, steps, searcher = [], [], Searcher(spec)
        for number, level in enumerate([*range(1, 13), 0]):
            searcher = rebuilt(spec, rows) if restarting else searcher
            drawn, curves = searcher.draw([]), {"score": [list(range(1, 10)), [level] * 9]}
            steps.append(searcher.step_to_prune_at(number, curves))
            rows.append(row(searcher, number, drawn, "pruned" if steps[-1] else "succeeded", level, curves))
            searcher.learn(rows[-1])
        return steps

    steps = verdicts(restarting=False)
    assert (steps[0], steps[-1]) == (None, None)
    assert len(list(filter(None, steps))) >= 8
    assert verdicts(restarting=True) == steps


@pytest.mark.training
def test_a_gaussian_process_finds_the_minimum_in_few_trials(pytestconfig):
    program = (
        f"import sys; sys.path.append({sysconfig.get_path('purelib')!r})\n"
        "from tests.tuning.test_sampling import *\n"
        "spec = spec_of('gp', {name: SPACE[name] for name in ('x', 'tenths', 'fixed', 'kind')})\n"
        "drawn = search(spec, 14)\n"
        "assert search(spec, 6, restarting=True) == drawn[:6]\n"
        "print(distance_of_last(drawn, 5))"
    )
    options = {
        "capture_output": True,
        "text": True,
        "cwd": pytestconfig.rootpath,
        "env": os.environ | {"OMP_NUM_THREADS": "1"},
    }
    done = subprocess.run([environment("gp") / "bin/python", "-c", program], timeout=5 * PATIENCE, **options)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout) < 1  # chance gives 2.5

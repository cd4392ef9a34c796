import json

import pytest

from tests.tuning.lab import study
from tests.tuning.ways_in.conftest import read, said

TRIAL = """\
import argparse, json
import nni
from nni.utils import merge_parameter

given = nni.get_next_parameter()
options = merge_parameter(argparse.Namespace(rate=0.5, layer=None, other=1), given)
print("seen", json.dumps([vars(options), nni.get_sequence_id(), nni.get_trial_id(), nni.get_current_parameter("rate")]))
for step in (5, 4):
    nni.report_intermediate_result(step)
nni.report_final_result({"default": options.rate, "size": 7, "note": "text"})
"""


def space(kind, *values):
    return {"_type": kind, "_value": list(values)}


def translated(entry):
    return read(json.dumps({"x": entry}, indent=1))


@pytest.mark.parametrize(
    ("entry", "parameter"),
    [
        (space("choice", 1, "a", [2, 3], None), {"type": "choice", "values": [1, "a", [2, 3], None]}),
        (space("randint", 1, 5), {"type": "int", "min": 1, "max": 4}),
        (space("randint", 1, 2), {"type": "choice", "values": [1]}),
        (space("uniform", 0, 1), {"type": "float", "min": 0, "max": 1}),
        (space("loguniform", 1e-4, 1), {"type": "float", "min": 1e-4, "max": 1, "log": True}),
        (space("quniform", 0.1, 0.7, 0.1), {"type": "float", "min": 0.1, "max": 0.7, "step": 0.1}),
        (space("quniform", 2, 10, 5), {"type": "choice", "values": [2, 5, 10]}),
        (space("quniform", 4, 11, 5), {"type": "float", "min": 5, "max": 10, "step": 5}),
        (space("qloguniform", 1, 1000, 1), {"type": "float", "min": 1, "max": 1000, "step": 1, "log": True}),
    ],
)
def test_each_type_keeps_the_values_that_it_has_in_nni(entry, parameter):
    result = translated(entry)
    assert (result.document["parameters"], result.problems) == ({"x": parameter}, [])


def test_a_normal_distribution_becomes_a_range_and_says_so():
    result = translated(space("qnormal", 10, 1, 0.5))
    assert result.document["parameters"]["x"] == {"type": "float", "min": 7, "max": 13, "step": 0.5}
    assert "searched evenly from 7 to 13" in said(result, "warning")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (space("uniform", 1, 0), "reversed"),
        (space("randint", 3, 3), "empty"),
        (space("loguniform", 0, 1), "log scale"),
        (space("quniform", 0, 1), "takes 3 numbers"),
        (space("quniform", 0, 1, 0), "The q of"),
        (space("choice"), "no values"),
        (space("choice", {"_name": "a"}, {"y": space("choice", 1)}), "needs a _name"),
        (space("unifrom", 0, 1), "Did you mean 'uniform'?"),
        (space("lognormal", 0, 1e6), "beyond"),
    ],
)
def test_a_faulty_space_is_refused_at_its_line(entry, cause):
    [problem] = translated(entry).problems
    assert cause in str(problem)
    assert problem.line in (2, 3, 4)


@pytest.mark.parametrize("is_installed", [False, True])
def test_trial_code_runs_unchanged_with_nested_choices(lab, is_installed):
    layer = space("choice", {"_name": "none"}, {"_name": "conv", "size": space("choice", "{{3}} $(x)")})
    trial = {"nni": True, "command": ["python", "trial.py"], "files": {"trial.py": TRIAL}}
    if is_installed:
        trial["files"] |= {"site/nni/__init__.py": "raise SystemExit(3)", "site/nni/extra.py": "", "site/mine.py": ""}
        trial["files"]["trial.py"] = f"import mine, nni.extra\n{TRIAL}"
        trial["env"] = {"PYTHONPATH": "site"}
    settings = {"sampler": {"name": "grid"}, "metrics": {"additional": ["size"]}}
    search = lab.search(study(parameters={"rate": space("choice", 2), "layer": layer}, trial=trial, **settings))

    seen = {}
    for trial in search.trials():
        assert trial["metrics"] == {"score": 2, "size": 7}, trial["cause"]
        options, *identity = json.loads(lab.log(trial["run_id"]).partition("seen ")[2].splitlines()[0])
        assert identity == [trial["number"], f"{search.id}-{trial['number']}", 2]
        assert (repr(options["rate"]), options["other"]) == ("2.0", 1)
        seen[trial["parameters"]["layer"]] = options["layer"]
    assert seen == {"none": {"_name": "none"}, "conv": {"_name": "conv", "size": "{{3}} $(x)"}}
    assert [each["values"] for each in search.get("/curves")["curves"]] == [[5, 4], [5, 4]]

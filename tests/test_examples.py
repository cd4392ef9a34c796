import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


def test_every_example_is_valid(cli):
    result = cli("lint", *EXAMPLES.glob("*.yaml"))
    assert (result.returncode, result.stdout.count("warning")) == (0, 0)


@pytest.mark.parametrize("isolation", ["auto", "rewrite"])
def test_the_model_is_trained_with_the_best_rate_and_learns_the_spirals(cli, isolation):
    result = cli("run", EXAMPLES / "train-and-evaluate.yaml", "--json", env={"CUBEYARD_LOCAL_ISOLATION": isolation})
    assert result.returncode == 0, result.stderr
    status = json.loads(result.stdout)["status"]
    trials = {
        node["displayName"]: json.loads(node["outputs"]["parameters"][0]["value"])
        for node in status["nodes"].values()
        if node.get("templateName") == "train" and node["type"] == "Pod"
    }
    assert len({trial["accuracy"] for trial in trials.values()}) == 3
    assert trials["train"]["accuracy"] == max(trial["accuracy"] for trial in trials.values())
    assert float(status["outputs"]["parameters"][0]["value"]) > 0.9


def test_a_model_that_has_not_learned_fails_its_evaluation(cli):
    result = cli("run", EXAMPLES / "train-and-evaluate.yaml", "-p", "epochs=1")
    assert result.returncode == 1
    assert "Train for more epochs" in result.stderr


def test_the_python_example_finds_its_line(cli):
    result = cli("run", EXAMPLES / "tune.py", "--json")
    assert "Accepted" in result.stderr, result.stderr
    best = json.loads(json.loads(result.stdout)["status"]["outputs"]["parameters"][0]["value"])
    assert (best["slope"], best["offset"]) == pytest.approx((3, 1), abs=0.1)

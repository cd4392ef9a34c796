import json
import math
import runpy
from typing import NamedTuple

import pytest

from cubeyard import dsl
from cubeyard.client import InvalidInputError
from tests.client.conftest import boxes, ended
from tests.sdk.documented import DOCS, python_blocks

ODD = {"text": 'a "{{b}}" $(HOME) $$ 训练\n', "big": 2**70, "list": [True, None, 0.1]}


class Parts(NamedTuple):
    value: dict
    number: float
    word: str


@dsl.task
def split(value: dict, flag: bool, most: int | None, word: str, model: dsl.OutputPath) -> Parts:
    model.mkdir()
    (model / "facts").write_text(repr((flag, most)))
    return Parts(value, float("nan"), word)


@dsl.task
def gather(models: list[dsl.InputPath]) -> int:
    return len(models)


@dsl.pipeline
def parts(value: dict, flag: bool = False, most: int | None = None, word: str = "007"):
    task = split(value, flag, most, word)
    return {"value": task.outputs["value"], "word": task.outputs["word"], "kept": task.outputs["model"]}


@dsl.pipeline
def looping() -> int:
    with dsl.ParallelFor(["a", "b"], parallelism=1) as word:
        task = split({}, True, 1, word)
    return gather(dsl.Collected(task.outputs["model"])).output


def test_values_keep_their_types_whether_a_pipeline_is_stored_or_not(client, name, tmp_path):
    given = {"value": ODD, "flag": True, "most": None}
    for number, pipeline in enumerate((parts, client.pipelines.upload(parts, name))):
        run = ended(client, pipeline, given)
        assert run.outputs == {"value": ODD, "word": "007"}
        assert math.isnan(run.task("split").outputs["number"])
        assert (run.artifact("kept").download(tmp_path / str(number)) / "facts").read_text() == "(True, None)"
    with pytest.raises(InvalidInputError, match="several outputs"):
        _ = run.output
    with pytest.raises(dsl.PipelineError, match="flag"):
        client.run(parts, {"value": {}, "flag": "yes"})


def test_a_loops_items_are_read_one_by_one_and_drawn_as_one(client):
    run = ended(client, looping)
    assert (run.output, [task.outputs["word"] for task in run.tasks("split")]) == (2, ["a", "b"])
    assert len([each for each in run.artifacts() if each.name == "model"]) == 2
    assert {("split", "2 succeeded"), ("gather", "Succeeded")} <= set(boxes(run._repr_html_()))


def test_the_name_of_a_loop_of_one_task_stands_only_for_its_items(client):
    @dsl.pipeline
    def one_at_a_time():
        with dsl.ParallelFor(["a", "b"], parallelism=1) as word:
            split({}, True, 1, word)

    run = ended(client, one_at_a_time)
    assert [task.outputs["word"] for task in run.tasks("split")] == ["a", "b"]
    assert boxes(run._repr_html_()) == [("split", "2 succeeded")]


def test_a_python_file_runs_its_pipeline(client, tmp_path):
    (file := tmp_path / "double.py").write_text(
        "from cubeyard import dsl\n"
        "@dsl.task\ndef double(n: int) -> int:\n    return 2 * n\n"
        "@dsl.pipeline\ndef doubling(n: int) -> int:\n    return double(n).output\n"
    )
    assert ended(client, file, {"n": 21}).output == 42


def test_the_manuals_examples_work_in_their_order(shared_server, api, project, tmp_path, monkeypatch):
    name = project.split("/")[2]
    shared_server.cli("cluster", "grant", "local", name, env=shared_server.client_env, check=True)
    for variable, value in (shared_server.client_env | {"CUBEYARD_PROJECT": name}).items():
        monkeypatch.setenv(variable, value)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prices.csv").write_text("2\n4\n")
    (script := tmp_path / "manual.py").write_text("\n".join(python_blocks(DOCS / "client.md")))
    left = runpy.run_path(str(script))
    assert json.loads((tmp_path / "results/model").read_text()) == {"mean": pytest.approx(3, abs=0.1)}
    assert (left["backfill"].counts["succeeded"], left["schedule"].state) == (2, "paused")
    assert (len(left["study"].trials()), left["best"].value) == (8, left["best"].parameters["x"])

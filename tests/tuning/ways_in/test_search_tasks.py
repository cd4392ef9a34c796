import json
from pathlib import Path
from typing import NamedTuple

import pytest

from cubeyard import dsl
from cubeyard.tuning.forms import read_step
from tests.api.conftest import finished
from tests.harness import eventually
from tests.pipelines.conftest import ok
from tests.tuning.lab import study as document

AWKWARD = 'it\'s {{workflow.name}} $(HOME) $$ "二"\\'


class Scores(NamedTuple):
    accuracy: float
    note: str


@dsl.task
def score(depth: int, word: str, shift: float, rate: float = 0.5) -> Scores:
    return Scores(shift - abs(depth - 2) + len(word), word)


@dsl.task
def describe(depth: int, word: str, value: float) -> str:
    return repr([depth, word, value])


@dsl.task
def hundred() -> float:
    return 100.0


def search_task(**arguments):
    texts = {name: {"kind": "text", "text": text} for name, text in arguments.items()}
    return {"id": "find", "name": "find", "template": builtin("search"), "arguments": texts}


def builtin(name):
    return {"scope": "builtin", "name": name, "version": 1}


def studies(studio, run):
    return ok(studio.api.get(f"{studio.path}/studies", params={"run": run.rpartition("/")[2]}))["items"]


def test_the_best_parameters_feed_the_next_task_with_their_types(run, client):
    @dsl.pipeline
    def tuned(parallelism: int = 2) -> str:
        space = {"depth": dsl.Range(2, 3), "word": ["a", AWKWARD]}
        options = {"metric": "accuracy", "direction": "maximize", "sampler": "grid", "parallelism": parallelism}
        found = dsl.search(score, space, arguments={"shift": hundred().output}, **options)
        return describe(found.output["depth"], found.output["word"], found.outputs["value"]).output

    ended = run(tuned)
    assert ended.output == repr([2, AWKWARD, 100.0 + len(AWKWARD)])
    [study] = client.studies.list(run=ended)
    assert (study.state, study.counts["succeeded"], study.spec["parallelism"]) == ("succeeded", 4, 2)


@pytest.mark.parametrize(
    ("space", "options", "cause"),
    [
        ({"dept": [1]}, {}, "Did you mean 'depth'?"),
        ({"depth": dsl.Range(3, 1)}, {}, "reversed"),
        ({"depth": dsl.Range(0.5, 3)}, {}, "is an int"),
        ({"depth": ["a"]}, {}, "must be"),
        ({"depth": (1, 3)}, {}, "dsl.Range"),
        ({"depth": [1]}, {"trials": None}, "Give trials= or timeout="),
        ({"depth": [1]}, {"metric": "note"}, "must be a number"),
        ({"depth": [1]}, {"metric": "output"}, "no one number"),
        ({"depth": [1]}, {"arguments": {}}, "needs a value for 'word'"),
    ],
)
def test_a_mistake_in_a_search_is_told_when_it_is_compiled(space, options, cause):
    options = {"arguments": {"word": "a", "shift": 0}, "metric": "accuracy", "trials": 2, **options}

    @dsl.pipeline
    def tuned():
        dsl.search(score, space, **options)

    with pytest.raises(dsl.PipelineError) as raised:
        dsl.compile(tuned)
    assert cause in str(raised.value)
    assert {Path(each.file).name for each in raised.value.problems} == {Path(__file__).name}


def test_the_editors_search_hands_on_json_and_flags(studio):
    code = "import json, os\nprint('loss=%s' % json.loads(os.environ['CUBEYARD_TRIAL_PARAMETERS'])['n'])"
    space = json.dumps({"n": {"type": "int", "min": 1, "max": 2}, "w": {"type": "choice", "values": [AWKWARD]}})
    script = {
        "kind": "text",
        "text": "import os, sys\nopen(os.environ['CUBEYARD_VALUE'], 'w').write(repr(sys.argv[1:]))",
    }
    arguments = {"script": script, "arguments": {"kind": "output", "task": "find", "output": "flags"}}
    use = {"id": "use", "name": "use", "template": builtin("python"), "arguments": arguments}
    run = studio.run(studio.create({"tasks": [search_task(space=space, code=code, sampler="grid"), use]}))
    outputs = studio.values(run, studio.nodes(run)["find"])
    assert (json.loads(outputs["best"]), outputs["value"]) == ({"n": 1, "w": AWKWARD}, "1.0")
    assert studio.value(run, "use") == repr(["--n", "1", "--w", AWKWARD])


def test_fixed_arguments_join_the_variables_that_a_command_has():
    spec = read_step({"cubeyard-study": json.dumps(document()), "argument-DATA": "/data"}, "search").required()
    assert spec["trial"]["env"] == document()["trial"]["env"] | {"DATA": "/data"}


def test_the_editor_blames_the_field_that_is_wrong(studio):
    def problems(**arguments):
        found = studio.check({"tasks": [search_task(**arguments)]})["problems"]
        return [(each["field"], each["message"]) for each in found if each["severity"] == "error"]

    assert problems(pipeline="train") == []
    assert problems() == [("arguments.code", "A search needs one thing to run.")]
    [(field, message)] = problems(pipeline="train", space="x: {type: int, min: 2, max: 1}")
    assert (field, "reversed" in message) == ("arguments.space", True)
    assert [field for field, _ in problems(command='["{{parameters.y}}"]')] == ["arguments.command"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"pipeline": "absent"}, "no pipeline 'absent'"), ({"command": '["true"]', "trials": "1"}, "never appeared")],
)
def test_a_search_without_a_result_fails_its_task_with_the_cause(studio, arguments, cause):
    run = studio.run(studio.create({"tasks": [search_task(**arguments)]}), phase="Failed")
    assert cause in ok(studio.api.get(run))["cause"]


def test_a_search_cannot_be_approved_and_stops_with_its_run(studio):
    run = studio.start(studio.create({"tasks": [search_task(command='["sleep", "600"]')]}))
    eventually(lambda: [each for each in studies(studio, run) if each["counts"]["running"]], "a trial")
    assert studio.nodes(run)["find"]["reason"] == "Searching"
    assert studio.api.post(f"{run}/resume", json={}).status_code == 409
    ok(studio.api.post(f"{run}/stop"))
    assert finished(studio.api, run)["phase"] == "Failed"
    [study] = eventually(lambda: [each for each in studies(studio, run) if each["finished_at"]], "the study's end")
    assert (study["state"], study["counts"]["stopped"]) == ("stopped", study["counts"]["total"])


def test_the_example_runs_without_a_server(cli):
    example = Path(__file__).parents[3] / "examples" / "tuning" / "search_then_train.py"
    result = cli("run", example, "-p", "trials=2")
    assert result.returncode == 0, result.stderr
    [study] = json.loads(cli("study", "list", "--json").stdout)
    assert (study["state"], study["counts"]["succeeded"]) == ("succeeded", 2)

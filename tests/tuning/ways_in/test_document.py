import copy
import json
import random
from pathlib import Path

import pytest

from cubeyard.tuning.reading import read_study, read_study_file
from cubeyard.tuning.values import drawn_text, grid_texts, typed_value
from cubeyard.workflow.document import Document
from cubeyard.workflow.reading import read_file
from tests.tuning.lab import study, workflow
from tests.tuning.ways_in.conftest import read, said

EXAMPLES = Path(__file__).parents[3] / "examples" / "tuning"
FAULTY = """\
kind: Study
name: faulty
parameters:
  reversed: {type: float, min: 2, max: 1}
  empty: {type: int, min: 3, max: 3}
  through_zero: {type: float, min: 0, max: 1, log: true, step: 0.5}
  twice:
    type: choice
    values:
      - 1
      - "1"
  smooth: {type: float, min: 0, max: 1}
objectives:
  - {metric: loss, direction: minimise}
sampler: {name: grid}
paralelism: 2
trial:
  command: [train, "{{trial.parameters}}", "{{parameters.smoth}}"]
"""


def checked(**fields):
    return read_study(Document(study(**fields)))


def test_all_problems_are_told_at_once_each_with_its_line_and_fix():
    result = read(FAULTY)
    assert result.spec is None
    assert [(each.file, each.line) for each in result.problems] == [
        ("study.yaml", line) for line in (4, 5, 6, 11, 12, 14, 16, 18)
    ]
    wanted = ["reversed", "empty", "log scale", "twice", "continuous", "'minimize'?", "'parallelism'?", "smooth'?"]
    assert [word in str(problem) for word, problem in zip(wanted, result.problems, strict=True)] == [True] * 8
    assert all(each.fix for each in result.problems)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"parameters": {}}, "no parameters"),
        ({"parameters": {"x": {"type": "choice", "values": []}}}, "no values"),
        ({"parameters": {"x": {"type": "int", "min": 0.5, "max": 3}}}, "is an int"),
        ({"parameters": {"x": {"type": "int", "min": 0, "max": 2**60}}}, "beyond"),
        ({"parameters": {"x": {"type": "float", "min": 0, "max": 1, "step": 2}}}, "wider than its range"),
        ({"parameters": {"x": {"type": "float", "min": 0}}}, "has no max"),
        ({"objectives": []}, "no objective"),
        ({"sampler": "tpe"}, "Write it as {name: tpe}."),
        ({"budget": {}}, "never end"),
        ({"parallelism": 0}, "from 1 to 256"),
        ({"metrics": {"source": "file"}}, "no path"),
        ({"metrics": {"filters": ["(a"]}}, "not a regular expression"),
        ({"metrics": {"filters": ["loss=(.*)"]}}, "two groups"),
        ({"pruner": {"name": "median", "minSteps": 1}}, "has no minSteps"),
        ({"trial": {"command": ["a"], "pipeline": "b"}}, "both a command and a pipeline"),
        ({"trial": {"command": ["a"], "files": {"../b": ""}}}, "inside the working directory"),
        ({"trial": {"pipeline": "b", "arguments": {"x": 1}}}, "both searched and fixed"),
        ({"trial": {"workflow": workflow(), "arguments": {"y": 1}}}, "has no parameter 'y'"),
        ({"trial": {"workflow": workflow("echo {{inputs.parameters.z}}")}}, "inputs.parameters.z"),
    ],
)
def test_a_study_that_cannot_work_is_refused_with_the_cause(fields, cause):
    assert cause in said(checked(**fields))


def test_a_parameter_that_the_command_ignores_is_warned_of():
    result = checked(trial={"command": ["train", "{{x}}"]})
    assert result.spec
    assert "{{parameters.x}}" in said(result, "warning")


def test_code_for_nni_is_warned_of_once_if_the_trial_does_not_say_so():
    result = checked(trial={"command": ["python", "t.py"], "files": {"t.py": "import nni; nni.get_next_parameter()"}})
    assert [each.fix for each in result.problems] == ["Add nni: true."]


def test_a_study_without_its_kind_is_told_just_that():
    result = read(json.dumps({name: each for name, each in study().items() if name != "kind"}))
    assert (result.spec, len(result.problems), "kind" in said(result)) == (None, 1, True)


def test_texts_keep_their_spelling_and_numbers_their_type():
    spec = read(
        "kind: Study\nname: n\nbudget: {trials: 1}\nobjectives: [{metric: m, direction: maximize}]\n"
        'parameters: {x: {type: choice, values: [3.10, 007, no, "1e3", 10:30, 1e-3, 1.0, 3544790567247868102, true]}}\n'
        'trial: {command: [python, 3.10, 1e3, 5, true, "{{parameters.x}}"]}'
    ).required()
    values = ["3.10", "007", "no", "1e3", "10:30", 0.001, 1.0, 3544790567247868102, True]
    assert json.dumps(spec["parameters"]["x"]["values"]) == json.dumps(values)
    assert spec["trial"]["command"][:5] == ["python", "3.10", "1e3", "5", "true"]
    assert read(json.dumps(spec)).spec == spec


def test_a_drawn_number_lands_on_a_step():
    tenths = {"type": "float", "min": 0.1, "max": 0.55, "step": 0.1}
    assert grid_texts(tenths) == ["0.1", "0.2", "0.3", "0.4", "0.5"]
    assert [drawn_text(tenths, each) for each in (0.1 + 0.2, 0.55, 0.0)] == ["0.3", "0.5", "0.1"]
    assert typed_value({"type": "choice", "values": [1, "2", None]}, "null") is None


def test_named_files_are_read_only_from_the_studys_own_folder_on_disk(tmp_path):
    (tmp_path / "train.py").write_text("print('训练')")
    text = json.dumps(study(trial={"command": ["a", "{{parameters.x}}"], "files": ["train.py"]}))
    assert read(text, tmp_path).required()["trial"]["files"] == {"train.py": "print('训练')"}
    assert "did not come with it" in said(read(text))
    assert "cannot be read" in said(read(text.replace("train.py", "absent.py"), tmp_path))


@pytest.mark.parametrize("name", ["study.yaml", "katib.yaml", "nni/search_space.json"])
def test_no_mangled_document_gives_anything_but_problems(name):
    original, chance = read_file(EXAMPLES / name)[0].body, random.Random(1)
    odd = [None, "", "x", -1, 0, 1.5, 10**400, True, [], [None], [[]], {}, {"a": None}, "{{"]

    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from places(value[key])

    for _ in range(200):
        body = copy.deepcopy(original)
        for holder, key in chance.sample(list(places(body)), 2):
            holder[key] = copy.deepcopy(chance.choice(odd))
        result = read_study(Document(body), folder=EXAMPLES)
        assert result.spec or result.problems or result.format == "nni"
        assert result.spec is None or read_study(Document(result.spec)).spec == result.spec


def test_lint_checks_studies_and_experiments(cli, tmp_path):
    examples = [*EXAMPLES.rglob("*.yaml"), *EXAMPLES.rglob("*.json"), EXAMPLES / "search_then_train.py"]
    (tmp_path / "faulty.yaml").write_text(FAULTY)
    result = cli("lint", "--json", *examples, tmp_path / "faulty.yaml")
    assert result.returncode == 2
    assert [Path(each["file"]).name for each in json.loads(result.stdout)] == ["faulty.yaml"] * 8
    assert "descend.py" in read_study_file(EXAMPLES / "study.yaml").required()["trial"]["files"]


def test_the_import_route_translates_and_stores_nothing(idle_lab):
    def imported(text):
        return idle_lab.do("POST", "/projects/default/studies/import", json={"text": text})

    katib = imported((EXAMPLES / "katib.yaml").read_text())
    assert (katib["format"], katib["problems"], katib["document"]["sampler"]) == ("katib", [], {"name": "grid"})
    assert imported((EXAMPLES / "nni/search_space.json").read_text())["document"]["trial"]["nni"]
    assert imported("a: [")["problems"][0]["line"]
    assert idle_lab.do("GET", "/projects/default/studies")["items"] == []

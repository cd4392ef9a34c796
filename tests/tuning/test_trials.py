"""What a trial is given, and where its metrics come from."""

import json
import sys

import pytest

from tests.tuning.lab import PROJECT, grid, study, workflow

AWKWARD = ["{{workflow.name}} {{=1}}", "$(HOME) $$ `id` $X", "a\"b'c\\\n\t d {", "学习率 😀", "", "007"]


def test_values_and_files_arrive_byte_for_byte(lab):
    program = (
        "import json, os, sys  # {{inputs.parameters.x}} $$ $(HOME)\n"
        "typed = json.loads(os.environ['CUBEYARD_TRIAL_PARAMETERS'])\n"
        "print(json.dumps([sys.argv[1:], os.environ['X'], typed, open(__file__).read()]))\n"
        "print('score=1')\n"
    )
    command = ["python", "my code/it's.py", "{{parameters.x}}", "{ {{parameters.名 字}}$${{parameters.x}}"]
    trial = {"command": command, "env": {"X": "{{parameters.x}}"}, "files": {"my code/it's.py": program}}
    parameters = {"x": {"type": "choice", "values": AWKWARD}, "名 字": {"type": "choice", "values": ["{$"]}}
    trials = lab.search(grid([], trial=trial, parameters=parameters, parallelism=3)).trials()

    assert sorted(each["parameters"]["x"] for each in trials) == sorted(AWKWARD)
    for each in trials:
        x, seen = each["parameters"]["x"], json.loads(lab.log(each["run_id"]).splitlines()[0])
        assert seen == [[x, "{ {$$$" + x], x, {"x": x, "名 字": "{$"}, program]


def test_the_sdk_helper_gives_curves_and_final_values(lab):
    program = (
        "from cubeyard import dsl\n"
        "for step in (0, 10): dsl.log_metric('score', 5 - step / 10, step=step); print('score=99')\n"
        "dsl.log_metric('size', 12)"
    )
    trial = {"command": [sys.executable, "-c", program]}
    search = lab.search(grid([1], trial=trial, metrics={"additional": ["size"]}))
    assert search.column("metrics") == [{"score": 4, "size": 12}]
    assert [(each["steps"], each["values"]) for each in search.get("/curves")["curves"]] == [([0, 10], [5, 4])]


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("0.25", {}),
        ('{\n"score": 0.25\n}', {}),
        ('[{"score": 1}, {"score": 0.25}]', {}),
        ("score=1\nscore=0.25", {}),
        ('{"score": 1}\n{"score": "0.25"}', {"format": "json"}),
        ("score: 0.25", {"filters": [r"(\w+): (\S+)"]}),
    ],
)
def test_metrics_come_from_a_file(lab, content, settings):
    metrics = {"source": "file", "path": "/tmp/result.txt", **settings}
    search = lab.search(grid([content], 'echo score=9; printf %s "$X" > /tmp/result.txt', metrics=metrics))
    assert search.column("values") == [[0.25]]


def test_a_file_may_lie_in_the_working_directory_and_one_that_is_missing_is_named(lab):
    metrics = {"source": "file", "path": "result.txt"}
    search = lab.search(grid([1, 2], '[ "$X" = 2 ] || echo 7 > result.txt', metrics=metrics))
    written, missing = search.trials(sort="parameters.x")
    assert written["values"] == [7]
    assert "The file result.txt was not written." in missing["cause"]


def test_a_file_that_cannot_be_read_fails_the_trial_and_is_quoted(lab):
    metrics = {"source": "file", "path": "/tmp/result", "format": "json"}
    search = lab.search(grid(['{"score": 1}\n{"score": 2,}', "score is 2"], 'echo "$X" > /tmp/result', metrics=metrics))
    prose, broken = (trial["cause"] for trial in search.trials(sort="parameters.x"))
    assert "No metric can be read from 'score is 2'." in prose
    assert """is not JSON: '{"score": 2,}'.""" in broken


def test_a_workflow_with_a_fixed_name_gives_its_metric_as_an_output(lab):
    outputs = {"parameters": [{"name": "error", "valueFrom": {"path": "/tmp/error"}}]}
    trial = {"workflow": workflow('echo "$1" > /tmp/error', outputs=outputs)}
    search = lab.search(grid([1, 2], trial=trial, metrics={"source": "output", "output": "error"}, parallelism=2))
    assert sorted(search.column("values")) == [[1], [2]]
    assert len({run.name for run in lab.runs()}) == 2


def test_the_entrypoints_output_goes_before_a_later_tasks_of_that_name(lab):
    outputs = {"parameters": [{"name": "error", "valueFrom": {"path": "/tmp/error"}}]}
    document = workflow("echo {{inputs.parameters.n}} > /tmp/error", outputs=outputs)
    document["spec"]["templates"][0]["inputs"] = {"parameters": [{"name": "n"}]}
    steps = [
        [{"name": name, "template": "main", "arguments": {"parameters": [{"name": "n", "value": value}]}}]
        for name, value in (("validate", "1"), ("test", "2"))
    ]
    chosen = {"name": "error", "valueFrom": {"parameter": "{{steps.validate.outputs.parameters.error}}"}}
    document["spec"]["templates"].append({"name": "both", "steps": steps, "outputs": {"parameters": [chosen]}})
    document["spec"]["entrypoint"] = "both"
    search = lab.search(grid([1], trial={"workflow": document}, metrics={"source": "output", "output": "error"}))
    assert search.column("values") == [[1]]


@pytest.mark.parametrize("metrics", [{}, {"source": "file", "path": "/tmp/result"}])
def test_what_a_failed_attempt_reported_does_not_count(lab, metrics):
    script = '[ {{retries}} = 1 ] || { echo score=0 | tee /tmp/result; exit 1; }; [ "$1" = 1 ] || exit 0; '
    retried = workflow(script + "echo score=5 | tee /tmp/result", retryStrategy={"limit": 1})
    search = lab.search(grid([1, 2], trial={"workflow": retried}, metrics=metrics, parallelism=2))
    found = [(trial["reason"], trial["values"]) for trial in search.trials(sort="parameters.x")]
    assert found == [(None, [5]), ("no_metric", [None])]


def test_a_stored_pipeline_keeps_the_version_that_the_study_began_with(lab):
    pipeline = lab.upload("train", workflow())
    search = lab.start(grid([1, 2], trial={"pipeline": "train"}))
    later = json.dumps(workflow("echo score=9"))
    assert lab.do("POST", f"{PROJECT}/pipelines/{pipeline}/versions/upload", content=later)
    assert sorted(search.conduct().column("values")) == [[1], [2]]
    assert {run.labels["cubeyard/pipeline-version"] for run in lab.runs()} == {"1"}


def test_a_trial_that_is_behind_is_stopped_while_it_runs(lab):
    script = 'echo score=$N; echo score=$N; [ "$N" -lt 2 ] || sleep 600'
    search = lab.search(study(script, pruner={"name": "median", "startupTrials": 2, "warmupSteps": 2}))
    *_, last = search.trials()
    assert search.column("state") == ["succeeded", "succeeded", "pruned"]
    assert last["cause"] == "At step 2, it was behind other trials by the median rule."
    events = lab.do("GET", f"/runs/{last['run_id']}/events")["items"]
    assert any(each["message"].startswith("The study search pruned the trial.") for each in events)


@pytest.mark.parametrize(
    ("document", "path", "words"),
    [
        (grid(["a; b"], "echo {{parameters.x}}"), ["trial", "command", 2], "a part of its script"),
        (grid(["ok", "$(HOME)"], trial={"workflow": workflow()}), ["parameters", "x", "values"], "would rewrite"),
        (study(trial={"pipeline": "absent"}), ["trial", "pipeline"], "has no pipeline 'absent'"),
        (study(sampler={"name": "gp"}), ["sampler", "name"], "needs PyTorch"),
        (study(parameters={"x": {"type": "int", "min": 3, "max": 1}}), ["parameters", "x"], ""),
    ],
)
def test_what_cannot_work_is_refused_before_any_run(idle_lab, monkeypatch, document, path, words):
    monkeypatch.setitem(sys.modules, "torch", None)
    [problem] = idle_lab.problems(document)
    assert (problem["path"][: len(path)], words in problem["message"]) == (path, True)
    assert idle_lab.do("GET", f"{PROJECT}/studies")["items"] == []


@pytest.mark.parametrize(
    ("words", "is_script"),
    [
        ("bash -Eeuxc", True),
        ("/bin/bash -o errexit -O extglob -c", True),
        ("env A=1 sh +x -c --", True),
        ("bash -ceo pipefail", True),
        ("bash -c $1 bash", False),
        ("sh train.sh -c", False),
    ],
)
def test_a_shells_script_is_found_whatever_its_options(idle_lab, words, is_script):
    document = grid(["a; b"], trial={"command": [*words.split(), "echo {{parameters.x}}"]})
    problems = idle_lab.do("POST", f"{PROJECT}/studies/check", json={"study": document})["problems"]
    assert ["a part of its script" in each["message"] for each in problems] == [True] * is_script


def test_a_check_names_the_line_of_a_parameter_that_the_pipeline_lacks(idle_lab):
    idle_lab.upload("train", workflow())
    document = study(trial={"pipeline": "train"}, parameters={"rate": {"type": "int", "min": 1, "max": 2}})
    text = json.dumps(document, indent=1)
    [problem] = idle_lab.do("POST", f"{PROJECT}/studies/check", json={"study": text, "file": "s.json"})["problems"]
    assert "has no parameter" in problem["message"]
    assert (problem["file"], text.splitlines()[problem["line"] - 1].strip()) == ("s.json", '"rate": {')


def test_a_check_warns_only_of_an_image_that_the_user_named(idle_lab):
    def warnings(**fields):
        document = study()
        document["trial"] |= fields
        return idle_lab.do("POST", f"{PROJECT}/studies/check", json={"study": document})["problems"]

    assert warnings() == []
    assert ["ignore `image`" in each["message"] for each in warnings(image="busybox")] == [True]

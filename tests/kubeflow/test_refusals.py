"""What is not supported, or is broken, is refused by name and line before anything runs."""

import copy
import random

import pytest
import yaml

from cubeyard.kubeflow import translate
from cubeyard.workflow.document import Document
from cubeyard.workflow.problems import InvalidDocumentError
from tests.kubeflow.specs import COMPONENT, CONTAINER, KUBERNETES, TASK, spec, translation

TEXT = f"{TASK}.inputs.parameters.text"
IMPORTER = "deploymentSpec.executors.exec-say"
OPTIONAL = {"parameterType": "STRING", "isOptional": True}


def refusals(text):
    with pytest.raises(InvalidDocumentError) as raised:
        translation(text)
    return raised.value.problems


@pytest.mark.parametrize(
    ("changes", "said", "on_its_line"),
    [
        ({f"{TASK}.cachingOption": {}}, "Did you mean 'cachingOptions'?", "cachingOption"),
        ({f"{CONTAINER}.lifecycle": {}}, "'lifecycle'", "lifecycle"),
        ({"schemaVersion": "2.0.0"}, "Compile the pipeline with kfp 2", "schemaVersion"),
        ({f"{COMPONENT}.taskConfigPassthroughs": [{}]}, "dsl.TaskConfig", "taskConfigPassthroughs"),
        ({f"{COMPONENT}.inputDefinitions.parameters.text.parameterType": "TASK_CONFIG"}, "'TASK_CONFIG'", "TASK_"),
        ({IMPORTER: {"resolver": {"a": 1}}}, "ML Metadata", "resolver"),
        ({IMPORTER: {"importer": {"artifactUri": {"constant": "oci://a"}}}}, "cannot read 'oci://a'", "artifactUri"),
        ({IMPORTER: {"importer": {"artifactUri": {}, "downloadToWorkspace": True}}}, "download_to_", "downloadTo"),
        ({"platforms.google_cloud": {}}, "'google_cloud'", "google_cloud"),
        ({"platforms.kubernetes.pipelineConfig.semaphoreKey": "a"}, "'semaphoreKey'", "semaphoreKey"),
        ({f"{KUBERNETES}.podResourceClaims": [{}]}, "a claim of devices", "podResourceClaims"),
        ({f"{KUBERNETES}-2.imagePullPolicy": "Never"}, "belong to no component", "exec-say-2"),
        ({f"{CONTAINER}.args": ["{{$.pipeline_google_cloud_location}}"]}, "google_cloud_location", "google_"),
        ({f"{CONTAINER}.args": ["{{$.workspace_path}}"]}, "workspace_path", "workspace_path"),
        ({f"{CONTAINER}.args": ["{{$.inputs.parameters['txt']}}"]}, "no input 'txt'", "txt"),
        ({f"{CONTAINER}.args": ['{"IfPresent": {"InputName": "x", "Then": []}}']}, "names no input", "IfPresent"),
        ({f"{CONTAINER}.resources.accelerator": {"type": "TESLA", "count": "1"}}, "nvidia.com/gpu", "TESLA"),
        ({f"{TASK}.triggerPolicy.condition": "size(x) > 1"}, "'size(x) > 1'", "condition"),
        ({f"{TEXT}.parameterExpressionSelector": "x + 1"}, "'x + 1'", "Selector"),
        ({f"{TASK}.retryPolicy.backoffDuration": "soon"}, "such as 30s", "soon"),
        ({f"{TASK}.componentRef.name": "comp-gone"}, "no component 'comp-gone'", "comp-gone"),
        ({f"{TASK}.dependentTasks": ["gone"]}, "no task 'gone'", "gone"),
        ({f"{TASK}.dependentTasks": ["say"]}, "say -> say", "say:"),
        ({f"{TASK}.inputs": {}}, "required input 'text'", "say:"),
        ({f"{TEXT}.componentInputParameter": "gone"}, "no parameter 'gone'", "gone"),
        ({TEXT: {"runtimeValue": {"constant": "{{$.inputs.parameters['text']}}"}}}, "made of itself", "text:"),
        (
            {COMPONENT: {"dag": {"tasks": {"again": {"componentRef": {"name": "comp-say"}}}}}},
            "calls itself",
            "comp-say",
        ),
        ({"root.inputDefinitions.artifacts.data": {}}, "dsl.importer", "data"),
        ({"root.inputDefinitions.parameters.año": OPTIONAL}, "'año'", "a\\xF1o"),
        ({"root.inputDefinitions.parameters.word.parameterType": "LIST"}, "must be a JSON list", "hello"),
        ({f"{COMPONENT}.outputDefinitions.artifacts.out.isArtifactList": True}, "list of artifacts", "out:"),
        (
            {
                TEXT: {"runtimeValue": {"constant": "c"}},
                f"{COMPONENT}.inputDefinitions.parameters.text.literals": ["a"],
            },
            "one of 'a', not 'c'",
            "text:",
        ),
        (
            {
                "root.inputDefinitions.parameters.word": OPTIONAL,
                CONTAINER: {"image": "a", "args": ['{"IfPresent": {"InputName": "text", "Then": ["a"]}}']},
            },
            "has no `command`",
            "args",
        ),
    ],
)
def test_a_refusal_names_its_cause_and_line(changes, said, on_its_line):
    text = spec(changes)
    [problem] = refusals(text)
    assert said in str(problem)
    assert problem.file == "p.yaml"
    assert on_its_line in text.splitlines()[problem.line - 1]


def test_all_unsupported_fields_are_listed_at_once():
    assert len(refusals(spec({f"{TASK}.one": 1, f"{CONTAINER}.two": 2, f"{KUBERNETES}.three": 3}))) == 3


def test_two_pipelines_in_one_file_are_refused():
    assert "A second pipeline" in refusals(f"{spec()}---\n{spec()}")[0].message


def test_components_that_multiply_end_at_a_limit():
    def calling(name):
        return {"dag": {"tasks": {each: {"componentRef": {"name": name}} for each in "ab"}}}

    levels = {f"components.c{level}": calling(f"c{level + 1}") for level in range(30)}
    text = spec(
        {**levels, "components.c30": {"executorLabel": "exec-say"}, "root": calling("c0"), f"{CONTAINER}.command": []}
    )
    assert all("more than 5,000 tasks" in problem.message for problem in refusals(text))


def test_values_that_multiply_end_at_a_limit():
    def constant(text):
        return {"runtimeValue": {"constant": text}}

    inputs = {f"v{n}": constant(f"{{{{$.inputs.parameters['v{n + 1}']}}}}" * 100) for n in range(10)}
    inputs |= {"text": constant("{{$.inputs.parameters['v0']}}"), "v10": constant("x" * 10_000)}
    assert "too large" in refusals(spec({f"{TASK}.inputs.parameters": inputs}))[0].message


def test_a_damaged_file_is_translated_or_refused_and_never_crashes():
    def places(value):
        for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from places(value[key])

    changes = {
        f"{TASK}.retryPolicy": {"maxRetryCount": 1, "backoffDuration": "1s", "backoffFactor": 2},
        f"{TASK}.triggerPolicy.condition": "inputs.parameter_values['text'] == 'a'",
        f"{CONTAINER}.resources": {"cpuLimit": 1, "accelerator": {"count": "1", "type": "a.b/c"}},
        f"{KUBERNETES}.pvcMount": [{"constant": "a", "mountPath": "/a"}],
        f"{KUBERNETES}.tolerations": [{"key": "a", "tolerationSeconds": "1"}],
    }
    whole, chance, refused = list(yaml.safe_load_all(spec(changes))), random.Random(1), 0
    for _ in range(500):
        bodies = copy.deepcopy(whole)
        holder, key = chance.choice([each for body in bodies for each in places(body)])
        holder[key] = chance.choice([None, "", "x", "{{$}}", 0, -1.5, 1e300, True, [], [None], {}, {"a": None}])
        try:
            assert translate(list(map(Document, bodies)))["spec"]["templates"]
        except InvalidDocumentError:
            refused += 1
    assert refused > 250


def test_code_that_waits_for_kubeflows_word_for_success_is_refused():
    def reading(code):
        status = {"parameterType": "TASK_FINAL_STATUS", "isOptional": True}
        return spec({f"{COMPONENT}.inputDefinitions.parameters.end": status, f"{CONTAINER}.command": ["python", code]})

    [problem] = refusals(reading("if end.state == 'COMPLETE': print('SUCCEEDED')"))
    assert "Test for 'SUCCEEDED'" in problem.fix
    assert translation(reading('end.state == "COMPLETE" or end.state == "SUCCEEDED"')).warnings == []

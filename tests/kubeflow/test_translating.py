"""What only a cluster acts on, and the forms in which a pipeline and its parameters come."""

import json

import pytest
import yaml

from cubeyard.kubeflow import parameter_texts, parameter_values
from cubeyard.workflow.problems import InvalidDocumentError
from tests.kubeflow.specs import CONTAINER, KUBERNETES, TASK, spec, template, translation, workflow

ZONE = {"key": "zone", "operator": "In", "values": ["a"]}


def test_a_pipeline_is_the_same_in_yaml_json_and_either_wrapper():
    text = spec({f"{KUBERNETES}.imagePullPolicy": "Never", f"{CONTAINER}.resources.cpuLimit": 1e-07})
    pipeline, platforms = yaml.safe_load_all(text)
    forms = [
        json.dumps(pipeline) + json.dumps(platforms),
        json.dumps({"pipeline_spec": pipeline, "platform_spec": platforms}),
        json.dumps({"pipelineSpec": pipeline, "platformSpec": platforms}),
    ]
    for done in map(translation, forms):
        assert done.documents[0].body == translation(text).documents[0].body
        assert done.pipeline_spec == {"pipeline_spec": pipeline, "platform_spec": platforms}


def test_text_that_the_compiler_leaves_unquoted_stays_text():
    words = ["1e-3", "0148", "0o7", "y"]
    assert "- 1e-3\n" in spec({f"{CONTAINER}.command": words})
    assert template({f"{CONTAINER}.command": words})["container"]["command"] == words


def test_a_pipeline_root_is_ignored_with_a_warning():
    [warning] = translation(spec({"defaultPipelineRoot": "gs://bucket"})).warnings
    assert (warning.severity, "pipeline_root" in warning.message) == ("warning", True)


def test_resources_and_retries():
    resources = {
        "cpuRequest": 0.5,
        "memoryLimit": 2.0,
        "resourceMemoryLimit": "2Gi",
        "accelerator": {"resourceType": "nvidia.com/gpu", "resourceCount": "2"},
    }
    retries = {"maxRetryCount": 3, "backoffDuration": "5s", "backoffFactor": 1.5, "policy": "POLICY_ON_ERROR"}
    made = template({f"{CONTAINER}.resources": resources, f"{TASK}.retryPolicy": retries})
    limits = {"memory": "2Gi", "nvidia.com/gpu": "2"}
    assert made["container"]["resources"] == {"requests": {"cpu": "0.5"}, "limits": limits}
    backoff = {"duration": "5s", "factor": 2, "cap": "3600s"}
    assert made["retryStrategy"] == {"limit": 3, "retryPolicy": "OnError", "backoff": backoff}


def test_the_settings_of_a_pod():
    settings = {
        "nodeSelector": {"labels": {"disk": "ssd"}},
        "tolerations": [{"key": "gpu", "operator": "Exists", "tolerationSeconds": "5"}],
        "nodeAffinity": [{"matchExpressions": [ZONE]}, {"matchFields": [ZONE], "weight": 3}],
        "podAffinity": [{"topologyKey": "host", "matchPodLabels": {"a": "b"}, "anti": True}],
        "podMetadata": {"labels": {"team": "vision"}, "annotations": {"note": "a"}},
        "imagePullPolicy": "Always",
        "imagePullSecret": [{"secretName": "registry"}],
        "activeDeadlineSeconds": "60",
        "securityContext": {"runAsUser": "0", "runAsNonRoot": False},
        "emptyDirMounts": [{"volumeName": "fast", "mountPath": "/fast", "medium": "Memory"}],
        "genericEphemeralVolume": [
            {"volumeName": "big", "mountPath": "/big", "accessModes": ["ReadWriteOnce"], "size": "1Gi"}
        ],
        "pvcMount": [{"constant": "data", "mountPath": f"/{each}", "subPath": each} for each in "ab"],
        "initContainers": [{"name": "first", "image": "busybox", "command": ["echo", "$$"]}],
    }
    whole = workflow({KUBERNETES: settings, f"{TASK}.cachingOptions.enableCache": True})["spec"]
    made, required = whole["templates"][1], "requiredDuringSchedulingIgnoredDuringExecution"
    assert whole["imagePullSecrets"] == [{"name": "registry"}]
    assert made["nodeSelector"] == {"disk": "ssd"}
    assert made["tolerations"] == [{"key": "gpu", "operator": "Exists", "tolerationSeconds": 5}]
    assert made["affinity"] == {
        "podAntiAffinity": {required: [{"topologyKey": "host", "labelSelector": {"matchLabels": {"a": "b"}}}]},
        "nodeAffinity": {
            required: {"nodeSelectorTerms": [{"matchExpressions": [ZONE]}]},
            "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 3, "preference": {"matchFields": [ZONE]}}],
        },
    }
    assert (made["metadata"], made["activeDeadlineSeconds"]) == (settings["podMetadata"], 60)
    assert made["container"]["imagePullPolicy"] == "Always"
    assert made["container"]["securityContext"] == {"runAsUser": 0, "runAsNonRoot": False}
    kinds = {volume["name"]: list(volume)[1] for volume in made["volumes"]}
    mounted = {each["mountPath"]: kinds[each["name"]] for each in made["container"]["volumeMounts"]}
    assert [mounted[each] for each in ("/a", "/big", "/fast")] == ["persistentVolumeClaim", "ephemeral", "emptyDir"]
    assert list(kinds.values()).count("persistentVolumeClaim") == 1
    assert made["initContainers"][0]["command"] == ["echo", "$$$$"]
    assert "memoize" not in made


def test_the_settings_of_a_pipeline():
    config = {"activeDeadlineSeconds": 60, "resourceTtlOnFailure": 5, "workspace": {"size": "1Gi"}}
    whole = workflow({"platforms.kubernetes.pipelineConfig": config, f"{CONTAINER}.args": ["{{$.workspace_path}}/a"]})
    made, container = whole["spec"], whole["spec"]["templates"][1]["container"]
    assert (made["activeDeadlineSeconds"], made["ttlStrategy"]) == (60, {"secondsAfterFailure": 5})
    [claim] = made["volumeClaimTemplates"]
    assert {"name": claim["metadata"]["name"], "mountPath": "/kfp-workspace"} in container["volumeMounts"]
    assert container["command"][-1] == "/kfp-workspace/a"


def test_a_runs_values_become_texts_and_come_back():
    types = {"n": "NUMBER_INTEGER", "x": "NUMBER_DOUBLE", "on": "BOOLEAN", "rows": "LIST"}
    declared = {name: {"parameterType": kind, "isOptional": True} for name, kind in types.items()}
    made = workflow({f"root.inputDefinitions.parameters.{name}": each for name, each in declared.items()})
    texts = parameter_texts(made, {"word": "3.0", "n": 3.0, "x": 2, "on": None, "rows": [10**20, "é"]})
    assert texts == {"word": "3.0", "n": "3", "x": "2.0", "rows": '[100000000000000000000, "é"]'}
    assert parameter_values(made, {**texts, "on": ""}) == {"word": "3.0", "n": 3, "x": 2.0, "rows": [10**20, "é"]}
    with pytest.raises(InvalidDocumentError) as raised:
        parameter_texts(made, {"n": 1.5, "x": float("nan"), "on": "yes", "rows": {}})
    assert [problem.path[-1] for problem in raised.value.problems] == ["n", "x", "on", "rows"]

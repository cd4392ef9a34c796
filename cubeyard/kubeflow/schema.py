"""Every field of a compiled pipeline that is honoured. One that is not listed here is refused."""

import re
from dataclasses import dataclass
from typing import Any

from cubeyard.kubeflow.parts import Part
from cubeyard.workflow.validation.report import quote

Shape = Any
"""A dict of fields, a list of one shape, a tuple of choices, a type, or one of the classes below."""


@dataclass(frozen=True)
class _Map:
    entry: Shape


@dataclass(frozen=True)
class _Refused:
    what: str
    fix: str = "Remove it."


@dataclass(frozen=True)
class _Needed:
    shape: Shape


def _texts(names: str) -> dict[str, Shape]:
    return dict.fromkeys(names.split(), str)


_WHOLE = re.compile(r"-?[0-9]{1,18}")
_DURATION = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,9})?s")
_NAME = _Needed(str)
_OLD = _Refused("a field of the format that kfp 1.8 wrote", "Compile the pipeline with kfp 2.")
_TASK_CONFIG = _Refused("dsl.TaskConfig", "Pass the settings as ordinary parameters.")

_TYPE = _Needed(("STRING", "NUMBER_INTEGER", "NUMBER_DOUBLE", "BOOLEAN", "LIST", "STRUCT", "TASK_FINAL_STATUS"))
_ARTIFACT_TYPE = _texts("schemaTitle schemaVersion")
_ARTIFACT = {"artifactType": _ARTIFACT_TYPE, "isArtifactList": bool, "description": str}
_PARAMETER = {"parameterType": _TYPE, "description": str, "type": _OLD}
_CONSTANT = {"constant": object, "constantValue": _OLD}
_TASK_OUTPUT = {"producerTask": _NAME, "outputParameterKey": _NAME}
_ARGUMENT = {
    "runtimeValue": _CONSTANT,
    "taskOutputParameter": _TASK_OUTPUT,
    "taskFinalStatus": {"producerTask": _NAME},
    **_texts("componentInputParameter parameterExpressionSelector"),
}
_ARTIFACT_ARGUMENT = {
    "taskOutputArtifact": {"producerTask": _NAME, "outputArtifactKey": _NAME},
    "componentInputArtifact": str,
}
_TASK = {
    "taskInfo": _texts("name taskName"),
    "componentRef": _Needed({"name": _NAME}),
    "inputs": {"parameters": _Map(_ARGUMENT), "artifacts": _Map(_ARTIFACT_ARGUMENT)},
    "dependentTasks": [str],
    "cachingOptions": {"enableCache": bool, "cacheKey": str},
    "triggerPolicy": {"condition": str, "strategy": ("ALL_UPSTREAM_TASKS_SUCCEEDED", "ALL_UPSTREAM_TASKS_COMPLETED")},
    "parameterIterator": {"items": _Needed(_texts("raw inputParameter")), "itemInput": _NAME},
    "artifactIterator": {"items": _Needed({"inputArtifact": _NAME}), "itemInput": _NAME},
    "iteratorPolicy": {"parallelismLimit": int},
    "retryPolicy": {
        **dict.fromkeys(("backoffDuration", "backoffMaxDuration"), _DURATION),
        "maxRetryCount": int,
        "backoffFactor": float,
        "policy": ("POLICY_ALWAYS", "POLICY_ON_FAILURE", "POLICY_ON_ERROR", "POLICY_ON_TRANSIENT_ERROR"),
    },
}
_SELECTOR = {"producerSubtask": _NAME, "outputParameterKey": _NAME}
_DAG_OUTPUTS = {
    "parameters": _Map({"valueFromParameter": _SELECTOR, "valueFromOneof": {"parameterSelectors": [_SELECTOR]}}),
    "artifacts": _Map({"artifactSelectors": [{"producerSubtask": _NAME, "outputArtifactKey": _NAME}]}),
}
_COMPONENT = {
    "inputDefinitions": {
        "parameters": _Map({**_PARAMETER, "defaultValue": object, "isOptional": bool, "literals": [object]}),
        "artifacts": _Map({**_ARTIFACT, "isOptional": bool}),
    },
    "outputDefinitions": {"parameters": _Map(_PARAMETER), "artifacts": _Map(_ARTIFACT)},
    "dag": {"tasks": _Map(_TASK), "outputs": _DAG_OUTPUTS},
    "executorLabel": str,
    "taskConfigPassthroughs": _TASK_CONFIG,
}
_VARIABLES = [{"name": _NAME, "value": str}]
_RESOURCES = {
    **dict.fromkeys(("cpuLimit", "cpuRequest", "memoryLimit", "memoryRequest"), float),
    **_texts("resourceCpuLimit resourceCpuRequest resourceMemoryLimit resourceMemoryRequest"),
    "accelerator": {"count": int, **_texts("type resourceType resourceCount")},
}
_EXECUTOR = {
    "container": {"image": _NAME, "command": [str], "args": [str], "env": _VARIABLES, "resources": _RESOURCES},
    "importer": {
        "artifactUri": _Needed({**_CONSTANT, "runtimeParameter": str}),
        "typeSchema": _ARTIFACT_TYPE,
        "metadata": _Map(object),
        "reimport": bool,
        "downloadToWorkspace": _Refused(
            "an importer's download_to_workspace", "Remove it: each task that reads the artifact is given its files."
        ),
    },
    "resolver": _Refused("a query of ML Metadata", "Use dsl.importer."),
    "customJob": _Refused("a job of Vertex AI", "Use a container component."),
}
PIPELINE = {
    "pipelineInfo": _Needed(_texts("name displayName description")),
    "root": _Needed({**_COMPONENT, "dag": _Needed(_COMPONENT["dag"])}),
    "components": _Map(_COMPONENT),
    "deploymentSpec": {"executors": _Map(_EXECUTOR)},
    "schemaVersion": _NAME,
    **_texts("sdkVersion defaultPipelineRoot"),
}

_METADATA = {"labels": _Map(str), "annotations": _Map(str)}
_SECRET = {"secretName": str, "secretNameParameter": _ARGUMENT}
_CONFIG_MAP = {"configMapName": str, "configMapNameParameter": _ARGUMENT}
_MOUNT = {"volumeName": _NAME, "mountPath": _NAME}
_REQUIREMENTS = [{"key": _NAME, "operator": _NAME, "values": [str]}]
_KUBERNETES = {
    "secretAsVolume": [{**_SECRET, "mountPath": _NAME, "optional": bool}],
    "secretAsEnv": [{**_SECRET, "keyToEnv": [{"secretKey": _NAME, "envVar": _NAME}], "optional": bool}],
    "configMapAsVolume": [{**_CONFIG_MAP, "mountPath": _NAME, "optional": bool}],
    "configMapAsEnv": [{**_CONFIG_MAP, "keyToEnv": [{"configMapKey": _NAME, "envVar": _NAME}], "optional": bool}],
    "fieldPathAsEnv": [{"name": _NAME, "fieldPath": _NAME}],
    "pvcMount": [
        {
            **_texts("constant componentInputParameter subPath"),
            "taskOutputParameter": _TASK_OUTPUT,
            "pvcNameParameter": _ARGUMENT,
            "mountPath": _NAME,
        }
    ],
    "genericEphemeralVolume": [
        {
            **_MOUNT,
            "accessModes": [str],
            "size": _NAME,
            "defaultStorageClass": bool,
            "storageClassName": str,
            "metadata": _METADATA,
        }
    ],
    "emptyDirMounts": [{**_MOUNT, **_texts("medium sizeLimit")}],
    "enabledSharedMemory": _texts("volumeName size"),
    "nodeSelector": {"labels": _Map(str), "nodeSelectorJson": _ARGUMENT},
    "tolerations": [{**_texts("key operator value effect"), "tolerationSeconds": int, "tolerationJson": _ARGUMENT}],
    "nodeAffinity": [
        {"matchExpressions": _REQUIREMENTS, "matchFields": _REQUIREMENTS, "weight": int, "nodeAffinityJson": _ARGUMENT}
    ],
    "podAffinity": [
        {
            **dict.fromkeys(("matchPodExpressions", "matchNamespaceExpressions"), _REQUIREMENTS),
            **dict.fromkeys(("matchPodLabels", "matchNamespaceLabels"), _Map(str)),
            "topologyKey": _NAME,
            "namespaces": [str],
            "weight": int,
            "anti": bool,
        }
    ],
    "podMetadata": _METADATA,
    "imagePullSecret": [_SECRET],
    "imagePullPolicy": ("Always", "Never", "IfNotPresent"),
    "activeDeadlineSeconds": int,
    "securityContext": {"runAsUser": int, "runAsGroup": int, "runAsNonRoot": bool},
    "initContainers": [
        {
            **dict.fromkeys(("name", "image"), _NAME),
            "command": [str],
            "args": [str],
            "env": _VARIABLES,
            "volumeMounts": [_MOUNT],
            "restartPolicy": ("Always",),
            "resources": {"requests": _Map(str), "limits": _Map(str)},
        }
    ],
    "podResourceClaims": _Refused("a claim of devices", "Use set_accelerator_type and set_accelerator_limit."),
}
_PIPELINE_CONFIG = {
    **dict.fromkeys(("resourceTtlOnCompletion", "resourceTtlOnSuccess", "resourceTtlOnFailure"), int),
    "activeDeadlineSeconds": int,
    "workspace": {"size": _NAME, "kubernetes": {"pvcSpecPatch": _Map(object)}},
}
PLATFORMS = {
    "platforms": {
        "kubernetes": {"deploymentSpec": {"executors": _Map(_KUBERNETES)}, "pipelineConfig": _PIPELINE_CONFIG}
    }
}


def check_shape(part: Part, shape: Shape) -> None:
    if isinstance(shape, _Needed):
        if not part:
            part.refuse(f"`{part.place}` is missing.")
        shape = shape.shape
    if not part or shape is object:
        return
    if isinstance(shape, _Refused):
        if part.value:
            part.refuse(f"`{part.place.path[-1]}` is not supported: it is {shape.what}.", shape.fix)
    elif expected := _mismatch(part.value, shape):
        if isinstance(shape, tuple) and part.text:
            fix = _TASK_CONFIG.fix if part.text == "TASK_CONFIG" else f"Use {expected}."
            part.refuse(f"{quote(part.text)} is not supported as `{part.place.path[-1]}`.", fix)
        else:
            part.refuse(f"`{part.place}` must be {expected}.")
    elif isinstance(shape, dict):
        for name, field in part.members().items():
            if name not in shape:
                fix = field.place.suggest(name, shape, "Remove it, or the call in the pipeline that sets it.")
                holder = f" of `{part.place}`" if part.place.path else ""
                field.refuse(f"The field {quote(name)}{holder} is not supported.", fix)
        for name, inner in shape.items():
            check_shape(part / name, inner)
    elif isinstance(shape, _Map | list):
        inner = shape.entry if isinstance(shape, _Map) else shape[0]
        for entry in (*part.members().values(), *part):
            check_shape(entry, inner if inner is object else _Needed(inner))


def _mismatch(value: object, shape: Shape) -> str:
    """What the value should have been, if it is not."""
    if isinstance(shape, dict | _Map):
        return "" if isinstance(value, dict) else "a mapping"
    if isinstance(shape, list):
        return "" if isinstance(value, list) else "a list"
    if isinstance(shape, tuple):
        return "" if value in shape else f"one of {', '.join(shape)}"
    if shape is _DURATION:
        return "" if _DURATION.fullmatch(str(value)) else "a duration such as 30s"
    if shape is int:
        digits = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
        return "" if _WHOLE.fullmatch(digits) else "a whole number"
    if shape is float:
        return "" if isinstance(value, int | float) and abs(value) < 1e15 else "a number"
    return "" if isinstance(value, shape) else {str: "text", bool: "true or false"}[shape]

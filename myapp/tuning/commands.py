"""The Workflow of a trial that is a command."""

import posixpath
import re
import shlex
from collections.abc import Mapping
from typing import Any

from cubeyard.dsl.literals import EMPTY_VARIABLE, MARK, escape
from cubeyard.dsl.names import slug
from cubeyard.tuning.commands import PLACEHOLDER, effective_trial, placeholder_values
from cubeyard.tuning.spec import Resources, StudySpec
from myapp.runs.metrics.reading import METRICS

DEFAULT_IMAGE = "python:3.12-slim"
_ARGO_NAME = re.compile(r"[-\w]+", re.ASCII)
_FILE_VARIABLE = "CUBEYARD_TRIAL_FILE_"
_METRICS_PATH = f"/tmp/{METRICS}.json"


def command_workflow(
    spec: StudySpec, texts: Mapping[str, str], study_id: int, number: int
) -> tuple[dict[str, Any], dict[str, str]]:
    """And the values of its parameters, which are those of the study that Argo can name."""
    trial, values = effective_trial(spec), placeholder_values(spec, texts, study_id, number)
    own = {name: text for name, text in texts.items() if _ARGO_NAME.fullmatch(name)}
    written = {name: escape(text) for name, text in values.items()}
    written |= {f"parameters.{name}": f"{{{{workflow.parameters.{name}}}}}" for name in own}

    def carried(text: str) -> str:
        pieces = PLACEHOLDER.split(text)
        return "".join(written[piece] if place % 2 else escape(piece) for place, piece in enumerate(pieces))

    files = trial.get("files", {})
    variables = {EMPTY_VARIABLE: "", "CUBEYARD_METRICS_PATH": _METRICS_PATH}
    variables["CUBEYARD_TRIAL_PARAMETERS"] = written["trial.parameters"]
    variables |= {name: carried(text) for name, text in trial.get("env", {}).items()}
    variables |= {f"{_FILE_VARIABLE}{place}": escape(text) for place, text in enumerate(files.values())}
    container = {
        "image": trial.get("image", DEFAULT_IMAGE),
        "command": [*map(escape, _writing(files)), *map(carried, trial["command"])],
        "env": [{"name": name, "value": value} for name, value in variables.items()],
        "terminationMessagePolicy": "FallbackToLogsOnError",  # a failure's cause then quotes the log
        **({"resources": _resources(trial["resources"])} if trial.get("resources") else {}),
    }
    outputs = {"artifacts": [{"name": METRICS, "path": _METRICS_PATH, "optional": True}]}
    workflow = {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Workflow",
        "metadata": {"generateName": f"{slug(spec['name']) or 'trial'}-", "annotations": dict(MARK)},
        "spec": {
            "entrypoint": "trial",
            "arguments": {"parameters": [{"name": name} for name in own]},
            "templates": [{"name": "trial", "container": container, "outputs": outputs}],
        },
    }
    return workflow, own


def _writing(files: Mapping[str, str]) -> list[str]:
    """Their texts come in variables, since Argo would fill in the tags of an artifact's."""
    steps = []
    for place, path in enumerate(files):
        folder, variable = posixpath.dirname(f"./{path}"), f"{_FILE_VARIABLE}{place}"
        steps += [f"mkdir -p {shlex.quote(folder)}"] * (folder != ".")
        steps += [f'printf %s "${variable}" > {shlex.quote(f"./{path}")}', f"unset {variable}"]
    return ["sh", "-c", " && ".join([*steps, 'exec "$@"']), "sh"] if files else []


def _resources(wanted: Resources) -> dict[str, Any]:
    requests = {name: amount for name, amount in wanted.items() if name != "gpu"}
    limits = {"memory": wanted.get("memory"), "nvidia.com/gpu": wanted.get("gpu")}
    return {"requests": requests, "limits": {name: amount for name, amount in limits.items() if amount}}

"""What each trial runs."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from cubeyard.tuning.commands import OF_THE_TRIAL, PLACEHOLDER
from cubeyard.tuning.places import derived
from cubeyard.tuning.spec import MAX_FILES_BYTES
from cubeyard.workflow.library import Library, effective_spec
from cubeyard.workflow.normalizing import normalized
from cubeyard.workflow.quantities import parse_quantity
from cubeyard.workflow.validation import validate
from cubeyard.workflow.validation.report import Place, quote

TEMPLATE_KINDS = ("WorkflowTemplate", "ClusterWorkflowTemplate")
_FIELDS = {
    "command": ("image", "env", "resources", "files", "nni", "nniSpace"),
    "workflow": ("library", "arguments"),
    "pipeline": ("version", "arguments"),
}
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def check_trial(root: Place, body: Mapping[str, Any]) -> None:
    at, trial, parameters = root / "trial", body["trial"], body["parameters"]
    forms = [form for form in _FIELDS if form in trial]
    if len(forms) != 1:
        message = f"The trial has both a {forms[0]} and a {forms[1]}." if forms else "The trial has nothing to run."
        at.error(message, "Give it one of command, workflow and pipeline.")
        return
    for field in (each for each in trial if each not in (*forms, *_FIELDS[forms[0]])):
        (at / field).error(f"A trial that is a {forms[0]} has no {field}.", "Remove it.")
    for name in (each for each in trial.get("arguments", ()) if each in parameters):
        (at / "arguments" / name).error(f"{quote(name)} is both searched and fixed.", "Remove one of the two.")
    if "command" in trial:
        _check_command(at, trial)
        _check_placeholders(root, trial, parameters)
    elif "workflow" in trial:
        _check_workflow(root, trial, parameters)
    elif not trial["pipeline"]:
        (at / "pipeline").error("The pipeline's name is empty.", "Name one of the project's pipelines.")


def _check_command(at: Place, trial: Mapping[str, Any]) -> None:
    if not trial["command"] or not trial["command"][0].strip():
        (at / "command").error("The command is empty.", "List the program and its arguments.")
    for name in (each for each in trial.get("env", ()) if not _VARIABLE.fullmatch(each)):
        (at / "env" / name).error(f"{quote(name)} cannot be a variable's name.", "Use ASCII letters, digits and _.")
    for name, amount in trial.get("resources", {}).items():
        if parse_quantity(amount) < 0:
            (at / "resources" / name).error(f"A trial cannot ask for {amount} of {name}.", "Give a positive amount.")
    if "nniSpace" in trial and not trial.get("nni"):
        (at / "nniSpace").error("Only a trial of NNI's has an nniSpace.", "Add nni: true.")
    files = trial.get("files", {})
    for name in files:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or str(path) != name or not path.parts or not name.isprintable():
            fix = "Give a plain relative path, such as src/train.py."
            (at / "files" / name).error(f"{quote(name)} is not a path inside the working directory.", fix)
        elif folder := next((str(each) for each in path.parents if str(each) in files), None):
            (at / "files" / name).error(f"{quote(folder)} is both a file and a folder.", "Rename one of the two.")
    if (size := sum(len(text.encode()) for text in files.values())) > MAX_FILES_BYTES:
        message = f"The files come to {size:,} bytes, and the limit is {MAX_FILES_BYTES:,}."
        (at / "files").error(message, "Put them into the image or a workspace.")


def _check_placeholders(root: Place, trial: Mapping[str, Any], parameters: Mapping[str, Any]) -> None:
    known = [*(f"parameters.{name}" for name in parameters), *OF_THE_TRIAL]
    texts = [(root / "trial" / "command" / index, word) for index, word in enumerate(trial["command"])]
    texts += [(root / "trial" / "env" / name, value) for name, value in trial.get("env", {}).items()]
    used = set()
    for at, text in texts:
        for name in PLACEHOLDER.findall(text):
            used.add(name)
            if name not in known and parameters:
                what = "names no parameter" if name.startswith("parameters.") else "does not exist"
                fix = at.suggest(name, known, f"There are: {', '.join(known[-20:])}.")
                at.error(f"The placeholder {quote('{{' + name + '}}')} {what}.", fix)
    sources = [*trial["command"], *trial.get("files", {}).values()]
    if trial.get("nni") or "trial.parameters" in used or any("CUBEYARD_TRIAL_PARAMETERS" in each for each in sources):
        return
    if any("get_next_parameter" in each for each in sources):
        (root / "trial").warning("The trial's code asks NNI for its parameters, and will get none.", "Add nni: true.")
        return
    for name in (each for each in parameters if f"parameters.{each}" not in used):
        fix = f"Write {{{{parameters.{name}}}}} in it, unless the program reads CUBEYARD_TRIAL_PARAMETERS."
        (root / "parameters" / name).warning(f"The command does not use {quote(name)}.", fix)


def _check_workflow(root: Place, trial: Mapping[str, Any], parameters: Mapping[str, Any]) -> None:
    at, document, workflow = root / "trial", root.origin.document, trial["workflow"]
    if workflow.get("kind") not in ("Workflow", *TEMPLATE_KINDS):
        (at / "workflow").error("The trial's workflow is not an Argo Workflow.", "Give it apiVersion, kind and spec.")
        return
    templates = []
    for index, each in enumerate(trial.get("library", ())):
        if each and each.get("kind") in TEMPLATE_KINDS:
            templates.append(derived(document, each, {(): ("trial", "library", index)}))
        else:
            fix = "Give other objects to the project with `cubeyard apply`."
            (at / "library" / index).error("The library may hold only templates.", fix)
    problems = validate(derived(document, workflow, {(): ("trial", "workflow")}), Library(templates))
    for problem in problems:
        root.origin.report.add(replace(problem, path=("trial", "workflow", *problem.path)))
    if any(problem.severity == "error" for problem in problems):
        return
    try:
        spec = effective_spec(normalized(workflow), Library(normalized(each.body) for each in templates))
    except ValueError:
        return  # its template is one that the project holds
    declared = {each["name"]: each for each in spec.get("arguments", {}).get("parameters", ())}
    given = {name: root / "parameters" / name for name in parameters}
    given |= {name: at / "arguments" / name for name in trial.get("arguments", ())}
    for name, place in given.items():
        if name not in declared:
            fix = place.suggest(name, declared, "Declare it under its spec.arguments.parameters.")
            place.error(f"The trial's Workflow has no parameter {quote(name)}.", fix)
    for name, fields in declared.items():
        if name not in given and not fields.keys() & {"value", "default", "valueFrom"}:
            message = f"The parameter {quote(name)} of the trial's Workflow has no value."
            (at / "workflow").error(message, "Search it, or give it one under trial.arguments.")

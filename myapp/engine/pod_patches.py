"""Applies `podSpecPatch`, which is written against a pod, to the template that the pod would be made from."""

from typing import Any, cast

from cubeyard.workflow.document import Document
from cubeyard.workflow.library import strategic_merge
from cubeyard.workflow.models import Template, Volume
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from cubeyard.workflow.reading import parse_value
from cubeyard.workflow.validation.report import Origin, Report
from cubeyard.workflow.validation.structure import checked_body
from myapp.engine.diagnosis import SetupError, excerpt

_NAMED_LISTS = ("containers", "initContainers", "volumes")


def read_patch(text: str) -> dict[str, Any]:
    try:
        patch = parse_value(text) or {}
    except InvalidDocumentError as error:
        raise _refusal(error.problems[0]) from None
    if not isinstance(patch, dict):
        raise _refusal(Problem(f"`{excerpt(text)}` is no mapping."))
    for field in _NAMED_LISTS:
        entries = patch.get(field, [])
        if not isinstance(entries, list) or not all(isinstance(each, dict) and "name" in each for each in entries):
            raise _refusal(Problem(f"`{field}` must be a list whose entries have a name."))
    if not isinstance(patch.get("terminationGracePeriodSeconds", 0), int):
        raise _refusal(Problem("`terminationGracePeriodSeconds` must be a whole number."))
    return patch


def patched(template: Template, volumes: list[Volume], patch: dict[str, Any]) -> tuple[Template, list[Volume]]:
    body: dict[str, Any] = {**template, "volumes": volumes}
    alike = {field: patch[field] for field in ("initContainers", "volumes", "activeDeadlineSeconds") if field in patch}
    if "initContainers" in alike:  # `init` is Argo's own, and has no part here
        alike["initContainers"] = [each for each in alike["initContainers"] if each["name"] != "init"]
    body = strategic_merge(body, alike | ({"podResources": patch["resources"]} if "resources" in patch else {}))
    for container in patch.get("containers", []):
        _patch_container(body, container)
    body = _checked(body)
    return cast(Template, body), body.pop("volumes", [])


def _patch_container(body: dict[str, Any], patch: dict[str, Any]) -> None:
    name, wrapped = patch["name"], {"containers": [patch]}
    if "containerSet" in body and any(each["name"] == name for each in body["containerSet"]["containers"]):
        body["containerSet"] = strategic_merge(body["containerSet"], wrapped)
    elif name == "main" and "containerSet" not in body:
        field = "script" if "script" in body else "container"
        body[field] = strategic_merge(body[field], patch)
    elif name not in ("wait", "main"):  # `wait` is Argo's own, and has no part here
        body["sidecars"] = strategic_merge({"containers": body.get("sidecars", [])}, wrapped)["containers"]


def _checked(template: dict[str, Any]) -> dict[str, Any]:
    """A patch may be made of parameters, so only now can its fields and types be judged."""
    report = Report()
    document = Document({"apiVersion": "", "kind": "Workflow", "metadata": {}, "spec": {"templates": [template]}})
    sound: dict[str, Any] = checked_body(Origin(report, document))["spec"]["templates"][0]
    for problem in report.problems(""):
        if problem.severity == "error":
            raise _refusal(Problem(problem.message.replace("spec.templates[0].", ""), problem.fix))
    return sound


def _refusal(problem: Problem) -> SetupError:
    cause = f"its `podSpecPatch` is not valid: {excerpt(problem.message).rstrip('.')}"
    return SetupError("BadPodSpecPatch", cause, problem.fix or "Correct the patch.")

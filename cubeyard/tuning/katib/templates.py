"""An Experiment's trial template, as a Workflow whose parameters are the study's."""

import re
from collections.abc import Mapping
from typing import Any

from cubeyard.dsl.names import slug
from cubeyard.tuning.katib.gangs import OPERATORS, gang_spec
from cubeyard.tuning.katib.pods import Wanted, job_spec
from cubeyard.tuning.places import Places
from cubeyard.workflow.library import Library
from cubeyard.workflow.models import API_VERSION
from cubeyard.workflow.problems import InvalidDocumentError
from cubeyard.workflow.reading import read_documents
from cubeyard.workflow.validation.report import Origin, Place, quote

_PLACEHOLDER = re.compile(r"\$\{trialParameters\.([^}]*)\}")
_OF_THE_TRIAL = re.compile(r"\$\{trialSpec\.(\w+)(?:\[(.*)\])?\}")
_USUAL_CONDITIONS = {"successCondition": '=="(Succeeded|Complete)"', "failureCondition": '=="Failed"'}
_KINDS = ("Job", "Workflow", *OPERATORS)


def trial_workflow(
    at: Place,
    template: Mapping[str, Any],
    study: Mapping[str, Any],
    names: Mapping[str, str],
    library: Library,
    places: Places,
) -> dict[str, Any] | None:
    if (found := _manifest(at, template, library)) is None:
        return None
    place, manifest = found
    if (kind := manifest.get("kind")) not in _KINDS or not isinstance(manifest.get("spec"), dict):
        fault = f"A trial of the kind {quote(str(kind))} is not supported." if kind not in _KINDS else ""
        (place / "kind").error(fault or f"The {kind} has no spec.", f"Give one of {', '.join(_KINDS)}, with its spec.")
        return None
    for field, usual in _USUAL_CONDITIONS.items():
        if template.get(field) and not re.search(usual, template[field]):
            (at / field).warning(f"The {field} has no effect: a trial ends as its run does.", "Use exit codes.")
    values = _values(at / "trialParameters", template.get("trialParameters", ()), names, manifest)
    spec, metrics = _filled(place / "spec", manifest["spec"], values), study.get("metrics", {})
    if kind != "Workflow":
        wanted = Wanted(template.get("primaryContainerName", ""), metrics.get("path", ""), places)
        spec = (job_spec if kind == "Job" else gang_spec)(place / "spec", spec, wanted, kind)
    elif metrics.get("source") == "file":
        place.error("The collector File cannot read from an Argo Workflow here.", "Print the metrics, and use StdOut.")
    elif template.get("primaryPodLabels"):
        fix = "Let only one task print the objective."
        (at / "primaryPodLabels").warning("primaryPodLabels has no effect: every task's log is read.", fix)
    if spec is None:
        return None
    metadata = {"generateName": f"{slug(study['name']) or 'trial'}-"}
    return {"apiVersion": API_VERSION, "kind": "Workflow", "metadata": metadata, "spec": _declaring(spec, study, names)}


def _manifest(at: Place, template: Mapping[str, Any], library: Library) -> tuple[Place, dict[str, Any]] | None:
    if ("trialSpec" in template) == ("configMap" in template):
        at.error("The trialTemplate needs either a trialSpec or a configMap.", "Give one of the two.")
        return None
    if "trialSpec" in template:
        return at / "trialSpec", template["trialSpec"]
    name, key = (template["configMap"].get(field, "") for field in ("configMapName", "templatePath"))
    data = (library.find("ConfigMap", name) or {}).get("data")
    if not isinstance(data, dict) or not isinstance(data.get(key), str):
        fix = "Put that ConfigMap into the same file, or give it with --with."
        (at / "configMap").error(f"The trial is {quote(key)} of the ConfigMap {quote(name)}, which was not given.", fix)
        return None
    try:
        document = read_documents(data[key].encode(), f"{name}/{key}")[0]
    except InvalidDocumentError as error:
        for problem in error.problems:
            at.origin.report.add(problem)
        return None
    return Place(Origin(at.origin.report, document)), document.body


def _values(at: Place, listed: Any, names: Mapping[str, str], manifest: Mapping[str, Any]) -> dict[str, str]:
    """What stands for each trial parameter."""
    values = {}
    for index, each in enumerate(listed):
        place, name, reference = at / index / "reference", each.get("name", ""), each.get("reference", "")
        if name in values:
            (at / index / "name").error(f"Two trial parameters are called {quote(name)}.", "Rename one of the two.")
        if reference in names:
            values[name] = f"{{{{workflow.parameters.{names[reference]}}}}}"
        elif found := _OF_THE_TRIAL.fullmatch(reference):
            values[name] = _metadata(place, found[1], found[2], manifest)
        else:
            values[name] = ""
            fix = place.suggest(reference, names, "Name one of spec.parameters.")
            place.error(f"The trial parameter {quote(name)} refers to {quote(reference)}, which is no parameter.", fix)
    for name in (each for each in names if all(other.get("reference") != each for other in listed)):
        at.warning(f"No trial parameter refers to {quote(name)}, so no trial gets it.", "Add one.")
    return values


def _metadata(at: Place, field: str, key: str | None, manifest: Mapping[str, Any]) -> str:
    plain = {"Name": "{{workflow.name}}", "Namespace": "{{workflow.namespace}}"}
    plain |= {"Kind": manifest["kind"], "APIVersion": str(manifest.get("apiVersion", ""))}
    if key is None and field in plain:
        return plain[field]
    metadata = manifest.get("metadata")
    entries = metadata.get(field.lower()) if isinstance(metadata, dict) and field in ("Labels", "Annotations") else None
    if isinstance(entries, dict) and key in entries:
        return str(entries[key])
    fix = f"Use {', '.join(plain)}, or Labels[KEY] or Annotations[KEY] with a key of its metadata."
    at.error(f"The trialSpec has no {field}{'' if key is None else f'[{key}]'}.", fix)
    return ""


def _filled(at: Place, value: Any, values: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(at / key, child, values) for key, child in value.items()}
    if isinstance(value, list):
        return [_filled(at / index, child, values) for index, child in enumerate(value)]
    if not isinstance(value, str):
        return value
    for name in (each for each in _PLACEHOLDER.findall(value) if each not in values):
        fix = at.suggest(name, values, "Add it to trialParameters.")
        at.error(f"The placeholder ${{trialParameters.{name}}} names no trial parameter.", fix)
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], ""), value)


def _declaring(spec: dict[str, Any], study: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    arguments = spec.get("arguments") or {}
    own = (arguments.get("parameters") or []) if isinstance(arguments, dict) else None
    if not isinstance(own, list):
        return spec  # its validation says what is wrong
    searched = [{"name": name} | ({} if name in study["parameters"] else {"value": ""}) for name in names.values()]
    return {**spec, "arguments": {**arguments, "parameters": [*own, *searched]}}

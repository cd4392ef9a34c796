"""A Katib Experiment as a study. What cannot be honoured is refused or warned of, by name."""

from collections.abc import Mapping
from typing import Any

from cubeyard.tuning.katib.algorithms import search_fields
from cubeyard.tuning.katib.metrics import translated_metrics, translated_objective
from cubeyard.tuning.katib.parameters import translated_parameters
from cubeyard.tuning.katib.schema import Experiment
from cubeyard.tuning.katib.templates import trial_workflow
from cubeyard.tuning.places import Places, derived
from cubeyard.tuning.shaping import sound_body
from cubeyard.tuning.spec import KIND, MAX_TRIALS
from cubeyard.workflow.document import Document
from cubeyard.workflow.library import Library
from cubeyard.workflow.reading import typed
from cubeyard.workflow.shapes import shape_of_model
from cubeyard.workflow.validation.report import Origin, Place, Report

_PARALLELISM = 3  # Katib's default
_SOURCE = ("spec", "metricsCollectorSpec", "source")
_PLACES: Places = {
    ("name",): ("metadata", "name"),
    ("parameters",): ("spec", "parameters"),
    ("objectives",): ("spec", "objective"),
    ("metrics",): _SOURCE,
    ("metrics", "filters"): (*_SOURCE, "filter", "metricsFormat"),
    ("metrics", "additional"): ("spec", "objective", "additionalMetricNames"),
    ("sampler",): ("spec", "algorithm"),
    ("pruner",): ("spec", "earlyStopping"),
    ("parallelism",): ("spec", "parallelTrialCount"),
    ("budget",): ("spec", "maxTrialCount"),
    ("budget", "failures"): ("spec", "maxFailedTrialCount"),
    ("trial", "workflow"): ("spec", "trialTemplate", "trialSpec"),
}


def is_experiment(document: Document) -> bool:
    return document.kind == "Experiment" and str(document.body.get("apiVersion")).startswith("kubeflow.org/")


def translated_experiment(report: Report, document: Document, library: Library) -> Origin:
    """The study, still to be checked, with the Experiment's lines. What is refused here is not judged again."""
    written = document.body if document.source is None else typed(document.source, shape_of_model(Experiment))
    origin = Origin(report, derived(document, written))
    body, at, places = sound_body(origin, Experiment), Place(origin) / "spec", dict(_PLACES)
    spec, metadata = body["spec"], body.get("metadata", {})
    name = str(metadata.get("name") or str(metadata.get("generateName") or "").rstrip("-") or "experiment")
    if "nasConfig" in spec:
        fix = "Describe the architecture by parameters."
        (at / "nasConfig").error("Architecture search (nasConfig) is not supported.", fix)
    parameters, names = translated_parameters(at / "parameters", spec.get("parameters", []), places)
    metrics = translated_metrics(at / "metricsCollectorSpec", spec.get("metricsCollectorSpec", {}), spec["objective"])
    study = {
        "kind": KIND,
        "name": name,
        "parameters": parameters,
        "objectives": translated_objective(at / "objective", spec["objective"]),
        **({"metrics": metrics} if metrics else {}),
        **search_fields(at, spec, parameters, names),
        "budget": _budget(at, spec),
        "parallelism": spec.get("parallelTrialCount", _PARALLELISM),
    }
    workflow = None
    if "nasConfig" not in spec:
        workflow = trial_workflow(at / "trialTemplate", spec["trialTemplate"], study, names, library, places)
    result = Origin(report, derived(document, {**study, "trial": {"workflow": workflow} if workflow else {}}, places))
    refused = {("trial",): not workflow, ("objectives",): not study["objectives"]}
    refused[("parameters",)] = not parameters and bool(origin.dropped or names or "nasConfig" in spec)
    result.dropped |= {path for path, is_refused in refused.items() if is_refused}
    return result


def _budget(at: Place, spec: Mapping[str, Any]) -> dict[str, int]:
    budget = {"trials": spec["maxTrialCount"]} if "maxTrialCount" in spec else {}
    if not budget and spec["algorithm"].get("algorithmName") != "grid":
        budget["trials"] = MAX_TRIALS
        message = f"There is no maxTrialCount, so the study goes on until its goal, or for {MAX_TRIALS:,} trials."
        at.warning(message, "Add maxTrialCount.")
    if (most := spec.get("maxFailedTrialCount")) is not None:
        budget["failures"] = most - 1 if most > 0 else most  # Katib gives up on reaching it, and a study on passing it
    return budget

"""Finds everything that is wrong with a study before any trial is started."""

from typing import cast

from cubeyard.tuning.checking.parameters import check_parameters
from cubeyard.tuning.checking.settings import check_metrics, check_name, check_objectives, check_search
from cubeyard.tuning.checking.trials import check_trial
from cubeyard.tuning.shaping import sound_body
from cubeyard.tuning.spec import StudySpec
from cubeyard.workflow.validation.report import Origin, Place


def checked_study(origin: Origin) -> StudySpec:
    """Reports to the origin. What it gives can be used only if no error was reported."""
    at = Place(origin)
    body = sound_body(origin, StudySpec)
    body.setdefault("parameters", {})
    check_name(at / "name", body.get("name", ""))
    counts = check_parameters(at / "parameters", body["parameters"])
    check_objectives(at / "objectives", body["objectives"])
    check_metrics(at / "metrics", body.get("metrics", {}), body["trial"])
    check_search(at, body, counts)
    check_trial(at, body)
    return cast(StudySpec, body)

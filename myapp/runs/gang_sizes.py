"""Refuses a local run whose parameters make an impossible gang. On Kubernetes the queue finds the same."""

from cubeyard.workflow.gangs import gang_annotations
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from myapp.runs.preparing import Prepared


def require_possible_gangs(prepared: Prepared) -> None:
    specs = (document.get("spec") or {} for document in (prepared.workflow, *prepared.library))
    if not any(gang_annotations(each.get("annotations")) for spec in specs for each in spec.get("templates") or ()):
        return
    from myapp.runs.queueing.estimating import estimate  # it loads much that other local runs never need

    if bad_gang := estimate(prepared.workflow, prepared.library).bad_gang:
        cause, fix = bad_gang
        raise InvalidDocumentError([Problem(f"With these parameters, {cause}.", fix)])

"""Holds the features of a new revision against its model, and says what its callers send."""

from sqlalchemy.orm import Session

from cubeyard.serving.signatures import ANY_SIZE
from myapp.errors import InvalidInputError
from myapp.features.finding import require_view
from myapp.projects.models import Project
from myapp.serving.features import inputs_of, names_in, plan_for, plan_of
from myapp.serving.models import LIVE, Revision
from myapp.serving.registry.models import ModelVersion
from myapp.serving.services.views import ServedLookup, ServedTensor
from myapp.serving.specs import ReplicaSpec

_WITH_TENSORS = ("cubeyard", "triton", "tensorflow-serving")
_DATATYPES = {"text": "BYTES", "integer": "INT64"}


def settle_features(session: Session, project: Project, spec: ReplicaSpec, version: ModelVersion | None) -> list[str]:
    """Those that the model takes, each as VIEW:FEATURE."""
    if not spec.features:
        return []
    if version is None or spec.server not in _WITH_TENSORS:
        raise InvalidInputError(
            f"Features are filled in only for a model on one of the servers {', '.join(_WITH_TENSORS)}. "
            "Deploy without features, and let the service look them up itself."
        )
    if not (inputs := inputs_of(version)):
        raise InvalidInputError(
            f"The files of {version.reference} do not tell its inputs, so features cannot be matched to them. "
            "Register it with a declared signature."
        )
    for name in sorted({each.partition(":")[0] for each in spec.features}):
        require_view(session, project, name, lock=True)  # so that none is deleted before this revision is stored
    fills = plan_for(session, project, spec.features, inputs).fills
    taken = [source.reference for fill in fills for source in fill.sources]
    used = {*taken, *(each.partition(":")[0] for each in taken)}
    if unused := next((each for each in spec.features if each not in used), None):
        raise InvalidInputError(
            f"No input of {version.reference} takes {unused}. Leave that out. The model takes: {names_in(inputs)}."
        )
    return list(dict.fromkeys(taken))


def lookup_of(session: Session, revision: Revision) -> ServedLookup | None:
    if not (revision.spec.get("features") and revision.phase in LIVE):
        return None
    plan = plan_of(session, revision)
    keys = [ServedTensor(name=key["name"], datatype=_DATATYPES[key["type"]], shape=[ANY_SIZE]) for key in plan.keys]
    return ServedLookup(keys=keys, filled=[each.input["name"] for each in plan.fills])

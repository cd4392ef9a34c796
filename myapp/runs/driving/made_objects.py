"""The objects that local `resource` templates make. The project keeps them beside those that its members stored."""

import uuid
from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy.orm import Session

from cubeyard.workflow.merging import strategic_merge
from myapp.accounts.actors import Actor, find_actor
from myapp.accounts.models import User
from myapp.audit.recording import record_change
from myapp.cipher import Cipher
from myapp.clusters.options import command_for_lacking
from myapp.compute.kubernetes.policy.limits import RESERVED_PREFIX
from myapp.compute.local.resources.changes import changed
from myapp.compute.local.resources.requests import CLAIM, Request, invalid
from myapp.database import utc_now
from myapp.engine.diagnosis import SetupError, excerpt
from myapp.engine.values import timestamp
from myapp.errors import ConflictError, ForbiddenError, NotFoundError
from myapp.projects.made import MAKER, OWNER, label_of, project_claim_folder
from myapp.projects.objects import delete_object, find_object, save_object
from myapp.runs.generated_names import generated_name
from myapp.runs.models import Run


def carry_out(
    session: Session, cipher: Cipher, run: Run, request: Request, *, owned: bool, discard: Callable[[str], object]
) -> str:
    """As the run's creator. Returns the object's name, or "" if there is none. Raises SetupError."""
    if command := command_for_lacking(run.cluster, run.project, "resource-templates"):
        raise SetupError(
            "NotAllowed", "its project may not use `resource` templates", f"Ask an admin to run `{command}`."
        )
    kind, name = request.kind, request.name or generated_name(str(request.manifest["metadata"]["generateName"]))
    try:
        old = find_object(session, cipher, run.project_id, kind, name)
        _check_presence(request, name, old)
        if request.action == "get" or (request.action == "delete" and old is None):
            return name if old else ""
        _check_changeable(kind, name, old)
        actor = _creator(session, run)
        if request.action == "delete":
            delete_object(session, actor, run.project.name, kind, name)
        else:
            new = _stamped(changed(request, name, old), old, run, owned=owned)
            save_object(session, cipher, actor, run.project.name, new)
    except (ForbiddenError, NotFoundError):
        cause = "whoever submitted the run is no longer a developer of its project"
        raise SetupError("NotAllowed", cause, "Resubmit the run.") from None
    except ConflictError as error:
        raise SetupError("ResourceConflict", str(error).rstrip("."), "") from None
    record_change(session, actor, "run.resource", f"{kind}/{name}", run.project_id, run=run.uid, verb=request.action)
    if request.action == "delete" and kind == CLAIM:
        # Before the commit, since after a crash the deletion is asked for again, but not once it is stored.
        discard(project_claim_folder(run.project_id, name))
    return "" if request.action == "delete" else name


def _check_presence(request: Request, name: str, old: Mapping[str, Any] | None) -> None:
    subject = f"the {request.kind} `{excerpt(name)}`"
    if old and request.action == "create":
        raise SetupError("ResourceExists", f"{subject} already exists", "Use `generateName`, or the action `apply`.")
    if old is None and not request.may_be_absent:
        raise SetupError("ResourceNotFound", f"{subject} does not exist", "Create it first, or correct its name.")


def _check_changeable(kind: str, name: str, old: Mapping[str, Any] | None) -> None:
    """As on a cluster, where the platform would undo the change."""
    if name.startswith(RESERVED_PREFIX):
        raise invalid(f"names that begin with `{RESERVED_PREFIX}` are the platform's", "Choose another name.")
    if old and not label_of(old, MAKER):
        cause = f"the {kind} `{name}` was stored with `cubeyard apply`, and runs change only what runs have made"
        raise SetupError("NotAllowed", cause, "Choose another name, or store it anew.")


def _creator(session: Session, run: Run) -> Actor:
    if (actor := find_actor(session, User.id == run.creator_id)) is None:
        raise ForbiddenError("The run's creator is gone.")
    return actor


def _stamped(new: dict[str, Any], old: Mapping[str, Any] | None, run: Run, *, owned: bool) -> dict[str, Any]:
    before = old["metadata"] if old else {}
    owners = {each.get("uid") for each in new["metadata"].get("ownerReferences", [])}
    owner = run.uid if owned or run.uid in owners else old and label_of(old, OWNER)
    metadata = {
        "uid": before.get("uid") or str(uuid.uuid4()),
        "creationTimestamp": before.get("creationTimestamp") or timestamp(utc_now()),
        "labels": {MAKER: label_of(old, MAKER) if old else run.uid, OWNER: owner or None},
    }
    return strategic_merge(new, {"metadata": metadata})

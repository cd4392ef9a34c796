"""Makes revisions. Each request only writes what is wanted, and the leader rolls it out."""

import secrets
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.cipher import Cipher
from myapp.errors import AlreadyExistsError, ConflictError
from myapp.names import new_uid
from myapp.projects.models import Project
from myapp.serving.models import Revision, Role, Service
from myapp.serving.revisions import end_revision, live_revisions, lock_service
from myapp.serving.services.checks import check_rollout, check_room, check_targets, settled_rollout
from myapp.serving.services.finding import base_revision, find_service, stable_among, with_role
from myapp.serving.services.inputs import Deployment
from myapp.serving.services.keeping import apply_change, create_service
from myapp.serving.services.settling import Settled, inherit, settle
from myapp.serving.services.signatures import warn_of_other_signature
from myapp.serving.services.telling import announce, share_in_words
from myapp.serving.specs import Rollout
from myapp.serving.timeline import label_of, tell


def deploy(
    session: Session,
    cipher: Cipher,
    actor: Actor,
    project: Project,
    name: str,
    deployment: Deployment,
    *,
    run_id: int | None = None,
    once_key: str | None = None,
) -> Revision:
    """To the service of this name, which is made if it is missing. The actor is a developer of the project.

    A second call with the same `once_key` gives the first one's revision. A refusal leaves nothing behind.
    """
    with session.begin_nested():
        service = _lock_or_create(session, actor, project, name, deployment)
        if once_key and (made := session.scalar(select(Revision).filter_by(once_key=once_key))):
            if made.service_id != service.id:
                raise ConflictError(f"Service {name!r} was deleted after this step had deployed to it.")
            return made
        revision = deploy_to(session, cipher, actor, service, deployment)
        revision.run_id, revision.once_key = run_id, once_key
    return revision


def deploy_to(session: Session, cipher: Cipher, actor: Actor, service: Service, deployment: Deployment) -> Revision:
    """The caller has locked the service."""
    live, rollout = live_revisions(session, service), settled_rollout(deployment.rollout)
    spec = inherit(base_revision(session, service, live), deployment)
    settled = settle(session, service.project, service.name or "", spec)
    check_rollout(rollout, live, "rollout.")
    check_room(rollout, live)
    apply_change(session, actor, service, deployment)
    check_targets(service.scaling["targets"], settled.spec.resources, "the new revision")

    revision = add_revision(session, cipher, actor, service, settled, rollout)
    stable = stable_among(live)
    if rollout.mode != "replace":
        purpose = f" as a {rollout.mode}, to get {share_in_words(rollout)}"
    else:
        purpose = f", to replace {label_of(stable)}" if stable else ""
    tell_of_new(session, revision, f"{actor.username} deployed {label_of(revision)}{purpose}.")
    if stable:
        warn_of_other_signature(session, revision, stable)
    announce(session, actor, "deploy", service, revision=revision.number, model=settled.spec.model, mode=rollout.mode)
    return revision


def add_revision(
    session: Session, cipher: Cipher, actor: Actor, service: Service, settled: Settled, rollout: Rollout
) -> Revision:
    role: Role = "next" if rollout.mode == "replace" else rollout.mode
    service.last_number += 1
    revision = Revision(
        uid=new_uid("r"),
        service=service,
        number=service.last_number,
        spec=settled.spec.model_dump(),
        version=settled.version,
        cluster=settled.cluster,
        group=settled.group,
        encrypted_token=cipher.encrypt(secrets.token_urlsafe(32).encode()),
        creator_id=actor.id,
        rollout=rollout.model_dump(),
        role=role,
    )
    session.add(revision)
    session.flush()
    return revision


def tell_of_new(session: Session, revision: Revision, message: str, type: str = "deployed") -> None:
    """Of one that has just got its role. As the next, it supersedes the one that was."""
    service = revision.service
    advice = "The service is stopped, so the rollout waits until it is started." if service.is_stopped else None
    tell(session, revision, type, message, next_step=advice)
    if revision.role == "next":
        for older in with_role(live_revisions(session, service), "next"):
            if older is not revision:
                cause = f"Revision {older.number} was superseded by revision {revision.number}."
                end_revision(session, older, "Retired", "Superseded", cause)


def _lock_or_create(session: Session, actor: Actor, project: Project, name: str, given: Deployment) -> Service:
    while True:  # another request may create or delete it meanwhile
        if found := find_service(session, project, name):
            if (locked := lock_service(session, found.id)) and locked.name is not None:
                return locked
        else:
            with suppress(AlreadyExistsError):
                return create_service(session, actor, project, name, given)

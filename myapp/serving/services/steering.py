"""What is done with revisions that exist. The caller has locked the service."""

from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.cipher import Cipher
from myapp.errors import ConflictError, InvalidInputError, blaming
from myapp.serving.models import LIVE, Revision, Service
from myapp.serving.revisions import end_revision, live_revisions
from myapp.serving.services.checks import check_rollout, settled_rollout
from myapp.serving.services.deploying import add_revision, tell_of_new
from myapp.serving.services.finding import base_revision, require_revision, stable_among, with_role
from myapp.serving.services.inputs import merged
from myapp.serving.services.rollbacks import RollbackPlan, plan_rollback
from myapp.serving.services.settling import settle
from myapp.serving.services.telling import announce, numbers_in_words, share_in_words
from myapp.serving.specs import ReplicaSpec, Rollout
from myapp.serving.timeline import label_of, tell


def change_rollout(session: Session, actor: Actor, revision: Revision, given: Rollout) -> None:
    _require_on_trial(revision, "has no rollout to change")
    rollout = settled_rollout(merged(revision.rollout, given))
    if rollout.mode != (mode := revision.rollout["mode"]):
        with blaming("mode"):
            raise InvalidInputError(f"The mode of revision {revision.number} stays {mode}. Promote it, or deploy anew.")
    check_rollout(rollout, [each for each in live_revisions(session, revision.service) if each is not revision])
    before, after = revision.rollout, rollout.model_dump()
    if not (
        changes := {field: {"from": before[field], "to": to} for field, to in after.items() if to != before[field]}
    ):
        return
    revision.rollout = after
    if changes.keys() & {"percent", "header"}:
        tell(session, revision, "weighted", f"{actor.username} gave {label_of(revision)} {share_in_words(rollout)}.")
    if changes.keys() & {"max_error_percent", "min_requests"}:
        rule = "is never rolled back for its errors"
        if rollout.max_error_percent is not None:
            rule = f"is rolled back above {rollout.max_error_percent:g}% of errors in {rollout.min_requests} requests"
        tell(session, revision, "changed", f"{actor.username} chose that {label_of(revision)} {rule}.")
    announce(session, actor, "change_rollout", revision.service, revision=revision.number, **changes)


def promote(session: Session, actor: Actor, revision: Revision) -> None:
    """A canary or a shadow begins to replace the stable revision. One that does so, or has, is left as it is."""
    if revision.phase in LIVE and revision.role in ("next", "stable"):
        return
    _require_on_trial(revision, "cannot be promoted")
    revision.role, revision.rollout = "next", revision.rollout | {"mode": "replace", "percent": None, "header": None}
    tell_of_new(session, revision, f"{actor.username} promoted {label_of(revision)}, to take all traffic.", "promoted")
    announce(session, actor, "promote", revision.service, revision=revision.number)


def withdraw(session: Session, actor: Actor, revision: Revision) -> None:
    """One that has ended is left as it is."""
    if revision.phase not in LIVE:
        return
    live = live_revisions(session, revision.service)
    if revision.role == "stable" or (revision.role == "next" and stable_among(live) is None):
        raise ConflictError(
            f"Revision {revision.number} is what the service answers with. Deploy another, roll back, or stop it."
        )
    end_revision(session, revision, "Retired", "Withdrawn", f"{actor.username} withdrew {label_of(revision)}.")
    announce(session, actor, "withdraw", revision.service, revision=revision.number)


def roll_back(session: Session, cipher: Cipher, actor: Actor, service: Service, to: int | None) -> None:
    live = live_revisions(session, service)
    with blaming("to"):
        plan = plan_rollback(session, service, live) if to is None else _plan_for(session, service, live, to)
    if isinstance(plan, str):
        raise ConflictError(plan)
    stable = stable_among(live)
    for revision in plan.withdraws:
        cause = f"{actor.username} rolled {label_of(revision)} back."
        if stable and not plan.restores:
            cause += f" Its traffic returns to {label_of(stable)}."
        end_revision(session, revision, "Retired", "RolledBack", cause)
    if old := plan.restores:
        # Judged by its errors, it could give way to the very revision that the user is fleeing.
        revision = _deploy_again(session, cipher, actor, old, Rollout(max_error_percent=None))
        revision.restores = old.number
        message = f"{actor.username} rolled back to {label_of(old)}, which is deployed as revision {revision.number}."
        tell_of_new(session, revision, message)
    withdrawn = [each.number for each in plan.withdraws]
    announce(session, actor, "roll_back", service, to=old.number if old else None, withdrawn=withdrawn)


def restart(session: Session, cipher: Cipher, actor: Actor, service: Service) -> None:
    """The same spec is rolled out again, so that no request is lost. It also tries a first rollout that failed."""
    live = live_revisions(session, service)
    if service.is_stopped:
        raise ConflictError(f"Service {service.name!r} is stopped. Start it instead.")
    if stable_among(live) and (coming := with_role(live, "next")):
        raise ConflictError(f"The rollout of {numbers_in_words(coming)} is under way. Wait for it, or roll it back.")
    base = base_revision(session, service, live)
    assert base
    revision = _deploy_again(session, cipher, actor, base, Rollout(max_error_percent=None))
    tell_of_new(session, revision, f"{actor.username} restarted the service, as {label_of(revision)}.")
    announce(session, actor, "restart", service, revision=revision.number)


def _plan_for(session: Session, service: Service, live: list[Revision], number: int) -> RollbackPlan | str:
    named, on_trial = require_revision(session, service, number), with_role(live, "next", "canary")
    if named is stable_among(live):
        return RollbackPlan(on_trial, None) if on_trial else f"Revision {number} already has all traffic."
    if named in live:
        return f"Revision {number} is still being tried, so there is no going back to it. Promote it, or wait for it."
    return RollbackPlan(on_trial, named)


def _deploy_again(session: Session, cipher: Cipher, actor: Actor, old: Revision, rollout: Rollout) -> Revision:
    service, spec = old.service, ReplicaSpec.model_validate(old.spec)
    if spec.model and old.version is None:  # a model of the same name may have been registered since
        raise ConflictError(f"{spec.model}, which revision {old.number} served, was deleted. Deploy another version.")
    settled = settle(session, service.project, service.name or "", spec)
    return add_revision(session, cipher, actor, service, settled, rollout)


def _require_on_trial(revision: Revision, consequence: str) -> None:
    if revision.phase not in LIVE:
        raise ConflictError(f"Revision {revision.number} has ended, and {consequence}. {revision.cause}")
    if revision.role == "stable":
        raise ConflictError(f"Revision {revision.number} is the stable one, and {consequence}.")

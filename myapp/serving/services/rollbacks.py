"""What a rollback would do. The page shows the same plan that the request then carries out."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.serving.models import Revision, Service
from myapp.serving.services.finding import stable_among, with_role
from myapp.serving.services.telling import numbers_in_words
from myapp.serving.specs import ReplicaSpec
from myapp.serving.timeline import label_of


@dataclass(frozen=True)
class RollbackPlan:
    withdraws: list[Revision]
    restores: Revision | None


def plan_rollback(session: Session, service: Service, live: list[Revision]) -> RollbackPlan | str:
    """Or why there is none. Each goes further back, so a second click never undoes the first."""
    stable, on_trial = stable_among(live), with_role(live, "next", "canary")
    if returning := [each for each in on_trial if each.restores]:
        return f"A rollback to revision {returning[0].restores} is under way. Wait for it, or withdraw it."
    if stable and on_trial:
        return RollbackPlan(on_trial, None)
    former = select(Revision).filter_by(service_id=service.id, role="stable", phase="Retired")
    origin = stable
    for each in (history := session.scalars(former.order_by(Revision.ended_at.desc(), Revision.id.desc())).all()):
        if origin and origin.restores in {older.number for older in history}:
            origin = each if each.number == origin.restores else origin
        elif not (stable and _are_alike(each, stable)) and (each.version_id or not each.spec["model"]):
            return RollbackPlan(on_trial, each)
        else:
            origin = each
    return "There is no earlier revision to go back to. Deploy a model, or name the revision that you want."


def _are_alike(one: Revision, other: Revision) -> bool:
    """A spec that an earlier release stored lacks the newer fields."""
    return ReplicaSpec.model_validate(one.spec) == ReplicaSpec.model_validate(other.spec)


def plan_in_words(plan: RollbackPlan, live: list[Revision]) -> str:
    if plan.restores:
        return f"Deploys {label_of(plan.restores)} again."
    stable = stable_among(live)
    assert stable
    return f"Withdraws {numbers_in_words(plan.withdraws)}, and {label_of(stable)} gets all traffic."

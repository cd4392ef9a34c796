"""As whom a slot runs."""

from sqlalchemy import update
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.projects.runners import require_runner_in
from myapp.schedules.models import Schedule, Slot


def require_runner(session: Session, schedule: Schedule, slot: Slot | None) -> Actor:
    """Whoever asked for the slot, or for the clock's slots whoever saved the schedule last."""
    advice = "Run the slot again" if slot and is_asked_for(slot) else "Save the schedule"
    user_id = runner_id_of(schedule, slot)
    return require_runner_in(session, schedule.project_id, user_id, f"{advice} to become its runner.")


def runner_id_of(schedule: Schedule, slot: Slot | None) -> int | None:
    return slot.requester_id if slot and is_asked_for(slot) else schedule.runner_id


def take_over_slots(session: Session, actor: Actor, schedule: Schedule) -> None:
    """Or what the actor has just written would run with the private workspace of whoever asked for a slot.

    Only one that has succeeded cannot get a new run without being asked for anew.
    """
    of_others = update(Slot).where(Slot.schedule_id == schedule.id, Slot.requester_id != actor.id)
    session.execute(of_others.where(Slot.state != "succeeded").values(requester_id=actor.id))


def is_asked_for(slot: Slot) -> bool:
    return slot.origin != "clock" or slot.requester_id is not None

"""Makes the checked submission of a slot. It only reads, so it holds up no writer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.database import utc_now
from myapp.engine.values import timestamp
from myapp.engine.variables import SCHEDULED_TIME
from myapp.pipelines.macros import Macros
from myapp.pipelines.naming import SCHEDULE_LABEL, SLOT_LABEL
from myapp.pipelines.running import RunRequest, prepare_run
from myapp.projects.models import Project
from myapp.projects.runners import username_of
from myapp.runs.queueing.destinations import LOWEST_PRIORITY, Destination
from myapp.runs.submitting import RUN_NAME_ANNOTATION, Checked
from myapp.schedules.finding import timing_of, version_of, versions_of
from myapp.schedules.models import Schedule, Slot
from myapp.schedules.moments import shown
from myapp.schedules.parameters import SlotFacts, fill_parameters
from myapp.schedules.runners import require_runner, runner_id_of
from myapp.sizing.applying import Sized, size_for_schedule
from myapp.storage import Storage


@dataclass(frozen=True)
class SlotSubmission:
    runner: Actor
    checked: Checked
    sized: Sized


class Preparer:
    """Lives for one transaction, and asks only once for what its slots have in common."""

    def __init__(self, session: Session, storage: Storage, expected_schedules: Sequence[int] = ()) -> None:
        self._session, self._storage = session, storage
        self._runners: dict[tuple[int, int | None], Actor] = {}
        self._versions = versions_of(session, expected_schedules)
        self._project_name = cache(lambda project_id: session.get_one(Project, project_id).name)
        self._username = cache(partial(username_of, session))

    def submission(self, schedule: Schedule, slot: Slot, now: datetime) -> SlotSubmission:
        if (who := (schedule.project_id, runner_id_of(schedule, slot))) not in self._runners:
            self._runners[who] = require_runner(self._session, schedule, slot)
        runner = self._runners[who]
        sized = size_for_schedule(self._session, schedule.id, self.check(runner, schedule, slot.at), now)
        checked = _marked(sized.checked, schedule, slot)
        return SlotSubmission(runner, _giving_way(checked) if slot.backfill_id else checked, sized)

    def check(self, runner: Actor, schedule: Schedule, at: datetime) -> Checked:
        if (what := (schedule.pipeline_id, schedule.version)) not in self._versions:
            self._versions[what] = version_of(self._session, schedule)
        project, request = self._project_name(schedule.project_id), self.request(runner, schedule, at)
        return prepare_run(self._session, self._storage, runner, project, *self._versions[what], request)

    def request(self, runner: Actor, schedule: Schedule, at: datetime) -> RunRequest:
        options = schedule.run_options
        destination = Destination(options["cluster"], tuple(options["groups"]), options["priority"])
        values = self.parameters(runner, schedule, at)
        request = RunRequest(values, destination=destination, experiment=options["experiment"])
        if schedule.macros:
            title = f"{schedule.name} {shown(at, timing_of(schedule).zone)}"
            macros = Macros(utc_now(), at, cache(partial(self._index, schedule, at)))
            request = replace(request, annotations={RUN_NAME_ANNOTATION: title}, macros=macros)
        return request

    def parameters(self, runner: Actor, schedule: Schedule, at: datetime) -> dict[str, str]:
        timing, creator = timing_of(schedule), self._username(schedule.creator_id) or ""
        facts = SlotFacts(at, timing.before(at), timing.zone, creator, runner.username)
        return fill_parameters(schedule.parameters, facts)

    def _index(self, schedule: Schedule, at: datetime) -> int:
        """Counted from the slots, so that several that start at once differ, and a slot's retries agree."""
        earlier = select(func.count(Slot.id)).where(Slot.schedule_id == schedule.id, Slot.at < at)
        return (self._session.scalar(earlier.where(Slot.state.not_in(("skipped", "ignored")))) or 0) + 1


def _marked(checked: Checked, schedule: Schedule, slot: Slot) -> Checked:
    workflow = checked.prepared.workflow
    added = {
        "labels": {SCHEDULE_LABEL: str(schedule.id), SLOT_LABEL: str(int(slot.at.timestamp()))},
        "annotations": {SCHEDULED_TIME: timestamp(slot.at)},
    }
    metadata = {name: {**(workflow["metadata"].get(name) or {}), **values} for name, values in added.items()}
    marked = {**workflow, "metadata": workflow["metadata"] | metadata}
    return replace(checked, prepared=replace(checked.prepared, workflow=marked))


def _giving_way(checked: Checked) -> Checked:
    """Where CPUs or quota are short, the live slot's run then goes before all of a backfill's."""
    usual = checked.prepared.priority if checked.destination.priority is None else checked.destination.priority
    return replace(checked, destination=replace(checked.destination, priority=max(usual - 1, LOWEST_PRIORITY)))

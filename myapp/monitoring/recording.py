"""Stores readings."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from myapp.database import Database
from myapp.monitoring.gangs import joint_outcome, sum_peaks
from myapp.monitoring.models import Figures, Gap, Sample, TaskUsage, sample_class
from myapp.monitoring.readings import MemberKey, Outcomes, Reading
from myapp.monitoring.tally import add_reading, tally_of
from myapp.monitoring.thinning import MOST_SAMPLES, thinned
from myapp.runs.kubernetes.observing.upserting import in_batches

_FIRST_REPORT_SECONDS = 90
"""How long a new pod may be unknown to a kubelet or a Prometheus before that is worth saying."""


def record(database: Database, outcomes: Outcomes, now: datetime) -> None:
    """A gang's members must all be in one call."""
    gangs: dict[int, dict[int, Reading | Gap]] = defaultdict(dict)
    for key, outcome in outcomes.items():
        if isinstance(key, MemberKey):
            gangs[key.gang_id][key.rank] = outcome
    for ids in in_batches(sorted({*gangs, *(key for key in outcomes if isinstance(key, int))})):
        with database.write() as session:
            rows = select(TaskUsage).where(TaskUsage.id.in_(ids)).order_by(TaskUsage.id).with_for_update()
            for usage in session.scalars(rows).all():
                if usage.finished_at:
                    continue
                if usage.id in gangs:
                    _note_gang(session, usage, gangs[usage.id], now)
                else:
                    _note(session, usage, outcomes[usage.id], now)


def samples_of(session: Session, usage: Figures) -> list[Sample]:
    kind = sample_class(usage)
    return list(session.scalars(select(kind).filter_by(usage_id=usage.id).order_by(kind.at)))


def _note_gang(session: Session, gang: TaskUsage, by_rank: Mapping[int, Reading | Gap], now: datetime) -> None:
    outcomes = {member: by_rank[member.rank] for member in gang.members if member.rank in by_rank}
    for member, outcome in outcomes.items():
        _note(session, member, outcome, now)
    _note(session, gang, joint_outcome(outcomes), now)
    sum_peaks(gang)


def _note(session: Session, usage: Figures, outcome: Reading | Gap, now: datetime) -> None:
    usage.seconds = max(0, (now - usage.started_at).total_seconds())
    if isinstance(outcome, Reading):
        _store(session, usage, outcome, now)
    elif outcome != "NotReported" or _is_overdue(usage, now):
        usage.gap = outcome


def _is_overdue(usage: Figures, now: datetime) -> bool:
    return (now - (usage.sampled_at or usage.started_at)).total_seconds() > _FIRST_REPORT_SECONDS


def _store(session: Session, usage: Figures, reading: Reading, now: datetime) -> None:
    if (sample := add_reading(usage, reading, now)) is None:
        return
    if (tally := tally_of(usage)).stored_samples <= MOST_SAMPLES:
        session.add(sample)
        return
    kept = thinned([*samples_of(session, usage), sample], usage.started_at)
    session.execute(delete(sample_class(usage)).filter_by(usage_id=usage.id))
    session.add_all(kept)
    tally.stored_samples = len(kept)
    usage.tally = tally.stored()

"""What the tasks of recent runs used. A run counts once for each template, with the most that any item used."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, case, func, select
from sqlalchemy.orm import Session

from myapp.clusters.models import KUBERNETES, Cluster
from myapp.engine.state import NodeType, Phase
from myapp.monitoring.entries import OUT_OF_MEMORY, template_key
from myapp.monitoring.models import MemberUsage, TaskUsage
from myapp.runs.models import Run, RunDocument, RunLabel, RunNode
from myapp.sizing.amounts import Resource
from myapp.sizing.declared import declared_tasks

RUNS_SEARCHED = 50
RUNS_USED = 20


@dataclass(frozen=True)
class Use:
    """Of one template in one run."""

    run_id: int
    succeeded: bool
    """Whether any item did. Only then is it known to have shown all that it needs."""
    items: int
    seconds: float
    """Of all items and members together."""
    cpu: float | None
    cpu_limit: int | None
    """Only where it is enforced."""
    memory: int | None

    def of(self, resource: Resource) -> float | None:
        return self.cpu if resource == "cpu" else self.memory


@dataclass(frozen=True)
class Kill:
    """The template ran out of memory in one run."""

    run_id: int
    at: datetime
    memory: int
    """What it had, which was too little."""


@dataclass
class Evidence:
    """Newest first."""

    uses: list[Use] = field(default_factory=list)
    kills: list[Kill] = field(default_factory=list)


def recent_runs(session: Session, project_id: int, label: str, value: int) -> list[int]:
    labelled = select(RunLabel.run_id).filter_by(name=label, value=str(value)).join(Run)
    newest = labelled.where(Run.project_id == project_id).order_by(RunLabel.run_id.desc())
    return list(session.scalars(newest.limit(RUNS_SEARCHED)))


def gather(session: Session, run_ids: Sequence[int]) -> defaultdict[str, Evidence]:
    """By template."""
    found: defaultdict[str, Evidence] = defaultdict(Evidence)
    measured_kills = _gather_uses(session, run_ids, found)
    for template, kill in _kills(session, run_ids, measured_kills):
        uses = found[template].uses
        if len(uses) < RUNS_USED or kill.run_id >= uses[-1].run_id:
            found[template].kills.append(kill)
    return found


def _gather_uses(
    session: Session, run_ids: Sequence[int], found: defaultdict[str, Evidence]
) -> dict[tuple[str, int], int]:
    """Returns what those had that were killed, by template and run."""
    usage = TaskUsage

    def own(name: str) -> ColumnElement[Any]:
        """A size is that of each member, so a gang's members count like the items of a loop."""
        return case((MemberUsage.id.is_(None), getattr(usage, name)), else_=getattr(MemberUsage, name))

    had = func.coalesce(own("memory_limit"), own("memory_peak"), own("memory_request"))
    # Any process is busy for the moment that it takes to start, so one shorter than a second is spread over that.
    cpu = case((own("seconds") < 1, own("cpu_high") * own("seconds")), else_=own("cpu_high"))
    query = (
        select(
            usage.template,
            usage.run_id,
            func.max(case((usage.phase == str(Phase.SUCCEEDED), 1), else_=0)).label("succeeded"),
            func.count(usage.id.distinct()).label("item_count"),
            func.sum(usage.seconds).label("seconds"),
            func.max(cpu).label("cpu"),
            func.max(case((Cluster.kind == KUBERNETES, own("cpu_limit")))).label("cpu_limit"),
            func.max(own("memory_peak")).label("memory"),
            func.max(case((func.coalesce(MemberUsage.out_of_memory, usage.out_of_memory), had))).label("killed_with"),
        )
        .join(Cluster, Cluster.id == usage.cluster_id)
        .outerjoin(MemberUsage, MemberUsage.gang_id == usage.id)
        .where(usage.run_id.in_(run_ids), usage.finished_at.is_not(None))
        .group_by(usage.template, usage.run_id)
        .order_by(usage.run_id.desc())
    )
    kills = {}
    for row in session.execute(query):
        if row.killed_with:
            kills[row.template, row.run_id] = row.killed_with
        if len(uses := found[row.template].uses) < RUNS_USED:
            figures = (row.seconds, row.cpu, row.cpu_limit, row.memory)
            uses.append(Use(row.run_id, bool(row.succeeded), row.item_count, *figures))
    return kills


def _kills(session: Session, run_ids: Sequence[int], measured: dict[tuple[str, int], int]) -> list[tuple[str, Kill]]:
    """From the runs' own rows: a retry may start before the use of the attempt that was killed has been stored."""
    killed = select(RunNode.run_id, RunNode.finished_at, RunNode.details).filter_by(
        reason=OUT_OF_MEMORY, type=str(NodeType.POD)
    )
    killed = killed.where(RunNode.run_id.in_(run_ids), RunNode.finished_at.is_not(None)).order_by(RunNode.finished_at)
    times = {(template_key(details), run_id): at for run_id, at, details in session.execute(killed)}
    kills = []
    for (template, run_id), at in times.items():
        memory = measured.get((template, run_id)) or _declared_memory(session, run_id, template)
        if memory and at:
            kills.append((template, Kill(run_id, at, memory)))
    return sorted(kills, key=lambda pair: pair[1].run_id, reverse=True)


def _declared_memory(session: Session, run_id: int, template: str) -> int | None:
    document = session.get_one(RunDocument, run_id)
    task = declared_tasks(document.workflow, document.library).get(template)
    return task.asks["memory"].ceiling if task else None

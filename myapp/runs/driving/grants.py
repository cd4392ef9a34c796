"""Counts the CPU, memory and GPUs that tasks hold against the machine."""

from collections import Counter

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from myapp.clusters.models import Cluster
from myapp.compute.capacity import CPU, GPU, MEMORY, Amounts, Machine
from myapp.runs.models import ResourceGrant


class Ledger:
    """A cluster's grants, good for one transaction."""

    def __init__(self, session: Session, cluster_id: int, machine: Machine) -> None:
        session.execute(select(Cluster.id).filter_by(id=cluster_id).with_for_update())  # one driver grants at a time
        self._session, self._cluster_id, self._machine = session, cluster_id, machine
        self.held: Counter[str] = Counter()
        self._held_by_daemons: Counter[str] = Counter()
        self._busy_gpus: set[int] = set()
        self.runs_with_daemons: set[int] = set()
        for grant in session.scalars(select(ResourceGrant).filter_by(cluster_id=cluster_id)):
            self._count(grant)

    def lacking(self, amounts: Amounts) -> list[str]:
        return [name for name, amount in amounts.items() if self.held[name] + amount > self._machine.capacity(name)]

    def is_deadlock(self, run_id: int, lacking: list[str]) -> bool:
        """Whether only daemons hold what the run lacks, while its own daemon waits for the run to go on."""
        return run_id in self.runs_with_daemons and all(
            self.held[name] == self._held_by_daemons[name] for name in lacking
        )

    def grant(self, run_id: int, task_id: str, amounts: Amounts, *, daemon: bool) -> tuple[int, ...]:
        """Returns the indexes of the task's GPUs."""
        wanted = amounts.get(GPU, 0)
        free = (index for index in range(wanted + len(self._busy_gpus)) if index not in self._busy_gpus)
        grant = ResourceGrant(
            cluster_id=self._cluster_id,
            run_id=run_id,
            task_id=task_id,
            millicores=amounts.get(CPU, 0),
            memory=amounts.get(MEMORY, 0),
            gpus=[next(free) for _ in range(wanted)],
            daemon=daemon,
        )
        self._session.add(grant)
        self._count(grant)
        return tuple(grant.gpus)

    def _count(self, grant: ResourceGrant) -> None:
        amounts = {CPU: grant.millicores, MEMORY: grant.memory, GPU: len(grant.gpus)}
        self.held.update(amounts)
        if grant.daemon:
            self._held_by_daemons.update(amounts)
            self.runs_with_daemons.add(grant.run_id)
        self._busy_gpus.update(grant.gpus)


def granted_gpus(session: Session, run_id: int, task_id: str) -> tuple[int, ...] | None:
    """None if the task has no grant."""
    gpus = session.scalar(select(ResourceGrant.gpus).filter_by(run_id=run_id, task_id=task_id))
    return None if gpus is None else tuple(gpus)


def revoke(session: Session, run_id: int, task_id: str) -> None:
    session.execute(delete(ResourceGrant).filter_by(run_id=run_id, task_id=task_id))

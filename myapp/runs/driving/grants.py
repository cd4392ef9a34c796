"""Counts the CPU, memory and GPUs that tasks and reservations hold against the machine."""

from collections import Counter
from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from myapp.clusters.models import Cluster
from myapp.compute.capacity import CPU, GPU, GPU_SHARE, MEMORY, WHOLE_GPU, Amounts, Machine, describe
from myapp.engine.diagnosis import Diagnosis
from myapp.runs.models import ResourceGrant
from myapp.runs.queueing.models import Reservation


class Ledger:
    """A cluster's grants, good for one transaction."""

    def __init__(self, session: Session, cluster_id: int, machine: Machine) -> None:
        session.execute(select(Cluster.id).filter_by(id=cluster_id).with_for_update())  # one driver grants at a time
        self._session, self._cluster_id, self._machine = session, cluster_id, machine
        self.held: Counter[str] = Counter()
        self._held_by_daemons: Counter[str] = Counter()
        self._busy_gpus: set[int] = set()
        self._shares: Counter[int] = Counter()
        """By a GPU's index, the thousandths of it that reservations hold."""
        self.runs_with_daemons: set[int] = set()
        for grant in session.scalars(select(ResourceGrant).filter_by(cluster_id=cluster_id)):
            self._count(grant)
        self.lasting: Counter[str] = Counter()
        """The part of `held` that reservations have, which no task's end will free."""
        self._awaited: list[Amounts] = []
        for reservation in session.scalars(select(Reservation).filter_by(cluster_id=cluster_id)):
            if reservation.admitted_at:
                self._count_reservation(reservation)
            else:
                self._awaited.append(reservation.amounts or {})

    def lacking(self, amounts: Amounts) -> list[str]:
        return self._beyond(self.held, amounts)

    def lacking_for_long(self, amounts: Amounts) -> list[str]:
        """What it would lack even if every task ended."""
        return self._beyond(self.lasting, amounts)

    def kept_for_others(self, amounts: Amounts, for_gangs: Counter[str]) -> list[str]:
        """What it would take from gangs ahead of it, and from reservations that wait only for tasks to end."""
        if not self._awaited and not for_gangs:
            return []
        kept = sum(
            (Counter(self._added_by(each)) for each in self._awaited if not self.lacking_for_long(each)), for_gangs
        )
        return [name for name in self._beyond(self.held + kept, amounts) if kept[name]]

    def why_lacking(self, resource: str, amounts: Amounts) -> Diagnosis:
        asked = describe({name: amounts[name] for name in (resource, GPU_SHARE) if name in amounts})
        held, capacity = (describe({resource: n}) for n in (self.held[resource], self._machine.capacity(resource)))
        holders, next_step = "other tasks", "It starts when they end."
        if self.lasting[resource]:
            only_those = self.lasting[resource] == self.held[resource]
            holders = "services, notebooks or shells" if only_those else "other tasks, services, notebooks or shells"
            next_step = "It starts when enough of them end. The Notebooks page can stop a notebook."
        cause = f"it asks for {asked}, and {holders} hold {held} of this machine's {capacity}"
        cause += "" if self.lacking(amounts) else " and are ahead of it for the rest"
        return Diagnosis("Resources", cause, f"{next_step} A lower request may fit sooner.")

    def _beyond(self, taken: Counter[str], amounts: Amounts) -> list[str]:
        added = self._added_by(amounts)
        return [name for name, amount in added.items() if taken[name] + amount > self._machine.capacity(name)]

    def _added_by(self, amounts: Amounts) -> Amounts:
        """A GPU is held once, however many share it."""
        left_out = (GPU_SHARE, GPU) if self._shared_gpu(amounts) else (GPU_SHARE,)
        return {name: amount for name, amount in amounts.items() if name not in left_out}

    def _shared_gpu(self, amounts: Amounts) -> list[int]:
        """The fullest that still has room for its share, if any does."""
        share = amounts.get(GPU_SHARE, WHOLE_GPU)
        return [index for index, held in self._shares.most_common() if held + share <= WHOLE_GPU][:1]

    def is_deadlock(self, run_id: int, lacking: list[str]) -> bool:
        """Whether only daemons hold what the run lacks, while its own daemon waits for the run to go on."""
        return run_id in self.runs_with_daemons and all(
            self.held[name] == self._held_by_daemons[name] + (0 if name == GPU else self.lasting[name])
            for name in lacking
        )

    def grant(self, run_id: int, task_id: str, amounts: Amounts, *, daemon: bool) -> tuple[int, ...]:
        """Returns the indexes of the task's GPUs."""
        grant = ResourceGrant(
            cluster_id=self._cluster_id,
            run_id=run_id,
            task_id=task_id,
            millicores=amounts.get(CPU, 0),
            memory=amounts.get(MEMORY, 0),
            gpus=self._free_gpus(amounts),
            daemon=daemon,
        )
        self._session.add(grant)
        self._count(grant)
        return tuple(grant.gpus)

    def admit(self, reservation: Reservation, now: datetime) -> None:
        amounts = reservation.amounts or {}
        reservation.gpus, reservation.admitted_at = self._shared_gpu(amounts) or self._free_gpus(amounts), now
        self._count_reservation(reservation)

    def _free_gpus(self, amounts: Amounts) -> list[int]:
        wanted = amounts.get(GPU, 0)
        return [index for index in range(wanted + len(self._busy_gpus)) if index not in self._busy_gpus][:wanted]

    def _count_reservation(self, reservation: Reservation) -> None:
        amounts = dict(reservation.amounts or {})
        if share := amounts.pop(GPU_SHARE, None):
            amounts[GPU] = int(reservation.gpus[0] not in self._shares)
            self._shares[reservation.gpus[0]] += share
        self.held.update(amounts)
        self.lasting.update(amounts)
        self._busy_gpus.update(reservation.gpus)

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

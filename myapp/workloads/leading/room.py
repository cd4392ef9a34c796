"""A workload's share of the machine or of its group's quota, which it holds from its admission to its end."""

from typing import cast

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from myapp.clusters.models import LOCAL, Cluster
from myapp.compute.capacity import GPU_SHARE, Machine, amounts_for, describe, gpu_share_of
from myapp.compute.workloads import Spec
from myapp.database import notify_after_commit, utc_now
from myapp.engine.diagnosis import Diagnosis, SetupError
from myapp.runs.driving.grants import Ledger
from myapp.runs.queueing.estimating import estimate
from myapp.runs.queueing.models import Reservation
from myapp.settings import Settings
from myapp.wake import DRIVERS
from myapp.workloads.models import Workload

NO_GROUP = Diagnosis("NoGroup", "its resource group was deleted", "Choose another group for it.")


class Room:
    def __init__(self, settings: Settings) -> None:
        self._machine = Machine(settings.local_cpus, settings.local_memory, settings.local_gpus)

    def ask(self, session: Session, workload: Workload) -> None:
        """Raises SetupError if this machine could never hold it."""
        spec = cast(Spec, workload.spec)
        template = spec["template"]
        reservation = Reservation(holder=workload.uid, project_id=workload.project_id, cluster_id=workload.cluster_id)
        if workload.cluster.kind == LOCAL:
            share = spec.get("shares_gpu") and gpu_share_of(template)
            reservation.amounts = amounts_for(template, self._machine) | ({GPU_SHARE: share} if share else {})
            # `look` needs this lock. On MySQL, to ask for it after the insert's shared one deadlocks with a driver.
            session.execute(select(Cluster.id).filter_by(id=workload.cluster_id).with_for_update())
        elif workload.group_id is None:
            raise SetupError(NO_GROUP.reason, NO_GROUP.cause, NO_GROUP.next_step)
        else:
            alone = {"entrypoint": "it", "templates": [{**template, "name": "it", "daemon": False}]}
            demand = estimate({"kind": "Workflow", "metadata": {"name": workload.uid}, "spec": alone}, [])
            reservation.group_id, reservation.demand = workload.group_id, demand.dump()
            notify_after_commit(session, DRIVERS)
        session.add(reservation)

    def look(self, session: Session, workload: Workload) -> Reservation | None:
        """On this machine it is admitted here, if it fits. On Kubernetes that is the queue's doing."""
        reservation = reservation_of(session, workload)
        if reservation is None or reservation.admitted_at or reservation.amounts is None:
            return reservation
        ledger, amounts = Ledger(session, reservation.cluster_id, self._machine), reservation.amounts
        if lacking := ledger.lacking(amounts):
            why = ledger.why_lacking(lacking[0], amounts)
            if reservation.cause is None:  # its figures change with every task
                reservation.reason, reservation.cause, reservation.next_step = why.reason, why.cause, why.next_step
        else:
            ledger.admit(reservation, utc_now())
            reservation.cause = f"Resources obtained: {describe(amounts)}." if amounts else None
        return reservation


def reservation_of(session: Session, workload: Workload) -> Reservation | None:
    return session.scalar(select(Reservation).filter_by(holder=workload.uid))


def give_back(session: Session, workload: Workload) -> None:
    session.execute(delete(Reservation).filter_by(holder=workload.uid))
    notify_after_commit(session, DRIVERS)

"""The workloads that are up, on their way up or down, or deleted but still there."""

from sqlalchemy import or_, select

from myapp.workloads.models import AT_REST, Workload

UNSETTLED = (
    select(
        *(Workload.id, Workload.uid, Workload.kind, Workload.project_id, Workload.owner_id),
        *(Workload.phase, Workload.start, Workload.wanted_start),
    )
    .where(or_(Workload.phase.not_in(AT_REST), Workload.wanted_start.is_not(None), Workload.name.is_(None)))
    .order_by(Workload.id)
)

from datetime import datetime

from sqlalchemy import select

from myapp.background import background_task
from myapp.database import utc_now
from myapp.home import Installation
from myapp.workloads.idling import LOOK
from myapp.workloads.models import Workload


@background_task(LOOK)
def look_for_idle(installation: Installation) -> datetime | None:
    with installation.database.read() as session:
        if session.scalar(select(Workload.id).limit(1)) is None:
            return None
    from myapp.workloads.culling import cull

    return cull(installation, utc_now())

from datetime import datetime

from sqlalchemy import select

from myapp.background import background_task
from myapp.home import Installation
from myapp.tuning.in_pipelines.models import AttendedTask
from myapp.tuning.topics import ENDED


@background_task(ENDED)
def attend_to_tasks(installation: Installation) -> datetime | None:
    with installation.database.read() as session:
        if session.scalar(select(AttendedTask.run_id).limit(1)) is None:
            return None
    from myapp.tuning.in_pipelines.attending import attend  # a worker without such tasks never loads it

    return attend(installation)

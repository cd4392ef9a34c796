"""`cubeyard delete`"""

from contextlib import closing

from sqlalchemy import select

from myapp.cleanup.purging import purge_deleted_runs
from myapp.cli.calling import AtHome, routes
from myapp.cli.runs.arguments import RunArgument
from myapp.cli.runs.text import remark
from myapp.database import utc_now
from myapp.home import Installation
from myapp.runs.api.reading import read_run
from myapp.runs.api.steering import delete_run
from myapp.runs.driving.standing_in import standing_in
from myapp.runs.models import Run
from myapp.wake import CHANGES


def delete(run: RunArgument) -> None:
    """Delete a run for good, with its logs and artifacts. One that has not ended is terminated."""
    with routes() as opened:
        found = opened.call(read_run, run)
        opened.call(delete_run, found.id)
        remark(f"Run {found.name} is deleted.")
        if isinstance(opened, AtHome):  # where there may be no server to do the rest
            _await_end(opened.installation, found.id)
            purge_deleted_runs(opened.installation, utc_now())


def _await_end(installation: Installation, uid: str) -> None:
    def unfinished() -> Run | None:
        with installation.database.read() as session:
            return session.scalar(select(Run).filter_by(uid=uid, finished_at=None))

    if run := unfinished():
        with closing(installation.wake.listen(CHANGES)) as changes, standing_in(installation, run) as driver:
            while unfinished():
                if driver.done():
                    driver.result()
                changes.wait(1)

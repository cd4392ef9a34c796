"""The folders in which attempts work."""

import shutil
from pathlib import Path

from sqlalchemy import select

from myapp.data.operations.leasing import Attempt
from myapp.data.operations.models import Operation
from myapp.home import Home, Installation


def scratch_of(home: Home, attempt: Attempt) -> Path:
    return home.scratch / "operations" / f"{attempt.operation_id}.{attempt.number}"


def remove_scratch(home: Home, attempt: Attempt) -> None:
    shutil.rmtree(scratch_of(home, attempt), ignore_errors=True)


def sweep_scratch(installation: Installation) -> None:
    """Removes what killed processes left. A folder is made only after its claim, so none in use is mistaken."""
    home = installation.home
    folders = set(home.scratch.glob("operations/*"))
    with installation.database.read() as session:
        running = session.execute(select(Operation.id, Operation.attempt).filter_by(phase="Running")).all()
    for folder in folders - {scratch_of(home, Attempt(*row)) for row in running}:
        shutil.rmtree(folder, ignore_errors=True)

"""The workloads of a build: one for each stage, and one at a time."""

import time

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.actors import find_actor
from myapp.accounts.models import User
from myapp.errors import ConflictError
from myapp.images.building.kinds import ImageBuild
from myapp.images.jobs import Job
from myapp.images.models import Build
from myapp.projects.access import require_project
from myapp.workloads.keeping import create_workload, delete_workload
from myapp.workloads.models import AT_REST, Workload
from myapp.workloads.setups import Setup
from myapp.workloads.targets import Target, target_of

_LOOK_SECONDS = 0.2
_DELETED = "The build's workload was deleted. Ask for the build again."


class Deadline:
    def __init__(self, seconds: int) -> None:
        self._seconds, self._at = seconds, time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self._at - time.monotonic()

    @property
    def cause(self) -> str:
        return f"The build reached its time limit of {self._seconds:,} s. Give it a longer one, or shorten its steps."

    def postpone(self, seconds: float) -> None:
        self._at += seconds


def start(job: Job, setup: Setup, deadline: Deadline) -> Target:
    """It takes the place of the one before, which may also be a killed worker's. Returns once it runs."""
    with job.write() as (session, build):
        discard(session, build)
        if (author := find_actor(session, User.id == build.author_id)) is None:
            raise ConflictError("The user who asked for the build is gone or deactivated. Ask for it again.")
        project = require_project(session, author, build.project.name, "developer")
        build.workload = create_workload(session, author, project, ImageBuild.name, None, setup, {"build": build.id})
        workload_id = build.workload.id
    told = ""
    while True:
        began = time.monotonic()
        with job.installation.database.read() as session:
            if (workload := session.get(Workload, workload_id)) is None:
                raise ConflictError(_DELETED)
            if trouble := _trouble(workload):
                raise ConflictError(trouble)
            if workload.shown_phase == "Running":
                return target_of(session, job.installation.cipher, workload)
            is_queued = workload.shown_phase == "Pending"
            why = " ".join(filter(None, (workload.cause, workload.next_step))) or f"Starting {setup.image}"
        if why != told:
            job.step(told := why)
            job.say(why)
        job.sleep(_LOOK_SECONDS)
        if is_queued:
            deadline.postpone(time.monotonic() - began)
        elif deadline.left <= 0:
            raise ConflictError(f"{deadline.cause} It was still at this: {why}")


def trouble_of(job: Job, target: Target) -> str | None:
    """Why the workload is no longer up, if it is not."""
    with job.installation.database.read() as session:
        workload = session.scalar(select(Workload).filter_by(id=target.id, start=target.start))
        return _trouble(workload) if workload else _DELETED


def discard(session: Session, build: Build) -> None:
    if build.workload and build.workload.name is not None:
        delete_workload(session, None, build.workload)
    build.workload = None


def _trouble(workload: Workload) -> str | None:
    if workload.name is None:
        return _DELETED
    if workload.shown_phase not in (*AT_REST, "Stopping"):
        return None
    said = " ".join(filter(None, (workload.stop_cause or workload.cause, workload.next_step)))
    return f"The build's workload has ended. {said}".strip()

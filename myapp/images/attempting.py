"""One attempt at a build, from its claim to its end."""

import logging
from contextlib import suppress

from myapp.errors import RefusedError
from myapp.home import Installation
from myapp.images import publishing, saving
from myapp.images.builds import end_build
from myapp.images.jobs import Interrupted, Job
from myapp.images.models import Build

_log = logging.getLogger(__name__)


def attempt(installation: Installation, build: Build) -> None:
    with suppress(Interrupted), Job(installation, build) as job:
        try:
            _carry_out(job)
        except RefusedError as error:
            _fail(job, str(error))
        except Exception:
            _log.exception("Build %s failed.", build.id)
            _fail(job, "Cubeyard itself failed. Try again. An admin finds the cause in the worker's log.")


def _carry_out(job: Job) -> None:
    job.hide_project_secrets()
    if job.build.attempt > 1:
        job.say("The worker that had this build was lost, and another goes on.")
    if publishing.was_published(job):
        publishing.succeed(job)
        return
    publishing.require_free_tag(job)
    if job.build.method == "shell":
        saving.save_shell(job)
    else:
        from myapp.images.building.running import run

        run(job)


def _fail(job: Job, cause: str) -> None:
    job.end_log()
    with job.write() as (session, build):
        end_build(session, build, "Failed", job.masked(cause))

"""A worker without such steps never loads their code."""

from datetime import datetime

from cubeyard.workflow.duties import DEPLOY, REGISTER
from myapp.background import background_task
from myapp.home import Installation
from myapp.runs.attending import TaskKey
from myapp.runs.step_tending import tend_steps
from myapp.serving.in_pipelines.topics import TOPICS


@background_task(TOPICS[REGISTER])
def attend_to_registrations(installation: Installation) -> datetime | None:
    return tend_steps(installation, lambda duty: duty is REGISTER, _register)


@background_task(TOPICS[DEPLOY])
def attend_to_deployments(installation: Installation) -> datetime | None:
    return tend_steps(installation, lambda duty: duty is DEPLOY, _deploy)


def _register(installation: Installation, key: TaskKey) -> bool:
    from myapp.serving.in_pipelines.registering import advance

    return advance(installation, key)


def _deploy(installation: Installation, key: TaskKey) -> bool:
    from myapp.serving.in_pipelines.deploying import advance

    return advance(installation, key)

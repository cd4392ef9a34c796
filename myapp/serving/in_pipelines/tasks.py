from datetime import datetime

from cubeyard.workflow.duties import DEPLOY, REGISTER
from myapp.background import background_task
from myapp.home import Installation
from myapp.serving.in_pipelines.attending import attend
from myapp.serving.in_pipelines.finding import TOPICS


@background_task(TOPICS[REGISTER])
def attend_to_registrations(installation: Installation) -> datetime | None:
    return attend(installation, REGISTER)


@background_task(TOPICS[DEPLOY])
def attend_to_deployments(installation: Installation) -> datetime | None:
    return attend(installation, DEPLOY)

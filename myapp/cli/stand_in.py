"""Lets a command that follows a run attend to the steps that wait for the platform, for as long as no worker does."""

import time

from cubeyard.workflow.duties import DEPLOY, REGISTER
from myapp.data.operations import tasks as operations
from myapp.data.operations.topics import DUE, STEPS
from myapp.home import Installation
from myapp.runs.step_tending import LOOK_AGAIN
from myapp.serving.in_pipelines import tasks as serving
from myapp.serving.in_pipelines.topics import TOPICS

_TASKS = {
    TOPICS[REGISTER]: serving.attend_to_registrations,
    TOPICS[DEPLOY]: serving.attend_to_deployments,
    STEPS: operations.attend_to_steps,
    DUE: operations.keep_a_dispatcher,
}


class StandIn:
    def __init__(self, installation: Installation) -> None:
        self._installation, self._next_look = installation, time.monotonic() + LOOK_AGAIN.total_seconds()

    def look(self) -> None:
        if time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + LOOK_AGAIN.total_seconds()
        for topic, task in _TASKS.items():
            if not self._installation.wake.has_listeners(topic):
                task(self._installation)

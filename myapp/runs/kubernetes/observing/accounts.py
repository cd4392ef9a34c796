"""What was made of a pod, and what the timeline has said of it. The fields are stored data."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from myapp.compute.kubernetes.causes.evidence import Patience
from myapp.engine.diagnosis import Diagnosis


class Wait(BaseModel):
    diagnosis: Diagnosis
    message: str
    patience: Patience
    since: datetime
    """By this machine's clock, so that a grace period does not depend on the cluster's."""


class Account(BaseModel):
    format: Literal[1] = 1
    containers: tuple[str, ...] = ()
    is_agent: bool = False
    is_stand_in: bool = False
    host: str | None = None
    running_at: datetime | None = None
    exit_code: int | None = None
    exited_at: datetime | None = None
    is_saving: bool = False
    """These three are of a gang's member: the end of its command, and whether Argo's executor is still at work."""
    wait: Wait | None = None
    """The present one, or that in which it ended."""
    failure: Diagnosis | None = None
    message: str = ""
    culprit: str | None = None
    has_untold: bool = False
    """Its node was not in the run's graph when it was last looked at."""
    told: list[str] = []
    """A key for each line that the timeline has."""

"""What the API says of services."""

from datetime import datetime
from typing import Literal

from pydantic import ConfigDict

from myapp.rest import View
from myapp.runs.models import EventLevel
from myapp.serving.models import ReplicaPhase, RevisionPhase, Role
from myapp.serving.services.states import Outcome, State
from myapp.serving.specs import Limits, ReplicaSpec, Rollout, Scaling

Protocol = Literal["open-inference", "tensorflow-serving", "torchserve", "openai", "plain"]
_WHOLE = ConfigDict(extra="ignore", json_schema_serialization_defaults_required=True)


class ReplicaSpecView(ReplicaSpec):
    model_config = _WHOLE


class RolloutView(Rollout):
    model_config = _WHOLE


class ScalingView(Scaling):
    model_config = _WHOLE


class ServiceLimitsView(Limits):
    model_config = _WHOLE


class ServedTensor(View):
    name: str
    datatype: str
    shape: list[int] | None = None
    """With -1 for a dimension that may vary. Null if not even the rank is known."""


class ServedSignature(View):
    inputs: list[ServedTensor]
    outputs: list[ServedTensor]


class ServedLookup(View):
    keys: list[ServedTensor]
    """A request gives these as inputs."""
    filled: list[str]
    """The inputs that it may then leave out."""


class RevisionView(View):
    number: int
    role: Role
    """An ended one keeps its last."""
    phase: RevisionPhase
    is_live: bool
    outcome: Outcome
    """Of its rollout. A replacement has succeeded once it is stable, and a canary or a shadow once it serves."""
    reason: str | None
    cause: str | None
    """Why it waits, is unwell or ended."""
    next_step: str | None
    model: str | None
    """Its name in the registry. Null, as the next two, if it has none or that version was deleted."""
    version: int | None
    framework: str | None
    spec: ReplicaSpecView
    rollout: RolloutView
    traffic_percent: float
    """What it really gets now of the requests that no header rule claims. A shadow's copies do not count."""
    ready_replicas: int
    wanted_replicas: int
    scaled_by: Literal["cubeyard", "horizontal-pod-autoscaler"]
    """Who owns the count of its replicas."""
    provider: str | None
    """What its replicas really compute with, such as CUDAExecutionProvider."""
    signature: ServedSignature | None
    """As it is served, or until then as the registry read it."""
    lookup: ServedLookup | None
    """Of a live one with features."""
    protocol: Protocol
    predict_path: str
    """Below the service's address, where a prediction is asked for. Empty for a plain service."""
    restores: int | None
    """In a rollback, the revision whose spec it has."""
    creator: str | None
    run: str | None
    """The id of the run that deployed it."""
    created_at: datetime
    ready_at: datetime | None
    ended_at: datetime | None


class FailedRollout(View):
    revision: int
    message: str
    """That it failed, and what serves in its place."""
    cause: str | None
    next_step: str | None


class ServiceSummary(View):
    name: str
    project: str
    description: str
    state: State
    reason: str | None
    cause: str | None
    next_step: str | None
    failed_rollout: FailedRollout | None
    """The last one, if it failed and an older revision serves. The state is then that of the older one."""
    address: str
    """It ends with a slash, and the server's own paths follow. Only a path if no public address is set."""
    needs_key: bool
    is_stopped: bool
    ready_replicas: int
    wanted_replicas: int
    """Of all live revisions, as the one before."""
    scaling: ScalingView
    limits: ServiceLimitsView
    current: RevisionView
    """The stable revision, or else the newest. A new one inherits from it."""
    latest: RevisionView
    revisions: list[RevisionView]
    """The live ones, oldest first."""
    creator: str | None
    created_at: datetime


class RollbackView(View):
    withdraws: list[int]
    restores: int | None
    message: str


class ServiceView(ServiceSummary):
    rollback: RollbackView | None
    """What a rollback would do now. Null if there is nothing to go back to, or one is under way."""


class CreatedService(ServiceView):
    key: str | None
    """Its first API key, named `default`, which is shown only now. Null if it needs none, or existed already."""


class ReplicaView(View):
    id: int
    revision: int
    name: str
    phase: ReplicaPhase
    host: str | None
    reason: str | None
    cause: str | None
    next_step: str | None
    millicores: int | None
    """What it used when it was last measured, as the next two."""
    memory_bytes: int | None
    gpu_percent: float | None
    measured_at: datetime | None
    created_at: datetime
    ready_at: datetime | None
    ended_at: datetime | None


class ReplicaLog(View):
    text: str


class ServiceEventView(View):
    id: int
    revision: int | None
    at: datetime
    type: str
    level: EventLevel
    message: str
    reason: str | None
    next_step: str | None


class ServiceKeyView(View):
    name: str
    hint: str
    """Its last characters."""
    requests_per_second: float | None
    creator: str | None
    created_at: datetime
    expires_at: datetime | None
    is_expired: bool
    used_at: datetime | None


class CreatedServiceKey(ServiceKeyView):
    key: str
    """It is shown only now."""

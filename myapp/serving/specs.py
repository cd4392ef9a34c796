"""What users choose for a service. The fields are stored data, and the API's bodies."""

from typing import Annotated, Literal

from pydantic import Field

from myapp.features.inputs import MOST_FEATURES, Reference
from myapp.rest import Input
from myapp.rest.fields import Text

Server = Literal["cubeyard", "triton", "tensorflow-serving", "torchserve", "vllm", "plain"]
Metric = Literal["requests_per_second", "concurrency", "cpu_percent", "memory_percent", "gpu_percent"]
Mode = Literal["replace", "canary", "shadow"]
MOST_REPLICAS = 200
DEFAULT_TARGETS: dict[Metric, float] = {"concurrency": 8}
_Word = Annotated[Text, Field(max_length=65_536)]
_Positive = Annotated[float, Field(gt=0, le=1e9, allow_inf_nan=False)]


class Batching(Input):
    max_size: int = Field(default=64, ge=1, le=65_536)
    """Rows in one computation. 1 turns batching off."""
    max_wait_ms: float = Field(default=0, ge=0, le=10_000)
    """With 0, a batch is whatever came while the last one was computed."""


class ReplicaSpec(Input):
    """What each replica of a revision runs. It never changes: another spec is another revision."""

    model: Text | None = Field(default=None, max_length=200)
    """NAME@NUMBER, NAME@ALIAS, or NAME for its newest version. A revision stores the first form."""
    server: Server | None = None
    """By default `plain` if there is a command or no model, and otherwise `cubeyard`. A revision stores it settled."""
    image: Text | None = Field(default=None, max_length=512)
    command: list[_Word] = Field(default=[], max_length=256)
    """Of a plain service. It finds its port in $PORT, and any model in $CUBEYARD_MODEL_PATH."""
    arguments: list[_Word] = Field(default=[], max_length=256)
    """Added to the server's own."""
    environment: dict[Text, _Word] = Field(default={}, max_length=256)
    packages: list[_Word] = Field(default=[], max_length=64)
    """pip installs them before the model server starts."""
    port: int | None = Field(default=None, ge=1, le=65_535)
    """Where a plain service listens, if it does not read $PORT."""
    ready_path: Text | None = Field(default=None, max_length=1024, pattern=r"^/[!-~]*$")
    """A plain service is ready when a GET of this succeeds. Without it, when its port is open."""
    ready_seconds: int = Field(default=600, ge=1, le=86_400)
    """From its program's start, after which a replica that is not ready has failed."""
    drain_seconds: int = Field(default=30, ge=0, le=3600)
    """How long a replica that is to go may still finish its requests."""
    device: Literal["auto", "cpu", "gpu"] = "auto"
    batching: Batching = Batching()
    features: list[Reference] = Field(default=[], max_length=MOST_FEATURES)
    """VIEW or VIEW:FEATURE. The gateway looks them up by a request's keys. A revision stores the second form."""
    missing_features: Literal["refuse", "blank"] = "refuse"
    """For an entity whose values are missing or expired. A blank is NaN, or empty text."""
    resources: dict[str, str] = Field(default={}, max_length=16)
    """Of one replica, as in {"memory": "2Gi", "nvidia.com/gpu": "0.25", "cubeyard/accelerator-memory": "8Gi"}."""
    cluster: Text | None = None
    group: Text | None = None


class HeaderRule(Input):
    name: str = Field(pattern=r"^[-!#$%&'*+.^_`|~0-9A-Za-z]{1,128}$")
    value: str = Field(pattern=r"^[!-~]([ -~]{0,1022}[!-~])?$")


class Rollout(Input):
    """How a new revision gets its traffic."""

    mode: Mode = "replace"
    """`replace` takes over replica by replica. A `canary` answers a part. A `shadow` only gets copies."""
    percent: float | None = Field(default=None, ge=0, le=100)
    """A canary's part of the requests (by default 10, or 0 with a header), or the part copied to a shadow (100)."""
    header: HeaderRule | None = None
    """Requests that carry it all go to the canary."""
    max_error_percent: float | None = Field(default=10, ge=0, le=100)
    """Above this, over the last minute, a canary or a replacement is rolled back. Null turns that off."""
    min_requests: int = Field(default=20, ge=1, le=1_000_000)
    """Fewer in that minute are not judged."""


class Scaling(Input):
    min_replicas: int = Field(default=1, ge=0, le=MOST_REPLICAS)
    max_replicas: int = Field(default=1, ge=1, le=MOST_REPLICAS)
    targets: dict[Metric, _Positive] = Field(default={})
    """For each replica. The one that asks for the most replicas counts. Without any, a concurrency of 8."""
    stabilization_seconds: int = Field(default=300, ge=0, le=3600)
    """It shrinks only to the most that was needed in so long."""
    idle_seconds: int = Field(default=300, ge=1, le=7 * 86_400)
    """With a minimum of 0, the last replica goes after so long without a request."""


class Limits(Input):
    """The gateway's. They apply at once, with no rollout."""

    requests_per_second: _Positive | None = None
    burst: int | None = Field(default=None, ge=1, le=1_000_000)
    """By default, a second's worth."""
    max_body_bytes: int = Field(default=16 * 2**20, ge=1, le=2**30)
    max_in_flight: int = Field(default=256, ge=1, le=65_536)
    """Requests that one gateway lets be under way at a replica, and that may wait for a first replica."""
    timeout_seconds: float = Field(default=60, gt=0, le=3600)
    """Until an answer begins, and between its parts."""
    wait_seconds: float = Field(default=120, ge=0, le=3600)
    """How long a request waits for a replica while none is ready."""

"""The bodies of requests. What is left out stays as it is, or is inherited."""

from typing import Annotated, Any, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, field_serializer

from myapp.rest import Input
from myapp.rest.fields import Text
from myapp.serving.specs import Limits, ReplicaSpec, Rollout, Scaling

Model = TypeVar("Model", bound=BaseModel)


class ServiceChange(Input):
    """It applies at once, with no rollout. Of `scaling` and `limits` too, only the fields that are given."""

    description: Text = Field(default="", max_length=10_000)
    scaling: Scaling = Scaling()
    limits: Limits = Limits()
    needs_key: bool = True
    """Without it, anyone who reaches the gateway may call the service."""

    @field_serializer("scaling", "limits", "batching", check_fields=False)
    def _only_given(self, part: BaseModel) -> dict[str, Any]:
        """Sent with its defaults filled in, a part would reset what the service has."""
        return part.model_dump(exclude_unset=True)


class Deployment(ServiceChange, ReplicaSpec):
    """A new revision. It inherits what is left out from the stable one, and a list or a map is replaced whole."""

    rollout: Rollout = Rollout()


class NewService(Deployment):
    name: str
    exist_ok: bool = False
    """If the service exists, this is its next revision."""


class Rollback(Input):
    to: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    """A revision's number. Without it, what the service's `rollback` says."""


class NewServiceKey(Input):
    name: str
    expires_at: AwareDatetime | None = None
    requests_per_second: float | None = Field(default=None, gt=0, le=1e9, allow_inf_nan=False)
    """Its own limit, within the service's."""


def merged(stored: dict[str, Any], given: Model) -> Model:
    return type(given).model_validate(stored | given.model_dump(exclude_unset=True))

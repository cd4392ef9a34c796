"""Version 1 says by resource references what a thing belongs to."""

from typing import Literal

from pydantic import Field

from myapp.compat.kfp.dialect import Reply, reply
from myapp.compat.kfp.paging import ListQuery
from myapp.compat.kfp.tables import Record
from myapp.errors import InvalidInputError
from myapp.rest import LenientInput
from myapp.rest.fields import Text

ResourceType = Literal["UNKNOWN_RESOURCE_TYPE", "EXPERIMENT", "JOB", "PIPELINE", "PIPELINE_VERSION", "NAMESPACE"]


class _Key(LenientInput):
    type: ResourceType = "UNKNOWN_RESOURCE_TYPE"
    id: Text | None = None


class _Reference(LenientInput):
    key: _Key


class Referring(LenientInput):
    resource_references: list[_Reference] = Field(default=[], max_length=20)

    def referred(self, kind: ResourceType) -> str:
        return next((each.key.id or "" for each in self.resource_references if each.key.type == kind), "")


class OwnedQuery(ListQuery):
    owner: ResourceType = Field(default="UNKNOWN_RESOURCE_TYPE", alias="resource_reference_key.type")
    owner_id: str = Field(default="", alias="resource_reference_key.id")

    def owned_by(self, *kinds: ResourceType) -> list[str]:
        """An id for each of the kinds, which is empty unless the query names it."""
        if self.owner not in ("UNKNOWN_RESOURCE_TYPE", *kinds):
            raise InvalidInputError(f"This list goes by {' or '.join(kinds)}, not by {self.owner}.")
        return [self.owner_id if self.owner == kind else "" for kind in kinds]


def reference(kind: ResourceType, own_id: object, name: str = "", relationship: str = "OWNER") -> Reply:
    return reply(key={"type": kind, "id": str(own_id)}, name=name, relationship=relationship)


def references(experiment: Record | None, version: Record | None, job: Record | None = None) -> list[Reply]:
    """Programs take the first for the experiment."""
    owner = [reference("EXPERIMENT", experiment.id, experiment.name)] if experiment else []
    creators: dict[ResourceType, Record | None] = {"JOB": job, "PIPELINE_VERSION": version}
    return owner + [reference(kind, each.id, each.name, "CREATOR") for kind, each in creators.items() if each]

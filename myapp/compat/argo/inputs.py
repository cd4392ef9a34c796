"""What Argo's clients send with several kinds of object."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError, OutdatedError
from myapp.rest import LenientInput
from myapp.rest.fields import Text

MOST_ITEMS = 1000


class ArgoInput(LenientInput):
    model_config = ConfigDict(alias_generator=to_camel)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        """To Argo a null is a field left out, and clients generated from its schema send them."""
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class CreateOptions(ArgoInput):
    dry_run: list[str] | None = None


class Creation(ArgoInput):
    create_options: CreateOptions | None = None
    server_dry_run: bool = False

    @property
    def is_dry_run(self) -> bool:
        return self.server_dry_run or bool(self.create_options and self.create_options.dry_run)


class ListQuery(ArgoInput):
    label_selector: Annotated[Text, Field(alias="listOptions.labelSelector")] = ""
    field_selector: Annotated[Text, Field(alias="listOptions.fieldSelector")] = ""
    limit: Annotated[int, Field(alias="listOptions.limit", ge=0)] = 0
    cursor: Annotated[str, Field(alias="listOptions.continue", pattern="^[0-9]{0,18}$")] = ""

    @property
    def page_size(self) -> int:
        return min(self.limit or MOST_ITEMS, MOST_ITEMS)


class DeleteQuery(ArgoInput):
    dry_run: Annotated[str, Field(alias="deleteOptions.dryRun")] = ""
    uid: Annotated[str, Field(alias="deleteOptions.preconditions.uid")] = ""
    resource_version: Annotated[str, Field(alias="deleteOptions.preconditions.resourceVersion")] = ""

    def check(self, metadata: dict[str, Any]) -> None:
        for name, wanted in (("uid", self.uid), ("resourceVersion", self.resource_version)):
            if wanted and wanted != metadata[name]:
                raise OutdatedError(f"{metadata['name']} has another {name} by now, so it was not deleted.")


def pairs(texts: Sequence[str] | None, what: str) -> dict[str, str]:
    values = {}
    for text in texts or ():
        name, sign, value = text.partition("=")
        if not (name and sign):
            raise InvalidInputError(f"The {what} {excerpt(text)!r} is not of the form NAME=VALUE.")
        values[name] = value
    return values

"""The shapes that all of Kubeflow's requests, replies and errors share."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from myapp.rest import Dialect, Fault
from myapp.rest.fields import Text
from myapp.runs.models import DISPLAY_NAME_LENGTH

Reply = dict[str, Any]
OptionalName = Annotated[Text, Field(max_length=DISPLAY_NAME_LENGTH)]
Name = Annotated[OptionalName, Field(min_length=1)]
Tags = Annotated[dict[Name, OptionalName], Field(max_length=50)]


def _describe(fault: Fault) -> Reply:
    """Version 1 reads `error`, and version 2 `message`."""
    fixes = dict.fromkeys(each.fix for each in fault.problems if each.fix not in fault.message)
    message = " ".join([fault.message, *fixes])
    return {"error": message, "code": fault.grpc_code, "message": message, "details": []}


KFP = Dialect("/kfp", _describe, "Give a Kubeflow client the host that ends in /kfp.")


def reply(**fields: Any) -> Reply:
    """Without what is empty, as from Kubeflow: programs test for `None`, and a client takes "" for a broken date."""
    given = {name: value for name, value in fields.items() if value not in (None, "", [], {})}
    return {name: _timestamp(value) if isinstance(value, datetime) else value for name, value in given.items()}


def _timestamp(instant: datetime) -> str:
    return instant.isoformat().replace("+00:00", "Z")

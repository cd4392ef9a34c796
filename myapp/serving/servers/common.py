"""What the plans of all servers are made of."""

from typing import NoReturn

from myapp.errors import InvalidInputError, blaming
from myapp.serving.registry.models import ModelVersion

RUNTIME_IMAGE = "cubeyard/runtime:0.1"


def refuse(field: str, message: str) -> NoReturn:
    with blaming(field):
        raise InvalidInputError(message)


def whole_layout(version: ModelVersion) -> dict[str, str]:
    return {file["path"]: file["path"] for file in version.files}

"""Fields that several requests share."""

from typing import Annotated

from pydantic import Field, StringConstraints

Words = Annotated[str, StringConstraints(max_length=4096, pattern=r"^[^\x00]*$")]
VersionNumber = Annotated[int, Field(ge=1, lt=2**31 - 1)]

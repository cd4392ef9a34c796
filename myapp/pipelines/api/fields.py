"""Fields that several requests share."""

from typing import Annotated

from pydantic import Field

from myapp.rest.fields import Text

BriefText = Annotated[Text, Field(max_length=4096)]
VersionNumber = Annotated[int, Field(ge=1, lt=2**31 - 1)]

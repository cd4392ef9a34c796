"""Types of fields that the requests of several subjects share."""

from typing import Annotated

from pydantic import StringConstraints

Text = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]
"""PostgreSQL can neither store nor compare a NUL."""

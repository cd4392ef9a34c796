"""Leaf types. Their markers tell the reader how to take an unquoted YAML scalar."""

from typing import Annotated, Any, TypedDict

AnyString = Annotated[str, "any-string"]
"""Text that a document may also spell as a number or a boolean. It is a `str` once the document is normalized."""

IntOrString = Annotated[int | str, "int-or-string"]
"""A whole number, or text such as `"3"` or a `{{...}}` tag."""

Quantity = Annotated[str | int | float, "quantity"]
"""A Kubernetes quantity such as `500m` or `2Gi`."""

Item = Annotated[Any, "item"]
"""An entry of `withItems`: any JSON value."""

OpenMapping = dict[str, Any]
"""A part whose fields are kept but not checked."""


class Empty(TypedDict):
    """A marker written as `{}`."""

"""Paging by cursor: a page costs the same wherever it lies, and rows added meanwhile shift nothing."""

import base64
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypeVar

from pydantic import Field, StrictInt, TypeAdapter
from sqlalchemy import BigInteger, Select, literal
from sqlalchemy.orm import InstrumentedAttribute, Session

from myapp.errors import InvalidInputError
from myapp.rest.routes import Input, View

Row = TypeVar("Row")
Item = TypeVar("Item")
_POSITION: TypeAdapter[int] = TypeAdapter(Annotated[StrictInt, Field(ge=0, lt=2**63)])


class PageQuery(Input):
    limit: int = Field(default=100, ge=1, le=1000)
    cursor: str | None = None
    """The `next_cursor` of the page before."""


class Page(View, Generic[Item]):
    items: list[Item]
    next_cursor: str | None
    """Null on the last page."""


def paginate(
    session: Session,
    rows: Select[Row],
    query: PageQuery,
    key: InstrumentedAttribute[int],
    view: Callable[[Row], Item],
    *,
    newest_first: bool = False,
) -> Page[Item]:
    """One page of `rows`, in the order of `key`, which is unique among them."""
    if (position := position_of(query)) is not None:
        last = literal(position, BigInteger)  # PostgreSQL would cast it to the key's own type, which may be narrower
        rows = rows.where(key < last if newest_first else key > last)
    found = session.scalars(rows.order_by(key.desc() if newest_first else key).limit(query.limit + 1)).all()
    return page_of(found, query, key.key, view)


def position_of(query: PageQuery) -> int | None:
    """The key of the last row of the page before."""
    return _decode(query.cursor) if query.cursor else None


def page_of(found: Sequence[Row], query: PageQuery, key: str, view: Callable[[Row], Item]) -> Page[Item]:
    """For a route that fetches its own rows: one more than the limit, to tell whether a page follows."""
    shown = found[: query.limit]
    cursor = _encode(getattr(shown[-1], key)) if len(found) > len(shown) else None
    return Page[Any](items=[view(row) for row in shown], next_cursor=cursor)


def _encode(position: int) -> str:
    """Opaque, so that clients do not come to rely on what it holds."""
    return base64.urlsafe_b64encode(_POSITION.dump_json(position)).decode().rstrip("=")


def _decode(cursor: str) -> int:
    try:
        return _POSITION.validate_json(base64.urlsafe_b64decode(cursor + "=="))
    except ValueError:
        raise InvalidInputError("The cursor is not the next_cursor of a page. Leave it out to start again.") from None

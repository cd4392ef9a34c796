"""Pages of a filtered and sorted list. A token names the last row, so rows that come or go shift nothing."""

import base64
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, and_, func, or_
from sqlalchemy.orm import Session

from myapp.compat.kfp.dialect import Reply, reply
from myapp.compat.kfp.filters import comparable, conditions_of
from myapp.compat.kfp.tables import Record, Table
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError
from myapp.rest import LenientInput
from myapp.rest.fields import Text

USUAL_PAGE, LARGEST_PAGE = 20, 200


class ListQuery(LenientInput):
    page_token: str = ""
    page_size: int = Field(default=0, ge=0)
    sort_by: str = ""
    filter: str = ""


class _Token(BaseModel):
    """It repeats the order and the filter, since a client may send them only for the first page."""

    sort_by: Text
    filter: str
    value: Text
    id: int = Field(ge=0, lt=2**63)


class Listed(NamedTuple):
    records: Sequence[Record]
    total: int
    next_token: str | None

    def reply(self, field: str, view: Callable[[Record], Reply]) -> Reply:
        return reply(**{field: list(map(view, self.records))}, total_size=self.total, next_page_token=self.next_token)


def list_page(session: Session, table: Table, query: ListQuery, *scope: ColumnElement[bool]) -> Listed:
    """The caller has checked that the actor may see all in `scope`."""
    token = _read_token(query)
    sort_by, text = (token.sort_by, token.filter) if token else (query.sort_by, query.filter)
    key, descending = _read_order(sort_by)
    column, size = table.column(key), min(query.page_size or USUAL_PAGE, LARGEST_PAGE)
    matching = table.rows.where(*scope, *conditions_of(table, text))
    total = session.scalar(matching.with_only_columns(func.count(table.id))) or 0
    if token:
        value = comparable(column, key, token.value)
        beyond, next_id = (column < value, table.id < token.id) if descending else (column > value, table.id > token.id)
        matching = matching.where(or_(beyond, and_(column == value, next_id)))
    order = (column.desc(), table.id.desc()) if descending else (column, table.id)
    # Only the keys are sorted, and only the page's rows are read whole.
    keys = session.execute(matching.with_only_columns(table.id, column).order_by(*order).limit(size + 1)).all()
    ids = [own_id for own_id, _ in keys[:size]]
    found = {record.id: record for record in session.execute(table.rows.where(table.id.in_(ids)))}
    following = _write_token(sort_by, text, *keys[size - 1]) if len(keys) > size else None
    return Listed([found[each] for each in ids if each in found], total, following)


def _read_order(sort_by: str) -> tuple[str, bool]:
    key, *rest = sort_by.split() or ["created_at"]
    if (direction := " ".join(rest).lower()) not in ("", "asc", "desc"):
        raise InvalidInputError(f"sort_by is {excerpt(sort_by)!r}. Write a key and a direction: 'created_at desc'.")
    return key, direction == "desc"


def _write_token(sort_by: str, text: str, last_id: int, value: object) -> str:
    written = value.isoformat() if isinstance(value, datetime) else str(value)
    token = _Token(sort_by=sort_by, filter=text, value=written, id=last_id)
    return base64.urlsafe_b64encode(token.model_dump_json().encode()).decode()


def _read_token(query: ListQuery) -> _Token | None:
    if not query.page_token:
        return None
    try:
        token = _Token.model_validate_json(base64.urlsafe_b64decode(query.page_token))
    except ValueError:
        raise InvalidInputError("The page_token is no next_page_token. Leave it out to start again.") from None
    if query.sort_by not in ("", token.sort_by) or query.filter not in ("", token.filter):
        raise InvalidInputError("The page_token belongs to a list with another filter or order. Leave it out.")
    return token

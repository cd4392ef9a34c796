"""Reads a list's `filter`, which is Protocol Buffers' JSON in either of its spellings, as SQL conditions."""

import operator
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel
from sqlalchemy import ColumnElement, DateTime, Double, Integer, TypeDecorator, type_coerce

from myapp.compat.kfp.tables import Column, Table, row_id
from myapp.database import LongText
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError
from myapp.rest.fields import Text

_OPERATIONS: dict[str, tuple[int, Callable[[Any, Any], Any]]] = {
    "EQUALS": (1, operator.eq),
    "NOT_EQUALS": (2, operator.ne),
    "GREATER_THAN": (3, operator.gt),
    "GREATER_THAN_EQUALS": (5, operator.ge),
    "LESS_THAN": (6, operator.lt),
    "LESS_THAN_EQUALS": (7, operator.le),
    "IN": (8, lambda column, values: column.in_(values)),
    "IS_SUBSTRING": (9, lambda column, part: type_coerce(column, LongText).icontains(part, autoescape=True)),
}
_Whole = Annotated[int, Field(ge=-(2**63), lt=2**63)]


class _Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="forbid", defer_build=True)


class _Values(_Message):
    values: list[Text | _Whole] = Field(default=[], max_length=1000)


class _Predicate(_Message):
    operation: int | str = Field(validation_alias=AliasChoices("op", "operation"))
    key: str
    string_value: Text | None = None
    timestamp_value: Text | None = None
    int_value: _Whole | None = None
    long_value: _Whole | None = None
    string_values: _Values | None = None
    int_values: _Values | None = None
    long_values: _Values | None = None


class _Filter(_Message):
    predicates: list[_Predicate] = Field(default=[], max_length=20)


def conditions_of(table: Table, text: str) -> list[ColumnElement[bool]]:
    try:
        predicates = _Filter.model_validate_json(text or "{}").predicates
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidInputError(
            f"{'.'.join(map(str, ('filter', *fault['loc'])))}: {fault['msg']}. Write a filter such as "
            '{"predicates": [{"op": "EQUALS", "key": "name", "stringValue": "train"}]}.'
        ) from None
    return [_condition(table.column(each.key), each) for each in predicates]


def comparable(column: Column, key: str, value: str | float) -> Any:
    """The value in the column's own type. A whole number for a time counts seconds."""
    kind = _type_of(column)
    try:
        if isinstance(kind, DateTime):
            instant = datetime.fromisoformat(value) if isinstance(value, str) else datetime.fromtimestamp(value, UTC)
            return (instant if instant.tzinfo else instant.replace(tzinfo=UTC)).astimezone(UTC)
        if isinstance(kind, Double):
            return float(value)
    except (ValueError, OverflowError, OSError):
        example = "a time such as 2025-03-31T14:00:00Z" if isinstance(kind, DateTime) else "a number"
        raise InvalidInputError(f"{key} cannot be compared with {excerpt(str(value))!r}. Give {example}.") from None
    if isinstance(kind, Integer):
        return row_id(str(value))
    return str(value).removeprefix("STORAGESTATE_") if key == "storage_state" else str(value)


def _condition(column: Column, predicate: _Predicate) -> ColumnElement[bool]:
    key = predicate.key
    name = next((name for name, (number, _) in _OPERATIONS.items() if predicate.operation in (name, number)), None)
    if name is None:
        raise InvalidInputError(f"The filter on {key} has an unknown operation. Use: {', '.join(_OPERATIONS)}.")
    given = [value for field, value in predicate if value is not None and field not in ("operation", "key")]
    if len(given) != 1 or isinstance(given[0], _Values) != (name == "IN"):
        wanted = "one list, such as stringValues" if name == "IN" else "one value, such as stringValue"
        raise InvalidInputError(f"The filter on {key} needs {wanted}, for {name}.")
    if name == "IS_SUBSTRING" and isinstance(_type_of(column), DateTime | Double | Integer):
        raise InvalidInputError(f"IS_SUBSTRING applies to texts, and {key} is none.")
    values = [comparable(column, key, each) for each in (given[0].values if name == "IN" else given)]
    condition: ColumnElement[bool] = _OPERATIONS[name][1](column, values if name == "IN" else values[0])
    return condition


def _type_of(column: Column) -> object:
    kind: object = column.label(None).type
    return kind.impl if isinstance(kind, TypeDecorator) else kind

"""SQL that gives a column the type of a key or a feature. It never rounds a value or drops a digit."""

from typing import NamedTuple

from duckdb.sqltypes import VARCHAR, DuckDBPyType

from cubeyard.tables.duck import literal
from myapp.features.models import FeatureType

_SMALL_INTEGERS = {"tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger"}
_FLOATS = {"float", "double"}
_NUMBERS = {*_SMALL_INTEGERS, *_FLOATS, "ubigint", "hugeint", "uhugeint", "decimal"}
_ZONED = "timestamp with time zone"
_WALL_TIMES = {"date", "timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns"}
_LISTS = {"list", "array"}
_ITEM_TYPES: dict[FeatureType, FeatureType] = {"text_list": "text", "integer_list": "integer", "float_list": "float"}
_EXACT_FLOATS = 2**53
# DuckDB alone would read 03/04/05 as the year 3, and 00123 and 1.5 as the integers 123 and 2.
_YEAR_FIRST = literal(r"^\d{4}[-/]\d")
_WITH_ZONE = literal(r":\d\d(\.\d+)?\s*([+-]\d|[A-Za-z])")
_INTEGER = literal(r"0|-?[1-9]\d*")


class Cast(NamedTuple):
    value: str
    unreadable: str | None = None
    """A condition that holds where a value would be lost. None if there can be no such value."""


def suited_type(stored: DuckDBPyType) -> FeatureType | None:
    """None for what no feature can hold, such as bytes."""
    if stored.id in _LISTS:
        item_type = suited_type(_item_of(stored))
        return next((each for each, of_items in _ITEM_TYPES.items() if of_items == item_type), None)
    if stored.id in _NUMBERS:
        has_fraction = stored.id in _FLOATS or (stored.id == "decimal" and dict(stored.children)["scale"] != 0)
        return "float" if has_fraction else "integer"
    if stored.id in (_ZONED, *_WALL_TIMES):
        return "date" if stored.id == "date" else "timestamp"
    if stored.id == "boolean":
        return "boolean"
    return None if stored.id in ("blob", "struct", "map", "union") else "text"


def _item_of(stored: DuckDBPyType) -> DuckDBPyType:
    item = stored.children[0][1]
    assert isinstance(item, DuckDBPyType)
    return item


def cast(column: str, stored: DuckDBPyType, wanted: FeatureType, zone: str) -> Cast:
    if item_type := _ITEM_TYPES.get(wanted):
        return _cast_list(column, stored, item_type, zone)
    if stored.id in _FLOATS:  # NaN is how many programs spell a missing value, and JSON has no infinity
        column = f"(CASE WHEN isfinite({column}) THEN {column} END)"
    elif stored.id == "varchar" and wanted != "text":
        column = f"nullif(trim({column}::VARCHAR), '')"
    value, is_sure = _converted(column, stored.id, wanted, zone)
    return Cast(value, None if is_sure else f"({column} IS NOT NULL AND {value} IS NULL)")


def _converted(column: str, stored: str, wanted: FeatureType, zone: str) -> tuple[str, bool]:
    """NULL for what cannot be converted, and whether everything can."""
    if wanted == "text" and stored in _FLOATS:  # ids with gaps reach a file as 7.0
        return f"coalesce({_integer(column, stored)}::VARCHAR, {column}::VARCHAR)", True
    if wanted == "text":
        return f"{column}::VARCHAR", True
    if wanted == "integer":
        return _integer(column, stored), stored in _SMALL_INTEGERS
    if wanted == "float" and stored in _NUMBERS:
        return f"{column}::DOUBLE", True
    if wanted == "float":
        number = f"TRY_CAST({column}::VARCHAR AS DOUBLE)"
        return f"(CASE WHEN isfinite({number}) THEN {number} END)", False
    if wanted == "boolean":
        return (column, True) if stored == "boolean" else (f"TRY_CAST({column}::VARCHAR AS BOOLEAN)", False)
    if wanted == "date" and stored == "date":
        return f"(CASE WHEN isfinite({column}) THEN {column} END)", True
    instant = _instant(column, stored, zone)
    value = instant if wanted == "timestamp" else f"timezone({literal(zone)}, {instant})::DATE"
    return value, stored == _ZONED or stored in _WALL_TIMES


def _integer(column: str, stored: str) -> str:
    if stored in _SMALL_INTEGERS:
        return f"{column}::BIGINT"
    if stored in _FLOATS:
        is_exact = f"{column} = trunc({column}) AND abs({column}) < {_EXACT_FLOATS}"
    elif stored in _NUMBERS:
        is_exact = f"{column} = trunc({column})"
    else:
        column = f"{column}::VARCHAR"
        is_exact = f"regexp_full_match({column}, {_INTEGER})"
    return f"(CASE WHEN {is_exact} THEN TRY_CAST({column} AS BIGINT) END)"


def _instant(column: str, stored: str, zone: str) -> str:
    if stored == _ZONED:
        return f"(CASE WHEN isfinite({column}) THEN {column} END)"
    if stored in _WALL_TIMES:
        return f"(CASE WHEN isfinite({column}) THEN {_in_zone(f'{column}::TIMESTAMP', zone)} END)"
    text = f"{column}::VARCHAR"
    return (
        f"(CASE WHEN NOT regexp_matches({text}, {_YEAR_FIRST}) THEN NULL "
        f"WHEN regexp_matches({text}, {_WITH_ZONE}) THEN TRY_CAST({text} AS TIMESTAMPTZ) "
        f"ELSE {_in_zone(f'TRY_CAST({text} AS TIMESTAMP)', zone)} END)"
    )


def _in_zone(wall_time: str, zone: str) -> str:
    if zone == "UTC":  # asking the calendar for each row takes longer than the whole join
        return f"make_timestamptz(epoch_us({wall_time}))"
    return f"timezone({literal(zone)}, {wall_time})"


def _cast_list(column: str, stored: DuckDBPyType, wanted: FeatureType, zone: str) -> Cast:
    faults = []
    if stored.id in _LISTS:
        items, item_type = column, _item_of(stored)
    else:
        text = f"nullif(trim({column}::VARCHAR), '')"
        items, item_type = f"TRY_CAST(TRY_CAST({text} AS JSON) AS VARCHAR[])", VARCHAR
        faults.append(f"({text} IS NOT NULL AND {items} IS NULL)")
    item = cast("item", item_type, wanted, zone)
    if item.unreadable:
        faults.append(f"len(list_filter({items}, lambda item: {item.unreadable})) > 0")
    return Cast(f"list_transform({items}, lambda item: {item.value})", " OR ".join(faults) or None)

"""Each column's statistics, one column at a time, so that memory does not grow with the table."""

import math
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

import duckdb

from cubeyard.tables.duck import identifier
from cubeyard.tables.parquet import StoredColumn, stored_columns
from cubeyard.tables.results import ColumnStatistics, HistogramBin, ValueCount

_BINS = 20
_COMMON_VALUES = 10
_SHOWN_CHARACTERS = 200
_EXACT_UP_TO = 500_000
_NUMBERS = ("integer", "float", "decimal")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC).replace(tzinfo=None)
_SECOND, _DAY = 10**6, 86_400 * 10**6
_TIME_STEPS = [1, 1000, *(_SECOND * each for each in (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600))]


def column_statistics(
    connection: duckdb.DuckDBPyConnection, source: str, progress: Callable[[float], None]
) -> tuple[int, list[ColumnStatistics]]:
    """Also gives the number of rows."""
    connection.execute("SET parquet_metadata_cache = true")
    ((rows,),) = connection.execute(f"SELECT count(*) FROM {source}").fetchall()
    columns, found = stored_columns(connection, source), []
    for at, column in enumerate(columns):
        # Binding a scan takes as long as the table is wide, so a small table is read only once.
        if at == 0 and len(columns) > 50 and rows * len(columns) < 5_000_000:
            connection.execute(f"CREATE TEMPORARY TABLE whole AS FROM {source}")
            source = "whole"
        found.append(_Column(connection, source, column).statistics(rows))
        progress((at + 1) / len(columns))
    return rows, found


class _Column:
    def __init__(self, connection: duckdb.DuckDBPyConnection, source: str, column: StoredColumn) -> None:
        self._connection, self._column = connection, column
        value = column.fetched if column.type in ("text", "timestamp") else identifier(column.name)
        self._values = f"(SELECT {value} AS v FROM {source} WHERE {identifier(column.name)} IS NOT NULL)"

    def statistics(self, rows: int) -> ColumnStatistics:
        column = self._column
        ((present, roughly),) = self._ask("count(*), approx_count_distinct(v)")
        found = ColumnStatistics(name=column.name, type=column.type, missing=rows - present, distinct=0)
        if not present:
            return found
        # Beyond the bound, the values whose hashes fall in one part of their range are counted.
        parts = roughly // _EXACT_UP_TO + 1 if present > _EXACT_UP_TO else 1
        ((counted,),) = self._ask("count(DISTINCT hash(v))", f"WHERE (hash(v) >> 20) % {parts} = 0")
        found.distinct, found.distinct_is_exact = min(counted * parts, present), parts == 1
        if column.type in ("text", "boolean"):
            found.common = self._common(is_exact=found.distinct_is_exact)
        elif column.type == "time":
            found.minimum, found.maximum = map(self._edge, self._ask("min(v), max(v)")[0])
        elif column.type in (*_NUMBERS, "date", "timestamp"):
            self._add_distribution(found, present)
        return found

    def _add_distribution(self, found: ColumnStatistics, present: int) -> None:
        kind = self._column.type
        if kind in ("float", "date", "timestamp"):
            self._values = f"(FROM {self._values} WHERE isfinite(v))"
        ((low, high),) = self._ask("min(v), max(v)")
        if low is None:
            return
        found.minimum, found.maximum = self._edge(low), self._edge(high)
        if kind in _NUMBERS:
            self._add_moments(found, float(low), float(high), present)
        if low == high:
            found.histogram = [HistogramBin(low=found.minimum, high=found.minimum, count=self._ask("count(*)")[0][0])]
        elif kind == "integer":
            found.histogram = self._whole_bins("v::HUGEINT", int(low), int(high), _round_steps(1), int)
        elif kind in _NUMBERS:
            found.histogram = self._fractional_bins(float(low), float(high))
        elif not isinstance(low, str) and not isinstance(high, str):  # years beyond Python's come as text
            found.histogram = self._time_bins()

    def _add_moments(self, found: ColumnStatistics, low: float, high: float, present: int) -> None:
        scale = 2.0 ** min(math.frexp(max(abs(low), abs(high)))[1], 1023)  # so that squares do not overflow
        scaled = f"v::DOUBLE / {_double(scale)}"
        quantiles = "quantile_cont" if present <= _EXACT_UP_TO else "approx_quantile"
        ((mean, deviation, quartiles),) = self._ask(
            f"favg({scaled}), stddev_samp({scaled}), {quantiles}({scaled}, [0.25, 0.5, 0.75])"
        )
        found.mean, found.quartiles = mean * scale, [each * scale for each in quartiles]
        found.deviation = deviation * scale if deviation is not None and math.isfinite(deviation * scale) else None

    def _whole_bins(
        self,
        number: str,
        low: int,
        high: int,
        steps: list[int],
        edge: Callable[[int], Any],
        *,
        is_discrete: bool = True,
    ) -> list[HistogramBin]:
        step = next(each for each in steps if high // each - low // each < _BINS)
        start = low // step * step
        counts = dict(self._ask(f"({number} - ({start})::HUGEINT) // ({step})::HUGEINT, count(*)", "GROUP BY 1"))
        width = 0 if is_discrete and step == steps[0] else step
        lows = range(start, high + 1, step)
        return [HistogramBin(low=edge(at), high=edge(at + width), count=counts.get(n, 0)) for n, at in enumerate(lows)]

    def _time_bins(self) -> list[HistogramBin]:
        is_date = self._column.type == "date"

        def edge(microseconds: int) -> int | float | str:
            first, last = ((each - _EPOCH) // timedelta(microseconds=1) for each in (_EPOCH.min, _EPOCH.max))
            moment = _EPOCH + timedelta(microseconds=min(max(microseconds, first), last))
            return self._edge(moment.date() if is_date else moment)

        ((low, high),) = self._ask("epoch_us(min(v)), epoch_us(max(v))")
        steps = [*([] if is_date else _TIME_STEPS), *_round_steps(_DAY)]
        return self._whole_bins("epoch_us(v)::HUGEINT", low, high, steps, edge, is_discrete=is_date)

    def _fractional_bins(self, low: float, high: float) -> list[HistogramBin]:
        first, last = Decimal(repr(low)), Decimal(repr(high))
        unit = Decimal(1).scaleb(((last - first) / _BINS).adjusted())
        step = next(
            unit * each
            for each in (1, 2, 5, 10, 20)
            if math.ceil(last / unit / each) - math.floor(first / unit / each) <= _BINS
        )
        inner = {float(step * at) for at in range(math.floor(first / step), math.ceil(last / step) + 1)}
        edges = sorted(min(max(each, -1.7976931348623157e308), 1.7976931348623157e308) for each in inner)
        edges *= 1 if len(edges) > 1 else 2
        places = "".join(f"WHEN v::DOUBLE < {_double(edge)} THEN {at} " for at, edge in enumerate(edges[1:-1]))
        counts = dict(self._ask(f"CASE WHEN false THEN 0 {places}ELSE {len(edges) - 2} END, count(*)", "GROUP BY 1"))
        return [
            HistogramBin(low=edges[at], high=edges[at + 1], count=counts.get(at, 0)) for at in range(len(edges) - 1)
        ]

    def _common(self, *, is_exact: bool) -> list[ValueCount]:
        """Values are grouped by their hashes, since they may be long."""
        shown = f"left(v, {_SHOWN_CHARACTERS})" if self._column.type == "text" else "v"
        likely = f"WHERE hash(v) IN (SELECT unnest(approx_top_k(hash(v), {10 * _COMMON_VALUES})) FROM {self._values})"
        ranked = f"{'' if is_exact else likely} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_COMMON_VALUES}"
        hashes = ", ".join(str(each) for each, _ in self._ask("hash(v), count(*)", ranked))
        found = self._ask(
            f"any_value({shown}), count(*)", f"WHERE hash(v) IN ({hashes}) GROUP BY hash(v) ORDER BY 2 DESC, 1"
        )
        return [ValueCount(value=value, count=count) for value, count in found]

    def _edge(self, value: Any) -> int | float | str:
        edge = self._column.as_json(value)
        assert isinstance(edge, int | float | str)
        return edge

    def _ask(self, what: str, rest: str = "") -> list[Any]:
        return self._connection.execute(f"SELECT {what} FROM {self._values} {rest}").fetchall()


def _round_steps(unit: int) -> list[int]:
    return [unit * each * 10**power for power in range(39) for each in (1, 2, 5)]


def _double(number: float) -> str:
    return f"'{number!r}'::DOUBLE"

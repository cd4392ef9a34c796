"""Reads one task's `mlpipeline-metrics`. A bad entry costs only itself."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from myapp.engine.diagnosis import excerpt
from myapp.runs.models import METRIC_NAME_LENGTH
from myapp.runs.unpacking import UnreadableError, listed_in, read_output, storable
from myapp.storage import Storage

METRICS = "mlpipeline-metrics"
MAX_FILE_BYTES = 1024 * 1024
MAX_METRICS = 200
_NAMED_FAULTS = 3
_NUMBER = re.compile(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE)
_NUMBER_LENGTH = 64


class Metric(NamedTuple):
    name: str
    value: float | None
    text: str
    format: Literal["RAW", "PERCENTAGE"]


@dataclass
class Reading:
    metrics: list[Metric] = field(default_factory=list)
    problem: str | None = None


def read_metrics(storage: Storage, project_id: int, outputs: Mapping[str, Any] | None) -> Reading:
    try:
        return parse_metrics(read_output(storage, project_id, outputs, METRICS, MAX_FILE_BYTES))
    except UnreadableError as error:
        return Reading(problem=storable(str(error)))


def parse_metrics(data: bytes) -> Reading:
    # Numbers stay text, so that 3544790567247868102 keeps its digits.
    entries = listed_in(data, "metrics", parse_int=str, parse_float=str, parse_constant=str)
    metrics: dict[str, Metric] = {}
    faults = [f"Only the first {MAX_METRICS} of {len(entries):,} metrics are kept."] * (len(entries) > MAX_METRICS)
    for number, entry in enumerate(entries[:MAX_METRICS], 1):
        try:
            metric = _metric(entry, number)
        except UnreadableError as error:
            faults.append(str(error))
            continue
        if metric.name in metrics:
            faults.append(f"{metric.name} is given twice, and the last one counts.")
        if metric.value is None:
            faults.append(f"{metric.name} is {metric.text}, so it cannot be compared.")
        metrics[metric.name] = metric
    if len(faults) > _NAMED_FAULTS + 1:
        faults[_NAMED_FAULTS:] = [f"There are {len(faults) - _NAMED_FAULTS} more such faults."]
    return Reading(list(metrics.values()), storable(" ".join(faults)) or None)


def _metric(entry: object, number: int) -> Metric:
    if not isinstance(entry, dict) or not isinstance(name := entry.get("name"), str) or not name.strip():
        raise UnreadableError(f"Metric {number} has no `name`.")
    if len(name) > METRIC_NAME_LENGTH:
        raise UnreadableError(f"The name of metric {number} is longer than {METRIC_NAME_LENGTH} characters.")
    text = entry.get("numberValue", entry.get("number_value"))  # Protocol Buffers' JSON allows both spellings
    if text is None:
        raise UnreadableError(f"{name} has no `numberValue`.")
    if not isinstance(text, str) or not _is_number(text := text.strip()):
        raise UnreadableError(f"The `numberValue` of {name} is not a number: {excerpt(str(text), 40)}.")
    style = str(entry.get("format") or "RAW").strip().upper()
    if style not in ("RAW", "UNSPECIFIED", "PERCENTAGE"):
        raise UnreadableError(f"The `format` of {name} must be RAW or PERCENTAGE.")
    value = float(text)
    return Metric(
        storable(name), value if math.isfinite(value) else None, text, "PERCENTAGE" if style == "PERCENTAGE" else "RAW"
    )


def _is_number(text: str) -> bool:
    return len(text) <= _NUMBER_LENGTH and _NUMBER.fullmatch(text) is not None

"""Kubeflow's macros in the values of parameters, such as `[[ScheduledTime.2006-01-02]]`."""

import re
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from cubeyard.workflow.expressions.gotime import Time
from cubeyard.workflow.expressions.layouts import format_time
from myapp.templates.spec import Argument

_DEFAULT_LAYOUT = "20060102150405"
_MACRO = re.compile(
    r"\[\[(?P<plain>RunUUID|Index)\]\]"
    r"|\[\[(?P<time>Scheduled|Current)Time(?:\.(?P<layout>.{0,200}?))?\]\]"
    r"|\{\{\$\.(?P<c_time>scheduled|current)Time\.strftime\('(?P<format>[^\0\n]{0,200}?)'\)\}\}"
)


@dataclass(frozen=True)
class Macros:
    """What they stand for in one run. A macro that has no value stays as it is written."""

    now: datetime
    scheduled: datetime | None = None
    index: Callable[[], int] | None = None
    """Asked only if a value needs it."""
    run_uid: str = field(default_factory=lambda: str(uuid.uuid4()))

    def expand(self, declared: Sequence[Argument], values: Mapping[str, str]) -> dict[str, str]:
        """The values, and the defaults that hold a macro."""
        defaults = {each.name: each.default for each in declared if each.default and _MACRO.search(each.default)}
        return {name: _MACRO.sub(self._value, text) for name, text in {**defaults, **values}.items()}

    def _value(self, macro: re.Match[str]) -> str:
        if macro["plain"] == "RunUUID":
            return self.run_uid
        if macro["plain"]:
            return str(self.index()) if self.index else macro[0]
        instant = self.now if (macro["time"] or macro["c_time"]).lower() == "current" else self.scheduled
        if instant is None:
            return macro[0]
        instant = instant.astimezone(UTC).replace(microsecond=0)
        if macro["time"]:
            return format_time(Time.of(instant), _DEFAULT_LAYOUT if macro["layout"] is None else macro["layout"])
        return re.sub("%[A-Za-z%]", lambda directive: _formatted(instant, directive[0]), macro["format"])


def _formatted(instant: datetime, directive: str) -> str:
    """For %s the C library would read the time in the machine's zone."""
    return str(int(instant.timestamp())) if directive == "%s" else instant.strftime(directive)

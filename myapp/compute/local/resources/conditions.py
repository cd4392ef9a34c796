"""`successCondition` and `failureCondition`: Kubernetes' label selectors, with paths into the object as keys."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from myapp.compute.local.resources.paths import as_text
from myapp.compute.local.resources.requests import invalid
from myapp.engine.diagnosis import excerpt

_REQUIREMENT = re.compile(
    r"""\s*+(?: !\s*+(?P<absent>[\w./-]++)
              | (?P<key>[\w./-]++) (?: \s*+(?P<sign>==?|!=|<|>)\s*+(?P<value>[\w.-]*+)
                                     | \s++(?P<word>in|notin)\s*+\((?P<values>[\w\s.,-]*+)\) )? )
        \s*+(?:,(?!\s*\Z)|\Z)""",
    re.VERBOSE,
)
_INTEGER = re.compile(r"-?[0-9]{1,18}")


class Requirement(NamedTuple):
    text: str
    key: str
    operator: str
    values: list[str]

    def holds(self, document: Mapping[str, Any]) -> bool:
        found = _look_up(document, self.key)
        match self.operator:
            case "" | "!":
                return (found is None) == (self.operator == "!")
            case "!=" | "notin":
                return found not in self.values
            case "<" | ">":
                if found is None or not _INTEGER.fullmatch(found):
                    return False
                return int(found) < int(self.values[0]) if self.operator == "<" else int(found) > int(self.values[0])
        return found in self.values


def read_condition(text: str) -> list[Requirement]:
    """Raises SetupError."""
    requirements, done = [], 0
    while text[done:].strip():
        match = _REQUIREMENT.match(text, done)
        if not match or (match["sign"] in ("<", ">") and not _INTEGER.fullmatch(match["value"])):
            raise invalid(f"the condition `{excerpt(text)}` cannot be read", "Write it like `status.phase == Bound`.")
        operator = "!" if match["absent"] else match["sign"] or match["word"] or ""
        values = [each.strip() for each in (match["value"] or match["values"] or "").split(",")]
        requirements.append(
            Requirement(match[0].strip().rstrip(","), match["absent"] or match["key"], operator, values)
        )
        done = match.end()
    return requirements


def _look_up(value: object, key: str) -> str | None:
    for step in key.split("."):
        if isinstance(value, Mapping) and step in value:
            value = value[step]
        elif isinstance(value, list) and _INTEGER.fullmatch(step) and 0 <= int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return as_text(value)

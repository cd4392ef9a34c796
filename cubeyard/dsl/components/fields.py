"""Takes values from a document as they were typed, and reports those of the wrong shape."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from cubeyard.workflow.reading.tree import Unquoted
from cubeyard.workflow.scalars import resolve
from cubeyard.workflow.validation.report import Place, quote

_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0"), False),
}


def truth_of(text: str) -> bool | None:
    """As Kubeflow Pipelines reads a boolean."""
    return _TRUTHS.get(text.lower())


@dataclass(frozen=True)
class Node:
    """A value and its place. Each accessor gives an empty result for a value that is missing or was reported."""

    value: object
    place: Place
    is_linted: bool = False

    @property
    def missing(self) -> bool:
        return _is_null(self.value)

    def __truediv__(self, key: str) -> "Node":
        return Node(self.value.get(key) if isinstance(self.value, dict) else None, self.place / key, self.is_linted)

    def cannot_run(self, message: str, fix: str) -> None:
        """For what Kubeflow Pipelines loads all the same. Lint only warns of it."""
        self.place.report("warning" if self.is_linted else "error", message, fix)

    def text(self) -> str:
        if isinstance(self.value, str):
            return "" if self.missing else str(self.value)
        self._refuse("text", "If it is meant as text, put it in quotes.")
        return ""

    def required_text(self, fix: str) -> str:
        text = self.text()
        if not text.strip() and not isinstance(self.value, dict | list):
            (self.place.error if self.missing else self.cannot_run)(f"{self.place} is missing.", fix)
        return text

    def boolean(self) -> bool:
        truth = truth_of(self.value) if isinstance(self.value, str) else None
        if truth is None:
            self._refuse("true or false", "Write true or false.")
        return bool(truth)

    def entries(self) -> list["Node"]:
        if isinstance(self.value, list):
            return [Node(entry, self.place / index, self.is_linted) for index, entry in enumerate(self.value)]
        self._refuse("a list", "Start each entry with a dash, or write [a, b].")
        return []

    def items(self) -> Iterator[tuple[str, "Node"]]:
        if isinstance(self.value, dict):
            return ((key, self / key) for key in self.value)
        self._refuse("a mapping", "Write one `key: value` a line.")
        return iter(())

    def has_fields(self, known: Collection[str]) -> bool:
        """Whether this is a mapping. Its unknown keys are reported."""
        for key, child in self.items():
            if key not in known:
                fix = self.place.suggest(key, known, f"The fields are {', '.join(known)}.")
                child.place.error(f"{quote(key)} is not a field of {self.place}.", fix)
        return isinstance(self.value, dict)

    def _refuse(self, wanted: str, fix: str) -> None:
        if not self.missing:
            value = self.value
            found = quote(value) if isinstance(value, str) else "a list" if isinstance(value, list) else "a mapping"
            self.place.error(f"{self.place} must be {wanted}, but is {found}.", fix)


def as_json(value: object) -> str:
    """Numbers keep their spelling. One that JSON cannot spell, such as `010`, becomes a string."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_json(key)}: {as_json(child)}" for key, child in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_json, value)) + "]"
    if isinstance(value, Unquoted):
        if _JSON_NUMBER.fullmatch(value):
            return str(value)
        if (constant := resolve(value, "open")) is None or isinstance(constant, bool):
            return json.dumps(constant)
    return json.dumps(value, ensure_ascii=False)


def _is_null(value: object) -> bool:
    return value is None or (isinstance(value, Unquoted) and resolve(value, "open") is None)

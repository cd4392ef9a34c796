"""The rules for names."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cubeyard.workflow.validation.report import Place, quote


class NameRule(NamedTuple):
    pattern: re.Pattern[str]
    fix: str


NODE_NAME = NameRule(
    re.compile(r"[A-Za-z0-9][-A-Za-z0-9]{0,127}"),
    "Use up to 128 ASCII letters, digits and '-', starting with a letter or digit.",
)
VALUE_NAME = NameRule(re.compile(r"[-A-Za-z0-9_]+"), "Use ASCII letters, digits, '-' and '_'.")
OBJECT_NAME = NameRule(
    re.compile(r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*"),
    "Use lower-case ASCII letters, digits, '-' and '.', starting and ending with a letter or digit.",
)
_TAG = re.compile(r"\{\{[^{}]*\}\}")


def is_computed(text: str) -> bool:
    """Whether the text holds a tag, so that its value is known only at run time."""
    return "{{" in text


def check_name(at: Place, name: str, noun: str, rule: NameRule, *, allow_tags: bool = False) -> None:
    if not rule.pattern.fullmatch(_TAG.sub("x", name) if allow_tags else name):
        at.error(f"{quote(name)} is not a valid {noun} name." if name else f"This {noun} has no name.", rule.fix)


def check_names(named: Iterable[tuple[Place, str]], noun: str, rule: NameRule, *, allow_tags: bool = False) -> None:
    """Each name is valid and differs from the rest."""
    first_places: dict[str, Place] = {}
    for at, name in named:
        check_name(at / "name", name, noun, rule, allow_tags=allow_tags)
        first = first_places.setdefault(name, at)
        if name and first is not at:
            line = at.origin.document.line_of(first.path)
            where = f"on line {line}" if line else f"at {first}"
            (at / "name").error(f"The {noun} name {quote(name)} is already used {where}.", "Rename one of the two.")

"""Escaped text that is partly known now and partly at run time, written as a field or as an expression."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from cubeyard.dsl.literals import NOTHING, quoted


@dataclass(frozen=True)
class Computed:
    """An expression that gives escaped text."""

    expression: str
    plain: bool = False
    """A simple tag will do. Argo cannot put control characters in through one."""

    def tag(self) -> str:
        return f"{{{{{self.expression}}}}}" if self.plain else f"{{{{={self.expression}}}}}"


Piece = str | Computed
"""A string is escaped already."""


def as_field(pieces: Iterable[Piece]) -> str:
    return "".join(piece if isinstance(piece, str) else piece.tag() for piece in _kept_apart(pieces))


def as_expression(pieces: Iterable[Piece]) -> str:
    terms = [quoted(piece) if isinstance(piece, str) else piece.expression for piece in _kept_apart(pieces)]
    return " + ".join(terms) or "''"


def member(of: str, name: str) -> str:
    return f"{of}.{name}" if _is_word(name) else f"{of}[{quoted(name)}]"


def reference(of: str, name: str, *, plain: bool = False) -> Computed:
    return Computed(member(of, name), plain and _is_word(name))


def without_empty(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def is_printable(text: str) -> bool:
    return text.replace("\n", "").replace("\t", "").isprintable()


def _is_word(name: str) -> bool:
    keywords = ("not", "in", "or", "and", "matches", "contains", "startsWith", "endsWith", "let", "if", "else")
    return name.isidentifier() and name not in keywords


def _kept_apart(pieces: Iterable[Piece]) -> list[Piece]:
    """Computed text may end in a brace, which must not meet another."""
    filled = [piece for piece in pieces if piece != ""]
    apart = filled[:1]
    for before, after in pairwise(filled):
        meets = isinstance(before, Computed) and (isinstance(after, Computed) or after.startswith("{"))
        apart += [NOTHING, after] if meets else [after]
    return apart

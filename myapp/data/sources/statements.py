"""Takes a user's SQL apart just far enough to see that it is one query, and to find its `:name` parameters.

It gives early and clear refusals. What keeps a source unchanged is the read-only transaction or file behind it.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from myapp.data.sources.models import SourceKind
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError

_WORD = r"(?P<word>[A-Za-z_\x80-\U0010ffff][A-Za-z0-9_$\x80-\U0010ffff]*)"
_PARAMETER = r"""(?<![\w:\])'"`\[]):(?P<parameter>[^\W\d]\w*)"""
_STANDARD = r"""'[^']*'|"[^"]*\""""
_ESCAPING = r"'(?:[^'\\]|\\.|'')*+'"
_POSTGRESQL = (rf"[eE]{_ESCAPING}|{_STANDARD}|\$(?P<tag>(?:[^\W\d]\w*)?)\$.*?\$(?P=tag)\$", r"--[^\n\r]*")
_QUOTES_AND_COMMENTS: dict[SourceKind, tuple[str, str]] = {
    "postgresql": _POSTGRESQL,
    "s3": _POSTGRESQL,
    "mysql": (rf"""{_ESCAPING}|"(?:[^"\\]|\\.)*+"|`[^`]*`""", r"(?:#|--(?=[\x00-\x20\x7f]|\Z))[^\n]*"),
    "sqlite": (rf"{_STANDARD}|`[^`]*`|\[[^\]]*\]", r"--[^\n]*"),
}
_TOKENS = {
    kind: re.compile(
        rf"(?P<quoted>{quoted})|(?P<blank>[ \t\r\n\f\v]+|{comment})|(?P<block>/\*)|{_WORD}|{_PARAMETER}|(?P<sign>.)",
        re.DOTALL,
    )
    for kind, (quoted, comment) in _QUOTES_AND_COMMENTS.items()
}
_QUERIES = ("SELECT", "WITH", "VALUES", "TABLE")
_OTHER_READS: dict[SourceKind, tuple[str, ...]] = {
    "postgresql": ("EXPLAIN", "SHOW"),
    "mysql": ("EXPLAIN", "SHOW", "DESCRIBE", "DESC"),
    "sqlite": ("EXPLAIN",),
    "s3": ("FROM", "DESCRIBE", "SUMMARIZE", "PIVOT", "UNPIVOT"),
}


@dataclass(frozen=True)
class Bound:
    value: Any


@dataclass(frozen=True)
class Statement:
    parts: tuple[str | Bound, ...]
    is_query: bool = True
    """Whether it can stand in a FROM clause, as SHOW and EXPLAIN cannot."""

    @property
    def values(self) -> list[Any]:
        return [part.value for part in self.parts if isinstance(part, Bound)]

    def text(self, mark: Callable[[int, Any], str]) -> str:
        """`mark` spells a parameter from its number, counted from 1, and its value."""
        numbers = iter(range(1, len(self.parts) + 1))
        return "".join(mark(next(numbers), part.value) if isinstance(part, Bound) else part for part in self.parts)

    def limited(self, rows: int) -> "Statement":
        return Statement(("SELECT * FROM (", *self.parts, f"\n) AS selected LIMIT {rows:d}"))


def parse_statement(sql: str, kind: SourceKind, parameters: Mapping[str, Any]) -> Statement:
    parts: list[str | Bound] = []
    first, has_ended = None, False
    for what, text in _tokens(sql, kind):
        if what == "blank":
            parts.append(text)
        elif text == ";":
            has_ended = first is not None
        elif has_ended:
            raise InvalidInputError(f"Another statement follows the first, at {excerpt(text)}. Run one at a time.")
        elif what == "parameter":
            parts.append(_bound(text[1:], parameters))
        else:
            first = first or (None if text == "(" else text.upper())
            if kind == "mysql" and what == "word":
                _refuse_files(text)
            parts.append(text)
    if first is None:
        raise InvalidInputError("The SQL is empty. Write a query, such as SELECT * FROM a_table.")
    if first not in (*_QUERIES, *_OTHER_READS[kind]):
        raise InvalidInputError(
            f"A source is only read, so {excerpt(first)} is not run. "
            f"Begin with one of {', '.join(('SELECT', 'WITH', *_OTHER_READS[kind]))}."
        )
    return Statement(tuple(parts), is_query=first in _QUERIES or kind == "s3")


def _tokens(sql: str, kind: SourceKind) -> Iterator[tuple[str, str]]:
    if "\0" in sql or re.search("[\ud800-\udfff]", sql):
        raise InvalidInputError("The SQL holds a NUL or a broken character. Remove it.")
    sql, position = sql.removeprefix("\ufeff"), 0
    while found := _TOKENS[kind].match(sql, position):
        what, end = found.lastgroup or "", found.end()
        if what == "block":
            if kind == "mysql" and re.match(r"[Mm]?!", sql[end : end + 2]):
                raise InvalidInputError("MySQL runs what a /*! comment holds. Write it out, without the comment.")
            what, end = "blank", _end_of_comment(sql, position, nests=kind in ("postgresql", "s3"))
        elif what == "sign" and found[0] in "'\"":
            raise InvalidInputError(f"The {found[0]} on line {_line(sql, position)} is never closed.")
        yield what, sql[position:end]
        position = end


def _end_of_comment(sql: str, start: int, *, nests: bool) -> int:
    depth = 1
    for found in re.compile(r"\*/|/\*" if nests else r"\*/").finditer(sql, start + 2):
        depth += 1 if found[0] == "/*" else -1
        if not depth:
            return found.end()
    raise InvalidInputError(f"The comment on line {_line(sql, start)} is never closed.")


def _line(sql: str, position: int) -> int:
    return sql.count("\n", 0, position) + 1


def _refuse_files(word: str) -> None:
    if word.upper() in ("INTO", "OUTFILE", "DUMPFILE", "LOAD_FILE"):
        raise InvalidInputError(f"A query cannot use {word.upper()}. To keep a result, save it as a dataset.")


def _bound(name: str, parameters: Mapping[str, Any]) -> Bound:
    if name not in parameters:
        raise InvalidInputError(f"The SQL has the parameter :{excerpt(name)}, and no value is given for it.")
    return Bound(parameters[name])

"""A value on its way between tasks: known now, or an expression for Argo.

It travels as text: a string is itself, and all else is JSON. The input that takes it gives it its type. Between
templates the text is escaped, and None is `NOTHING`, which no escaped text can be.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cubeyard.dsl.literals import NOTHING, escape, escaping, quoted
from cubeyard.dsl.texts import Computed, Piece

_NUMBER_MARK = "cubeyard-number:"
_UP_TO_A_NUMBER = r'((?:"(?:[^"\\]|\\.)*"|[^"\d-])*)(-?\d[\d.eE+-]*)'


@dataclass(frozen=True)
class Constant:
    value: Any

    @property
    def text(self) -> str:
        if self.value is None or isinstance(self.value, str):
            return self.value or ""
        return json.dumps(self.value, ensure_ascii=False)


@dataclass(frozen=True)
class Dynamic:
    expression: str
    """Gives its text, which is empty for None."""
    absent: str = ""
    """Holds if it is None. Empty if it never is."""
    escaped: str = ""
    """A shorter way to what travels between templates."""
    as_json: str = ""
    """Of a task's output."""
    starts: str = ""
    """What its text is known to begin with."""


Value = Constant | Dynamic
NONE = Constant(None)


def text_of(value: Value) -> str:
    """An expression."""
    return quoted(value.text) if isinstance(value, Constant) else value.expression


def absence(value: Value) -> str:
    """An expression, or nothing if the value is never None."""
    return value.absent if isinstance(value, Dynamic) else "true" * (value == NONE)


def escaped(value: Value) -> Piece:
    """For a command or a variable, where None becomes empty, and for an argument."""
    if isinstance(value, Constant):
        return NOTHING if value == NONE else escape(value.text)
    return Computed(value.escaped or unless_absent(value, escaping(value.expression), quoted(NOTHING)))


def plain_field(value: Value) -> str:
    """For a field that Kubernetes leaves alone, such as a name."""
    return value.text if isinstance(value, Constant) else Computed(value.expression).tag()


def unless_absent(value: Value, expression: str, otherwise: str) -> str:
    return f"({test} ? {otherwise} : {expression})" if (test := absence(value)) else expression


def applied(expression: str, body: str) -> str:
    """Computes `expression` once, as the `#` of `body`. With `let`, Argo would hide the errors of both."""
    return f"map([{expression}], {body})[0]"


def or_default(value: Value, default: Value) -> Value:
    if default == NONE or not absence(value):
        return value
    return default if value == NONE else Dynamic(unless_absent(value, text_of(value), text_of(default)))


def concatenated(values: Sequence[Value]) -> Value:
    texts = [each.text for each in values if isinstance(each, Constant)]
    if len(texts) == len(values):
        return Constant("".join(texts))
    first = values[0].text if isinstance(values[0], Constant) else values[0].starts
    return Dynamic(f"({' + '.join(map(text_of, values))})", starts=first)


def from_json(expression: str) -> Dynamic:
    text = applied(expression, """hasPrefix(#, '"') ? fromJSON(#) : # == 'null' ? '' : #""")
    return Dynamic(text, f"{expression} == 'null'", as_json=expression)


def field_of(value: Value, keys: Sequence[str]) -> Dynamic:
    """`fromJSON` rounds numbers, so they pass it as marked strings. The 0 keeps matches from starting in a string."""
    listed = f"'[' + {unless_absent(value, text_of(value), quoted('null'))} + ',0]'"
    marking = quoted(f'${{1}}"{_NUMBER_MARK}${{2}}"')
    field = f"fromJSON(sprig.regexReplaceAll({quoted(_UP_TO_A_NUMBER)}, {listed}, {marking}))[0]"
    field += "".join(f"?.[{quoted(key)}]" for key in keys)
    marked = quoted(f'"{_NUMBER_MARK}([^"]*)"')
    return from_json(f"sprig.regexReplaceAll({marked}, toJson({field}), '$1')")


def json_string(value: Value) -> Any:
    """For `json_pieces`: its text as a string, or null."""
    if isinstance(value, Constant):
        return None if value == NONE else value.text
    return Computed(unless_absent(value, f"toJson({value.expression})", "'null'"))


def json_data(value: Value) -> Any:
    """For `json_pieces`: a value that is no string."""
    return value.value if isinstance(value, Constant) else Computed(unless_absent(value, value.expression, "'null'"))


def json_pieces(data: Any, literal: Callable[[str], str] = escape) -> list[Piece]:
    """The JSON text of data in which a `Computed` gives JSON text. `literal` treats all the rest."""
    pieces: list[Piece] = []
    for piece in _json_tokens(data):
        if isinstance(piece, str) and pieces and isinstance(pieces[-1], str):
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return [literal(piece) if isinstance(piece, str) else piece for piece in pieces]


def json_field(data: Any) -> str:
    """For a field that Argo reads as JSON, such as a patch."""
    pieces = json_pieces(data, lambda text: text.replace("{{", "{\\u007b").replace("{{", "{\\u007b"))
    return "".join(piece if isinstance(piece, str) else piece.tag() for piece in pieces)


def json_value(data: Any) -> Value:
    pieces = json_pieces(data, str)
    if len(pieces) == 1 and isinstance(pieces[0], str):
        return Constant(data)
    return concatenated([Constant(each) if isinstance(each, str) else Dynamic(each.expression) for each in pieces])


def _json_tokens(data: Any) -> Iterator[Piece]:
    if isinstance(data, dict):
        yield "{"
        for index, (key, member) in enumerate(data.items()):
            yield from (", " if index else "", *_json_tokens(key), ": ", *_json_tokens(member))
        yield "}"
    elif isinstance(data, list):
        yield "["
        for index, member in enumerate(data):
            yield from (", " if index else "", *_json_tokens(member))
        yield "]"
    else:
        yield data if isinstance(data, Computed) else json.dumps(data, ensure_ascii=False)

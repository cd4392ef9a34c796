"""expr-lang's tokens."""

import re
from typing import Literal, NamedTuple, cast

from .errors import ExpressionError, excerpt
from .gonumbers import parse_float, parse_int, parse_prefixed_int
from .gostrings import to_bytes

Kind = Literal["name", "number", "string", "bytes", "pointer", "symbol", "end"]

_KEYWORDS = {"not", "in", "or", "and", "matches", "contains", "startsWith", "endsWith", "let", "if", "else"}
_TOKEN = re.compile(
    r"""(?P<skip>\s+|//[^\n]*|/\*(?s:.*?)\*/)
    |(?P<bytes>[bB](?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'))
    |(?P<string>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`]|``)*+`)
    |(?P<number>0[xXoObB]\w*|(?:[0-9][0-9_]*+(?:\.(?!\.)[0-9_]*+)?|\.[0-9][0-9_]*+)(?:[eE][+-]?)?\w*)
    |(?P<name>[\w$]+)
    |(?P<pointer>\#\w*)
    |(?P<symbol>\?[.?]|\.\.|\|\||&&|::|\*\*|[=!<>]=|/(?!\*)|[-+*%^,;:?.|!=<>()\[\]{}])""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u\{[0-9a-fA-F]{1,6}\}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-3][0-7]{2}|.)")
_SIMPLE_ESCAPES = dict(zip("abfnrtv\\", "\a\b\f\n\r\t\v\\", strict=True))


class Token(NamedTuple):
    kind: Kind
    text: str
    position: int


def tokenize(text: str) -> list[Token]:
    tokens = []
    position = 0
    while position < len(text):
        match = _TOKEN.match(text, position)
        if not match:
            raise ExpressionError(_complaint(text[position]), position)
        if match.lastgroup != "skip":
            tokens.append(Token("symbol" if match[0] in _KEYWORDS else cast(Kind, match.lastgroup), match[0], position))
        position = match.end()
    return [*tokens, Token("end", "", len(text))]


def _complaint(char: str) -> str:
    if char in "'\"`":
        return "this string is never closed"
    return "this comment is never closed" if char == "/" else f"unexpected character {char!r}"


def literal_value(token: Token) -> object:
    if token.kind == "number":
        return _number(token)
    if token.kind == "bytes":
        return _unescape(to_bytes(token.text[1:]).decode("latin-1"), token).encode("latin-1")
    if token.text.startswith("`"):
        return token.text[1:-1].replace("``", "`")
    return _unescape(token.text, token)


def _number(token: Token) -> int | float:
    digits = token.text.replace("_", "").lower()
    number: int | float | None
    if digits.startswith(("0x", "0o", "0b")):
        number = parse_prefixed_int(digits)
    else:
        number = parse_float(digits) if "." in digits or "e" in digits else parse_int(digits)
    if number is None:
        raise ExpressionError(f"{excerpt(token.text)} is not a number that fits 64 bits", token.position)
    return number


def _unescape(quoted: str, token: Token) -> str:
    def character(match: re.Match[str]) -> str:
        escape = match[1]
        if escape in _SIMPLE_ESCAPES or escape == quoted[0]:
            return _SIMPLE_ESCAPES.get(escape, escape)
        if len(escape) > 1 and not (token.kind == "bytes" and escape[0] in "uU"):
            code = int(escape, 8) if escape[0].isdigit() else int(escape[1:].strip("{}"), 16)
            if code <= 0x10FFFF:
                return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)
        advice = "double the backslash, or put the string in backticks"
        raise ExpressionError(f"unknown escape {excerpt(match[0])}; {advice}", token.position + 1 + match.start())

    return _ESCAPE.sub(character, quoted[1:-1])

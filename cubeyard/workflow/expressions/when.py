"""`when` conditions: govaluate, applied to text in which the tags are already replaced, with bare words as strings."""

import math
import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .errors import ExpressionError, excerpt
from .gofmt import text_of
from .gonumbers import divide, parse_float, power, truncate
from .gotime import SECOND
from .layouts import RFC3339, try_layouts
from .limits import MAX_WHEN_LENGTH, bounded, check_length, check_nesting, spend
from .operators import ORDERINGS, truth
from .patterns import Pattern
from .values import Value, describe, equal

_QUOTING = "; put text in quotes, as in \"'{{steps.a.outputs.result}}' == 'some text'\""
_TOKEN = re.compile(
    r"""\s*+(?:(?P<number>0x[0-9a-fA-F]+|[\d.]+)
    |(?P<word>[^\W\d_](?:[\w.]|\\.)*+)
    |['"](?P<string>(?:[^'"\\]|\\.)*+)['"]  # either kind of quote closes a string
    |\[(?P<bracketed>(?:[^]\\]|\\.)*+)\]
    |(?P<symbol>[(),]|(?:[^\w\s()\[\]'"]|_)++))""",
    re.VERBOSE | re.DOTALL,
)
# From the loosest to the tightest. Every level groups from the left, `**` and `? :` too.
_LEVELS = (
    *(",", "? : ??", "||", "&&", "== != < <= > >= =~ !~ in"),
    *("& | ^", "<< >>", "+ -", "* / %", "**"),
)
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols.split()}
_PREFIXES = ("-", "!", "~")
_NUMERIC: dict[str, Callable[[float, float], float]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": divide, "**": power},
    "%": lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
    "&": lambda a, b: truncate(a) & truncate(b),
    "|": lambda a, b: truncate(a) | truncate(b),
    "^": lambda a, b: truncate(a) ^ truncate(b),
    "<<": lambda a, b: (truncate(a) << min(truncate(b) % 2**64, 64)) % 2**64,
    ">>": lambda a, b: truncate(a) % 2**64 >> min(truncate(b) % 2**64, 64),
}
# Quoted text in one of these layouts is a number: its Unix time.
_TIME_LAYOUTS = [
    *(RFC3339, "2006-01-02", "2006-01-02 15:04", "2006-01-02 15:04:05", "2006-01-02 15:04:05-07:00"),
    *("2006-01-02T15Z0700", "2006-01-02T15:04Z0700", "2006-01-02T15:04:05Z0700", "3:04PM"),
    *("Mon Jan _2 15:04:05 2006", "Mon Jan _2 15:04:05 MST 2006", "Mon Jan 02 15:04:05 -0700 2006"),
]
_MAYBE_TIME = re.compile(r"[0-9]{4}-|[0-9]{1,2}:|[A-Za-z]{3} +[A-Za-z]{3} +[0-9]")


class _Token(NamedTuple):
    kind: str
    value: Value
    text: str
    position: int


class _Prefixed(NamedTuple):
    symbol: _Token
    operand: "_Token | _Prefixed | _Run"


class _Run(NamedTuple):
    first: "_Token | _Prefixed | _Run"
    rest: list[tuple[_Token, "_Token | _Prefixed | _Run"]]


_Node = _Token | _Prefixed | _Run


def evaluate_when(text: str) -> bool:
    """Whether a step with this `when` runs. An empty one does."""
    if not text:
        return True
    with bounded(text):
        check_length(text, MAX_WHEN_LENGTH)
        result = _evaluate(_Parser(text).whole())
        if not isinstance(result, bool):
            raise ExpressionError(f"`when` must give true or false, not {describe(result)}; compare it, as in a == b")
        return result


def _tokenize(text: str) -> Iterator[_Token]:
    position, end = 0, len(text.rstrip())
    while position < end:
        spend(4)
        match = _TOKEN.match(text, position)
        if not match or not match.lastgroup:
            position = len(text) - len(text[position:].lstrip())
            raise ExpressionError(f"`{text[position]}` has no partner; write \\' for a quote inside text", position)
        spelled = match[0].lstrip()
        position = match.end()
        yield _token(match.lastgroup, match[match.lastgroup], spelled, position - len(spelled))
    yield _Token("end", None, "", len(text))


def _token(kind: str, body: str, spelled: str, position: int) -> _Token:
    value: Value = body if kind == "symbol" else re.sub(r"(?s)\\(.)", r"\1", body)
    if kind == "number":
        value = parse_float(body + "p0" if body.startswith("0x") else body)
        if value is None:
            raise ExpressionError(f"{excerpt(body)} is not a number{_QUOTING}", position)
    elif kind == "symbol":
        if body not in _PRECEDENCE and body not in (*_PREFIXES, "(", ")"):
            advice = "; compare with `==`" if body == "=" else "; put spaces between operators, and text in quotes"
            raise ExpressionError(f"{excerpt(body)} is not an operator{advice}", position)
    elif kind == "string":
        if _MAYBE_TIME.match(value) and (time := try_layouts(_TIME_LAYOUTS, value)):
            kind, value = "time", float(time.nanoseconds // SECOND)
    elif kind == "word":
        if value in ("true", "false"):
            kind, value = "bool", value == "true"
        elif value in ("in", "IN"):
            kind, value = "symbol", "in"
        elif "." in value:
            kind = "dotted"
            if any(not part or part[0].islower() for part in value.split(".")[1:]):
                raise _dotted(spelled, position)
    return _Token(kind, value, spelled, position)


def _dotted(word: str, position: int) -> ExpressionError:
    return ExpressionError(f"{excerpt(word)} has a dot, so it is not a bare word{_QUOTING}", position)


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = _tokenize(text)
        self._token = next(self._tokens)
        self._depth = 0

    def whole(self) -> _Node:
        tree = self._run(0)
        if self._token.kind != "end":
            raise self._unexpected("an operator")
        return tree

    def _advance(self) -> _Token:
        passed, self._token = self._token, next(self._tokens, self._token)
        return passed

    def _symbol(self) -> str:
        return str(self._token.value) if self._token.kind == "symbol" else ""

    def _unexpected(self, wanted: str) -> ExpressionError:
        found = "the end" if self._token.kind == "end" else excerpt(self._token.text)
        advice = "; write `&&` and `||`" if self._token.text.lower() in ("and", "or") else _QUOTING
        return ExpressionError(f"expected {wanted} but found {found}{advice}", self._token.position)

    def _run(self, precedence: int) -> _Node:
        self._depth += 1
        check_nesting(self._depth)
        run = _Run(self._operand(), [])
        while (level := _PRECEDENCE.get(self._symbol(), -1)) >= precedence:
            run.rest.append((self._advance(), self._run(level + 1)))
        self._depth -= 1
        return run if run.rest else run.first

    def _operand(self) -> _Node:
        return _Prefixed(self._advance(), self._value()) if self._symbol() in _PREFIXES else self._value()

    def _value(self) -> _Node:
        if self._symbol() == "(":
            self._advance()
            inner = self._run(0)
            if self._symbol() != ")":
                raise self._unexpected("`)`")
            self._advance()
            return inner
        if self._token.kind in ("symbol", "end"):
            raise self._unexpected("a value")
        return self._advance()


def _evaluate(node: _Node) -> Value:
    if isinstance(node, _Token):
        if node.kind == "dotted":
            raise _dotted(node.text, node.position)
        return node.value
    symbol = node.symbol if isinstance(node, _Prefixed) else node.rest[0][0]
    try:
        if isinstance(node, _Prefixed):
            return _apply_prefix(symbol.value, _evaluate(node.operand))
        value = _evaluate(node.first)
        for symbol, operand in node.rest:
            value = _apply_lazily(symbol.value, value, operand)
    except ExpressionError as error:
        error.position = symbol.position if error.position is None else error.position
        raise
    return value


def _apply_prefix(symbol: str, value: Value) -> Value:
    if symbol == "!":
        return not truth(value)
    if not isinstance(value, float):
        raise ExpressionError(f"`{symbol}` needs a number, not {describe(value)}{_QUOTING}")
    return -value if symbol == "-" else float(~truncate(value))


def _apply_lazily(symbol: str, left: Value, right: _Node) -> Value:
    if symbol in ("&&", "||"):
        return left if truth(left) == (symbol == "||") else truth(_evaluate(right))
    if symbol == "?":  # gives nil when false, which `:` then replaces
        return _evaluate(right) if truth(left) else None
    if symbol in (":", "??"):
        return _evaluate(right) if left is None else left
    return _apply(symbol, left, _evaluate(right))


def _apply(symbol: str, left: Value, right: Value) -> Value:
    numbers = isinstance(left, float) and isinstance(right, float)
    strings = isinstance(left, str) and isinstance(right, str)
    if symbol in ("==", "!="):
        return equal(left, right) == (symbol == "==")
    if symbol == ",":
        items = left if isinstance(left, list) else [left]
        items.append(right)
        return items
    if symbol == "in":
        if not isinstance(right, list):
            raise ExpressionError("`in` needs two or more values in parentheses, as in a in (a, b)")
        return any(equal(left, item) for item in right)
    if symbol in ORDERINGS and (numbers or strings):
        return ORDERINGS[symbol](left, right)
    if symbol in ("=~", "!~") and strings:
        return Pattern(right).matches(left) == (symbol == "=~")
    if symbol in _NUMERIC and numbers:
        return float(_NUMERIC[symbol](left, right))
    if symbol == "+" and (isinstance(left, str) or isinstance(right, str)):
        return text_of(left) + text_of(right)
    advice = "; numbers go without quotes, and text in them" if symbol in ORDERINGS else _QUOTING
    raise ExpressionError(f"`{symbol}` cannot take {describe(left)} and {describe(right)}{advice}")

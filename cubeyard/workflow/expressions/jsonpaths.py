"""JSONPath as Argo's `jsonpath()` reads it (the dialect of github.com/evilmonkeyinc/jsonpath).

It predates RFC 9535 and differs in ways that show in results, so no standard library will do: a path without a
wildcard gives one value or an error, each wildcard adds a level of array, and nulls drop out of collected results.
"""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from .errors import ExpressionError, excerpt
from .gofmt import text_of
from .gojson import read_json
from .gonumbers import Int64, parse_float, parse_int
from .limits import MAX_EXPRESSION_LENGTH, bounded, check_length, check_nesting, spend
from .operators import apply_binary, truth
from .values import Value, describe, entries, is_number

# A filter or a computed subscript: a function of the document's root and the current element.
_Script = Callable[[Value, Value], Value]

_PRECEDENCE = {
    **{"||": 1, "&&": 2},
    **dict.fromkeys(("==", "!=", "<=", ">=", "<", ">", "=~", "in", "not in"), 3),
    **{"+": 4, "-": 4, "*": 5, "/": 5, "%": 5, "**": 6},
}
_OPERATOR = r"\|\||&&|[=!<>]=|=~|\*\*|[-+*/%<>]|(?:not )?in\b"
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_WORDS = {"true": True, "false": False, "nil": None, "null": None}


class _Step(NamedTuple):
    kind: str
    arguments: tuple[Value, ...] = ()


def jsonpath(json_text: str, path: str) -> object:
    """The part of a JSON document that `path` selects. Numbers are floats, as in Go."""
    with bounded(path):
        return query(json_text, path)


def query(json_text: str, path: str) -> Value:
    check_length(path, MAX_EXPRESSION_LENGTH)
    spend(2 * len(path))
    steps = _Parser(path.strip()).whole()
    root = read_json(json_text)
    return _follow(steps, root, root)


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._depth = 0

    def whole(self) -> list[_Step]:
        self._need("[$@]", "`$`")
        steps = self._steps(r"[^.\[\]\s]+")
        self._need(r"\Z", "`.` or `[`")
        return steps

    def _take(self, pattern: str) -> str | None:
        match = re.compile(rf"\s*+({pattern})").match(self._text, self._position)
        if match:
            self._position = match.end()
        return match[1] if match else None

    def _need(self, pattern: str, wanted: str) -> str:
        found = self._take(pattern)
        if found is None:
            raise ExpressionError(f"the path {excerpt(self._text)} needs {wanted} at character {self._position + 1}")
        return found

    def _steps(self, name_pattern: str) -> list[_Step]:
        steps = []
        while mark := self._take(r"\.\.|\.?\[|\."):
            if mark.endswith("["):
                steps.append(self._subscript())
                self._need(r"\]", "`]`")
                continue
            if mark == "..":
                steps.append(_Step("descend"))
            name = self._take(rf"\*|{name_pattern}") if mark == ".." else self._need(rf"\*|{name_pattern}", "a name")
            if name:
                steps.append(_Step({"*": "all", "length": "length"}.get(name, "one"), (name,)))
        check_nesting(len(steps))
        return steps

    def _subscript(self) -> _Step:
        if self._take(r"\*"):
            return _Step("all")
        if self._take(r"\?(?=\()"):
            return _Step("filter", (self._operand(),))
        arguments, separators = [self._argument()], set()
        while separator := self._take("[,:]"):
            separators.add(separator)
            arguments.append(self._argument())
        if separators == {":"} and len(arguments) <= 3:
            return _Step("slice", tuple(arguments))
        if ":" in separators or None in arguments:
            self._need("(?!)", "an index, a quoted key, a slice or a filter")
        return _Step("union" if separators else "one", tuple(arguments))

    def _argument(self) -> Value:
        if quoted := self._take(_STRING):
            return _unquote(quoted)
        if number := self._take("-?[0-9]+"):
            return parse_int(number)
        return self._operand() if self._take(r"(?=\()") is not None else None

    def _script(self, precedence: int) -> _Script:
        self._depth += 1
        check_nesting(self._depth)
        first, rest = self._operand(), []
        while True:
            before = self._position
            symbol = self._take(_OPERATOR)
            if not symbol or _PRECEDENCE[symbol] < precedence:
                self._position = before
                break
            rest.append((symbol, self._script(_PRECEDENCE[symbol] + 1)))
        self._depth -= 1
        return partial(_run, first, rest)

    def _operand(self) -> _Script:
        if self._take(r"\("):
            inner = self._script(0)
            self._need(r"\)", "`)`")
            return inner
        if self._take("!"):
            negated = self._script(max(_PRECEDENCE.values()))
            return lambda root, current: not truth(negated(root, current) or False)
        if start := self._take("[$@]"):
            steps = self._steps(r"\w+")
            return lambda root, current: _follow(steps, root, root if start == "$" else current)
        value: Value
        if quoted := self._take(_STRING):
            value = _unquote(quoted)
        elif array := self._take(rf"""\[(?:{_STRING}|[^]'"])*+\]"""):
            value = read_json(array)
        else:
            word = self._need(r"-?[\w.]+", "a value")
            value = _WORDS[word] if word in _WORDS else parse_float(word)
            if value is None and word not in _WORDS:
                raise ExpressionError(f"{excerpt(word)} in the path {excerpt(self._text)} needs quotes")
        return lambda root, current: value


def _unquote(quoted: str) -> str:
    return quoted[1:-1].replace("\\" + quoted[0], quoted[0])


def _run(first: _Script, rest: list[tuple[str, _Script]], root: Value, current: Value) -> Value:
    spend(1 + len(rest))
    value = first(root, current)
    for symbol, operand in rest:
        value = _apply(symbol, value, operand(root, current))
    return value


def _apply(symbol: str, left: Value, right: Value) -> Value:
    if symbol in ("&&", "||"):
        left, right = (side is not None and truth(side) for side in (left, right))
        return (left and right) if symbol == "&&" else (left or right)
    if symbol in ("in", "not in"):
        # Argo's library looks for a string together with its quotes, and so does not find it.
        return apply_binary("in", f"'{left}'" if isinstance(left, str) else left, _children(right)) == (symbol == "in")
    if symbol == "=~":
        return apply_binary("matches", text_of(left), right)
    if symbol not in ("==", "!=") and not (is_number(left) and is_number(right)):
        raise ExpressionError(f"`{symbol}` needs numbers")
    if symbol == "%":
        left, right = _whole(left), _whole(right)
    return apply_binary(symbol, left, right)


def _whole(value: Value) -> int:
    if not is_number(value) or not math.isfinite(value) or value % 1:
        raise ExpressionError(f"{describe(value)} is not an index")
    return int(value)


def _children(value: Value) -> list[Value]:
    if isinstance(value, dict):
        return [child for _, child in entries(value)]
    return _array(value)


def _array(value: Value) -> list[Value]:
    if not isinstance(value, list):
        raise ExpressionError(f"the path expects an array but finds {describe(value)}")
    return value


def _follow(steps: list[_Step], root: Value, value: Value) -> Value:
    for index, step in enumerate(steps):
        spend(1)
        if step.kind == "one":
            value = _child(value, _argument(step.arguments[0], root, value))
        elif step.kind == "length":
            value = _length(value)
        elif step.kind == "descend":
            return list(_descend(steps[index + 1 :], root, value))
        else:
            value, rest = _select(step, root, value), steps[index + 1 :]
            # An index picks from a selection; any other step, or any step after a wildcard, applies to each item.
            if rest and (step.kind == "all" or rest[0].kind != "one" or not isinstance(rest[0].arguments[0], int)):
                return [found for item in value if (found := _attempt(partial(_follow, rest), root, item)) is not None]
    return value


def _attempt(script: _Script, root: Value, value: Value) -> Value:
    try:
        return script(root, value)
    except ExpressionError:
        spend(4)
        return None


def _argument(argument: Value, root: Value, value: Value) -> Value:
    return argument(root, value) if callable(argument) else argument


def _child(value: Value, key: Value) -> Value:
    if isinstance(key, str):
        if not isinstance(value, dict):
            raise ExpressionError(f"the path asks for the key {excerpt(key)} of {describe(value)}")
        if key not in value:
            raise ExpressionError(f"the JSON has no key {excerpt(key)} there")
        return value[key]
    items, index = _array(value), _whole(key)
    if not -len(items) <= index < len(items):
        raise ExpressionError(f"index {index} is out of range: the length is {len(items)}")
    return items[index]


def _length(value: Value) -> Value:
    if isinstance(value, dict):
        return value.get("length", Int64(len(value)))
    return Int64(len(value.encode(errors="replace") if isinstance(value, str) else _array(value)))


def _select(step: _Step, root: Value, value: Value) -> list[Value]:
    if step.kind in ("all", "filter"):
        items = _children(value)
        spend(len(items))
        return items if step.kind == "all" else [item for item in items if _attempt(step.arguments[0], root, item)]
    spend(len(step.arguments))
    arguments = [_argument(argument, root, value) for argument in step.arguments]
    if step.kind == "slice":
        start, stop, stride = (None if bound is None else _whole(bound) for bound in [*arguments, None][:3])
        if stride == 0:
            raise ExpressionError("a slice's step cannot be 0")
        spend(len(_array(value)) // 4)
        return _array(value)[start:stop][::stride]
    if isinstance(value, dict) and all(isinstance(key, str) for key in arguments):
        return [value[key] for key in arguments if key in value]
    items = _array(value)
    return [items[index] for index in map(_whole, arguments) if -len(items) <= index < len(items)]


def _descend(steps: list[_Step], root: Value, start: Value) -> Iterator[Value]:
    waiting = [start]
    while waiting:
        value = waiting.pop()
        spend(1)
        found = _attempt(partial(_follow, steps), root, value)
        if steps and isinstance(found, list):
            spend(len(found))
            yield from found
        elif found is not None:
            yield found
        if isinstance(value, dict | list):
            waiting += reversed(_children(value))

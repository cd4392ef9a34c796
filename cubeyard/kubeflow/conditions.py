"""From the CEL that the compiler writes for `dsl.If`, `Elif` and `Else` to an expression of Argo's."""

import ast
import re
import warnings
from collections.abc import Callable
from typing import NamedTuple

from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.values import NONE, Constant, Value, absence, applied, text_of
from cubeyard.workflow.validation.report import quote

_INPUT = r"inputs\.parameter_values\['[^']*'\]"
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_NUMBER = r"-?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?"
_WHOLE = rf"int\({_INPUT}\)|{_NUMBER}"
_OPERAND = rf"double\((?:{_WHOLE})\)|{_WHOLE}|{_INPUT}|{_STRING}|true|false|null|None"
_COMPARISON = re.compile(
    rf"\s*(?P<not>!\()?(?P<left>{_OPERAND})\s*(?P<operator>[=!<>]=|[<>])\s*(?P<right>{_OPERAND})(?(not)\))\s*"
    r"(?:&&(?!\s*\Z)|\Z)",
    re.DOTALL,
)
Find = Callable[[str], tuple[Value, str]]
"""Gives an input's value and its declared type."""


class _Operand(NamedTuple):
    value: Value
    type: str
    is_literal: bool = False


def condition(written: Part, find: Find) -> str:
    terms, position = [], 0
    while position < len(written.text):
        try:
            if not (match := _COMPARISON.match(written.text, position)):
                raise ValueError
            compared = _compared(_operand(match["left"], find), match["operator"], _operand(match["right"], find))
        except (ValueError, SyntaxError):
            message = f"The condition {quote(written.text[position:].strip())} is not supported."
            written.refuse(message, "Use dsl.If with one comparison of parameters, outputs and constants.")
            return "false"
        terms.append(f"{'!' if match['not'] else ''}({compared})")
        position = match.end()
    return " && ".join(terms)


def _operand(text: str, find: Find) -> _Operand:
    if text.startswith("double("):  # an int beside a float
        return _operand(text.removeprefix("double(")[:-1], find)._replace(type="NUMBER_DOUBLE")
    if text.startswith(("inputs", "int(")):
        value, type_name = find(text.split("'")[1])
        return _Operand(value, "NUMBER_INTEGER" if text.startswith("int(") else type_name)
    if text in ("null", "None"):
        return _Operand(NONE, "", True)
    if text in ("true", "false"):
        return _Operand(Constant(text), "BOOLEAN", True)
    if text[0] not in "'\"":
        return _Operand(Constant(text), "NUMBER_INTEGER" if text.lstrip("-").isdigit() else "NUMBER_DOUBLE", True)
    with warnings.catch_warnings(action="ignore"):  # of an escape that Python does not know
        string: str = ast.literal_eval(text.replace("\n", "\\n"))
    return _Operand(Constant(string.encode("utf-16", "surrogatepass").decode("utf-16")), "STRING", True)


def _compared(left: _Operand, operator: str, right: _Operand) -> str:
    """None equals only None, and has no order."""
    if NONE in (left.value, right.value):
        same = absence(right.value if left.value == NONE else left.value) or "false"
        return {"==": same, "!=": f"!({same})"}.get(operator, "false")
    types = {left.type, right.type}
    if "NUMBER_DOUBLE" in types:
        reading = "float(#)"
    elif "NUMBER_INTEGER" in types and not any(each.is_literal and each.type == "STRING" for each in (left, right)):
        reading = "# matches '[.eE]' ? float(#) : int(#)"
    else:
        reading = ""
    sides = (applied(text_of(each.value), reading) if reading else text_of(each.value) for each in (left, right))
    compared = f" {operator} ".join(sides)
    if absent := " || ".join(filter(None, (absence(left.value), absence(right.value)))):
        return f"{absent} || {compared}" if operator == "!=" else f"!({absent}) && {compared}"
    return compared

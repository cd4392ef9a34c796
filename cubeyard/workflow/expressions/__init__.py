"""Argo's two expression languages, and the Go formats that show in their results.

`parse_expression` reads expr-lang (`{{= ...}}` and the `expression` fields); `evaluate_when` reads govaluate (`when`).
Nothing here reads a clock or a global source of randomness, and every failure is an `ExpressionError`.
"""

from .errors import ExpressionError
from .expression import Expression, parse_expression
from .gofmt import go_format
from .gojson import go_json, render
from .gotime import parse_duration
from .jsonpaths import jsonpath
from .layouts import STRFTIME_CHARACTERS, strftime
from .when import evaluate_when

__all__ = [
    "STRFTIME_CHARACTERS",
    "Expression",
    "ExpressionError",
    "evaluate_when",
    "go_format",
    "go_json",
    "jsonpath",
    "parse_duration",
    "parse_expression",
    "render",
    "strftime",
]

"""The variables that `{{...}}` tags and expressions read, as one tree."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from random import Random
from typing import Any, Final

from cubeyard.workflow.expressions import ExpressionError, parse_expression
from myapp.engine.diagnosis import SetupError, excerpt

MISSING: Final = object()
"""No such variable. `None` is different: the output of a skipped task, which a default may replace."""
_OWN_WORDS = re.compile(r"sprig\.fail: (.*?) \((?:at (?:line \d+, )?column \d+ of|in) `", re.DOTALL)


class Branch(dict[str, Any]):
    """A variable that has members and also a text of its own, such as `item` or `inputs.parameters`."""

    def __init__(self, text: Callable[[], str], members: Mapping[str, Any]) -> None:
        super().__init__(members)
        self.text = text


@dataclass(frozen=True, slots=True)
class Scope:
    variables: Mapping[str, Any]
    seed: str
    """Makes random functions give the same result after a restart."""
    now: datetime

    def with_variables(self, **variables: Any) -> "Scope":
        return replace(self, variables={**self.variables, **variables})

    def look_up(self, name: str) -> Any:
        value: Any = self.variables
        # Keys may hold dots themselves (`workflow.labels.app.kubernetes.io/name`), so try the whole rest first.
        while isinstance(value, Mapping):
            if name in value:
                return value[name]
            head, dot, name = name.partition(".")
            if not dot or head not in value:
                break
            value = value[head]
        return MISSING

    def text_of(self, name: str) -> str | None:
        value = self.look_up(name)
        if isinstance(value, Branch):
            return value.text()
        return value if isinstance(value, str) else None

    def evaluate(self, expression: str) -> object:
        try:
            random = Random(f"{self.seed} {expression}")
            return parse_expression(expression).evaluate(self.variables, now=self.now, random=random)
        except ExpressionError as error:
            if own_words := _OWN_WORDS.match(str(error)):  # they say more than the expression does
                raise SetupError("BadExpression", own_words[1], "Check the values that it reads.") from None
            cause = f"the expression `{excerpt(expression)}` failed: {error}"
            raise SetupError("BadExpression", cause, "Correct the expression or the values that it reads.") from None

    def holds(self, expression: str) -> bool:
        result = self.evaluate(expression)
        if not isinstance(result, bool):
            cause = f"the expression `{excerpt(expression)}` gave {excerpt(repr(result))}, not true or false"
            raise SetupError("BadExpression", cause, "Make it a comparison.")
        return result

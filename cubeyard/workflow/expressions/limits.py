"""The budget that keeps an expression from hanging or filling memory.

Work is counted in steps, not seconds, so an expression passes or fails alike on every machine. Whatever can make a
result much larger than its inputs pays before it builds the result.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from .errors import ExpressionError, located

MAX_EXPRESSION_LENGTH = 65_536
MAX_WHEN_LENGTH = 1_048_576  # longer, since whole outputs are pasted into a `when`
MAX_PATTERN_LENGTH = 16_384
MAX_NESTING = 64
MAX_STEPS = 1_000_000
CHARACTERS_PER_STEP = 32


class LimitExceeded(Exception):
    """Not an ExpressionError, so that the functions which turn an error into a default value let it through."""


@dataclass(slots=True)
class _Budget:
    steps: int = MAX_STEPS


_budget: ContextVar[_Budget | None] = ContextVar("budget", default=None)


def spend(steps: int) -> None:
    budget = _budget.get()
    if budget is not None and steps > 0:
        budget.steps -= steps
        if budget.steps < 0:
            raise LimitExceeded(f"too much work or data: the limit is {MAX_STEPS:,} steps; do this in a task")


def spend_text(characters: int) -> None:
    spend(1 + characters // CHARACTERS_PER_STEP)


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise LimitExceeded(f"nested more than {MAX_NESTING} levels deep")


def check_length(text: str, limit: int) -> None:
    if len(text) > limit:
        raise LimitExceeded(f"too long: {len(text):,} characters, and the limit is {limit:,}")


@contextmanager
def bounded(text: str) -> Iterator[None]:
    """Gives the work on `text` a fresh budget, and turns its failures into ExpressionErrors that quote it."""
    token = _budget.set(_Budget())
    try:
        yield
    except ExpressionError as error:
        raise located(error, text) from None
    except LimitExceeded as error:
        raise located(ExpressionError(str(error)), text) from None
    except RecursionError:
        raise located(ExpressionError("a value is nested too deeply or contains itself"), text) from None
    finally:
        _budget.reset(token)

"""A parsed expr-lang expression."""

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from random import Random

from .errors import ExpressionError, excerpt, suggestion
from .evaluator import Evaluator
from .functions import World
from .limits import MAX_EXPRESSION_LENGTH, bounded, check_length
from .parser import parse
from .references import find_references
from .values import copy


class Expression:
    """Made by `parse_expression`. It holds no state, so threads may share it.

    `references` are the paths it reads from the environment, each as far as it is spelled out:
    `("tasks", "a-b", "outputs", "result")`. `required_references` are those read somewhere without `??` or `?.`.
    """

    def __init__(self, text: str) -> None:
        with bounded(text):
            check_length(text, MAX_EXPRESSION_LENGTH)
            self._tree = parse(text)
            found = list(find_references(self._tree))
        self.text = text
        self.references = frozenset(reference.path for reference in found)
        self.required_references = frozenset(reference.path for reference in found if not reference.guarded)
        self._names = {reference.path[0]: reference.position for reference in found if reference.position >= 0}

    def __repr__(self) -> str:
        return f"Expression({self.text!r})"

    def evaluate(self, env: Mapping[str, object], *, now: datetime, random: Random) -> object:
        """The value, with maps as dicts. A missing key reads as None, but each top-level name must be in `env`."""
        with bounded(self.text):
            for name, position in self._names.items():
                if name not in env:
                    raise ExpressionError(f"unknown name {excerpt(name)}{self._advice(name, position, env)}", position)
            return copy(Evaluator(env, World(now, random)).value(self._tree))

    def _advice(self, name: str, position: int, env: Mapping[str, object]) -> str:
        if position > 1 and self.text[position - 1] == "-" and self.text[position - 2].isalnum():
            return "; a name with a hyphen goes in brackets, as in steps['my-step']"
        return suggestion(name, env)


_parse_cached = lru_cache(maxsize=1024)(Expression)
_MAX_CACHED_LENGTH = 2048  # so that the cache stays small


def parse_expression(text: str) -> Expression:
    """Raises ExpressionError for bad syntax, an unknown or refused function, or a wrong number of arguments."""
    return _parse_cached(text) if len(text) <= _MAX_CACHED_LENGTH else Expression(text)

"""The built-in functions that take a closure."""

from collections.abc import Callable, Iterable, Iterator
from functools import cmp_to_key, reduce

from .errors import ExpressionError, excerpt
from .functions import Function
from .limits import spend
from .operators import arithmetic, compare, truth
from .values import Groups, Value, as_key

Closure = Callable[..., Value]


def _itself(item: Value, index: int) -> Value:
    spend(1)
    return item


def _hits(items: list[Value], test: Closure, *, backwards: bool = False) -> Iterator[int]:
    indexes = range(len(items))
    return (index for index in (indexes[::-1] if backwards else indexes) if truth(test(items[index], index)))


def _map(items: list[Value], change: Closure) -> list[Value]:
    return [change(item, index) for index, item in enumerate(items)]


def _first(found: Iterable[Value]) -> Value:
    return next(iter(found), None)


def _count(items: list[Value], test: Closure = _itself) -> int:
    return sum(1 for _ in _hits(items, test))


def _sum(items: list[Value], change: Closure = _itself) -> Value:
    return reduce(lambda total, item: arithmetic("+", total, item), _map(items, change), 0)


def _group_by(items: list[Value], key: Closure) -> Groups:
    groups = Groups()
    for index, item in enumerate(items):
        groups.setdefault(as_key(key(item, index)), []).append(item)
    return groups


def sort_by(items: list[Value], key: Closure = _itself, order: str = "asc") -> list[Value]:
    if order not in ("asc", "desc"):
        raise ExpressionError(f"the order is `asc` or `desc`, not {excerpt(order)}")
    keys = _map(items, key)

    def ordering(left: int, right: int) -> int:
        spend(1)
        return -compare("<", keys[left], keys[right])  # sorting only ever asks "less than?"

    return [items[index] for index in sorted(range(len(items)), key=cmp_to_key(ordering), reverse=order == "desc")]


def _reduce(items: list[Value], combine: Closure, *initial: Value) -> Value:
    if not initial and not items:
        raise ExpressionError("an empty array needs an initial value")
    result = initial[0] if initial else items[0]
    for index in range(0 if initial else 1, len(items)):
        result = combine(items[index], index, result)
    return result


def _searching(body: Callable[[list[Value], Closure], Value]) -> Function:
    return Function("array closure", body, constant_time=True)  # each call of the closure pays for itself


PREDICATES = {
    "all": _searching(lambda items, test: all(truth(test(item, index)) for index, item in enumerate(items))),
    "any": _searching(lambda items, test: _first(_hits(items, test)) is not None),
    "none": _searching(lambda items, test: _first(_hits(items, test)) is None),
    "one": _searching(lambda items, test: _count(items, test) == 1),
    "filter": _searching(lambda items, test: [items[index] for index in _hits(items, test)]),
    "map": _searching(_map),
    "find": _searching(lambda items, test: _first(items[index] for index in _hits(items, test))),
    "findIndex": _searching(lambda items, test: _first(_hits(items, test))),
    "findLast": _searching(lambda items, test: _first(items[index] for index in _hits(items, test, backwards=True))),
    "findLastIndex": _searching(lambda items, test: _first(_hits(items, test, backwards=True))),
    "groupBy": _searching(_group_by),
    "count": Function("array closure?", _count),
    "sum": Function("array closure?", _sum),
    "sortBy": Function("array closure string?", sort_by),
    "reduce": Function("array closure any?", _reduce),
}

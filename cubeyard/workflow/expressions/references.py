"""Which paths an expression reads from its environment."""

from collections.abc import Iterator
from typing import NamedTuple

from .syntax import Access, Binary, Constant, Member, Method, Name, Node, Step


class Reference(NamedTuple):
    path: tuple[str, ...]
    guarded: bool
    position: int


def find_references(tree: Node) -> Iterator[Reference]:
    """As in Argo, a path is guarded anywhere on the left of `??`, or by a `?.` in it or right after it."""
    waiting: list[tuple[object, bool]] = [(tree, False)]
    while waiting:
        part, guarded = waiting.pop()
        match part:
            case Name():
                yield from _reference(part, [], guarded)
            case Access(base=Name() as name, steps=steps):
                yield from _reference(name, steps, guarded)
                waiting.append((steps, guarded))
            case Binary(first=first, operations=operations):
                last = max((index for index, item in enumerate(operations) if item.operator == "??"), default=-1)
                waiting.append((first, guarded or last >= 0))
                waiting.extend((item.operand, guarded or index < last) for index, item in enumerate(operations))
            case tuple() | list():  # every other node is a tuple of its parts
                waiting.extend((child, guarded) for child in part)


def _reference(name: Name, steps: list[Step], guarded: bool) -> Iterator[Reference]:
    path = [name.name]
    for step in steps:
        guarded = guarded or (isinstance(step, Member | Method) and step.optional)
        if not (isinstance(step, Member) and isinstance(step.key, Constant) and isinstance(step.key.value, str)):
            break
        path.append(step.key.value)
    if name.name != "$env":
        yield Reference(tuple(path), guarded and len(path) > 1, name.position)  # a bare name must always exist
    elif len(path) > 1:
        yield Reference(tuple(path[1:]), guarded, -1)

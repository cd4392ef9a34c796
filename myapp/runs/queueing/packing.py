"""Whether a gang's members fit on nodes all at once. It is pure, and takes amounts in any unit."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from myapp.runs.queueing.amounts import Load

Room = Mapping[str, Load]
"""By node. An amount below zero is promised to more than one."""


class Kind(NamedTuple):
    """Members that are alike."""

    load: Load
    size: int
    """How many there are."""
    hosts: Sequence[str]
    """The nodes that they may go to, the preferred first."""


class Packing(NamedTuple):
    taken: Room
    placed: Sequence[int]
    """How many of each kind."""
    is_whole: bool


def pack(kinds: Sequence[Kind], room: Room) -> Packing:
    """The kind with the least choice goes first. With several kinds, it can miss a way that exists."""
    choices = [sum(places_on(room[host], kind.load) for host in kind.hosts) // kind.size for kind in kinds]
    order = sorted(range(len(kinds)), key=choices.__getitem__)
    first = _pack_in_order(kinds, order, room)
    if first.is_whole or len(kinds) == 1 or not all(choices):
        return first
    others = (_pack_in_order(kinds, [*order[turn:], *order[:turn]], room) for turn in range(1, len(order)))
    return next((each for each in others if each.is_whole), first)


def places_for(kind: Kind, room: Room) -> int:
    """It stops counting once all have one."""
    places = 0
    for host in kind.hosts:
        if (places := places + places_on(room[host], kind.load)) >= kind.size:
            return kind.size
    return places


def places_on(free: Load, load: Load) -> int:
    """Every member takes at least one of a node's `pods`."""
    return max(min([free.get(name, 0) // amount for name, amount in load.items() if amount]), 0)


def surely_short(kinds: Sequence[Kind], room: Room) -> bool:
    """Unlike `pack`, it is never wrong when it says that they do not fit."""
    hosts = {host for kind in kinds for host in kind.hosts}
    return short_part(kinds, room) is not None or any(
        amount > sum(max(room[host].get(name, 0), 0) for host in hosts) for name, amount in total_of(kinds).items()
    )


def short_part(kinds: Sequence[Kind], room: Room) -> Kind | None:
    """Members that do not fit even without the others, and if one resource is the cause, with only that."""
    alike: Counter[tuple[str, int, tuple[str, ...]]] = Counter()
    for kind in kinds:
        alike.update({(name, amount, tuple(kind.hosts)): kind.size for name, amount in kind.load.items() if amount})
    by_resource = (Kind({name: amount}, size, hosts) for (name, amount, hosts), size in alike.items())
    short = (each for each in (*by_resource, *kinds) if places_for(each, room) < each.size)
    return min(short, key=lambda each: (len(each.load), places_for(each, room) / each.size), default=None)


def total_of(kinds: Iterable[Kind]) -> Counter[str]:
    total: Counter[str] = Counter()
    for kind in kinds:
        total.update({name: amount * kind.size for name, amount in kind.load.items()})
    return total


def less(room: Room, taken: Room) -> Room:
    return _combined(room, taken, Counter.subtract)


def plus(room: Room, freed: Room) -> Room:
    return _combined(room, freed, Counter.update)


def _combined(room: Room, other: Room, change: Callable[[Counter[str], Load], None]) -> Room:
    result = dict(room)
    for host in other.keys() & room.keys():
        result[host] = amounts = Counter(room[host])
        change(amounts, other[host])
    return result


def _pack_in_order(kinds: Sequence[Kind], order: Sequence[int], room: Room) -> Packing:
    taken: dict[str, Counter[str]] = {}
    placed = [0] * len(kinds)
    for number in order:
        kind, left = kinds[number], less(room, taken)
        for host in kind.hosts:
            if placed[number] == kind.size:
                break
            if count := min(places_on(left[host], kind.load), kind.size - placed[number]):
                taken.setdefault(host, Counter()).update({name: each * count for name, each in kind.load.items()})
                placed[number] += count
    return Packing(taken, placed, all(count == kind.size for count, kind in zip(placed, kinds, strict=True)))

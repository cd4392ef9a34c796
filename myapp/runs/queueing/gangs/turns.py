"""Decides which gangs get nodes now, which wait, and which give back what they hold. It is pure."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from myapp.engine.diagnosis import Diagnosis
from myapp.runs.queueing import gang_wording
from myapp.runs.queueing.packing import Kind, Room, less, pack, places_on, plus, surely_short

MOST_PASSED = 32
"""Behind so many that wait, a gang is not looked at. That bounds the work, which grows with the number of nodes."""


class Turn(NamedTuple):
    step: Literal["wait", "start", "placed", "never"]
    """While it is `wait`, the gang may have no pods. `never` is for one that the nodes could not hold if empty."""
    why: Diagnosis | None = None


@dataclass(frozen=True)
class Applicant:
    uid: str
    kinds: Sequence[Kind]
    """Its members that have no node yet."""
    is_let_in: bool = False
    holds: Room = field(default_factory=dict)
    """What its other members take."""
    is_stuck: bool = False
    """It was let in long ago."""
    is_resting: bool = False
    """It gave way lately."""


@dataclass(frozen=True)
class Nodes:
    whole: Room
    """All that each has, though it be down or cordoned."""
    in_time: Room
    """What each usable one will have free when the tasks on it have ended."""
    free: Room
    can_grow: bool = False


def decide(line: Sequence[Applicant], nodes: Nodes) -> dict[str, Turn]:
    """`line` is in the order of precedence. A gang that was let in and is told to wait gives way."""
    turns, fitting = _in_turn(line, nodes, ())
    for leaving in _ways_out([each for each in line if each.is_stuck]):
        # It gives way only to a gang that can then be whole, or ask for new nodes. Its room is free once it has gone.
        without_them, fitting_then = _in_turn(line, nodes, leaving)
        if fitting_then - fitting or _starting(without_them) - _starting(turns):
            return turns | {each.uid: Turn("wait", gang_wording.GAVE_WAY) for each in leaving}
    return turns


def _starting(turns: Mapping[str, Turn]) -> set[str]:
    return {uid for uid, turn in turns.items() if turn.step == "start"}


def _ways_out(stuck: Sequence[Applicant]) -> Iterator[Sequence[Applicant]]:
    """The last in line first, and as few as will do."""
    yield from ([each] for each in reversed(stuck))
    yield from (stuck[-count:] for count in range(2, len(stuck) + 1))


def _in_turn(
    line: Sequence[Applicant], nodes: Nodes, leaving: Collection[Applicant]
) -> tuple[dict[str, Turn], set[str]]:
    """Also gives the gangs whose missing members fit."""
    free, gone = nodes.free, {each.uid for each in leaving}
    for each in leaving:
        free = plus(free, each.holds)
    staying = [each for each in line if each.uid not in gone]
    room, turns, fitting = free, {}, set()
    in_demand: set[str] = set()
    """The nodes that gangs which are let in may yet take, and an empty name for a gang that no node suits."""
    passed = 0
    for each in sorted(staying, key=lambda each: not each.is_let_in):
        if each.is_resting or passed >= MOST_PASSED:
            turns[each.uid] = Turn("wait", gang_wording.GAVE_WAY if each.is_resting else gang_wording.FAR_BACK)
            continue
        hosts = {host for kind in each.kinds for host in kind.hosts or [""]}
        if (packing := pack(each.kinds, room)).is_whole:
            room, turns[each.uid] = less(room, packing.taken), Turn("start")
            fitting.add(each.uid)
            in_demand |= hosts
            continue
        passed += not each.is_let_in
        can_grow = nodes.can_grow or "" in hosts  # a pool that was scaled to zero tells nothing of its nodes
        if each.is_let_in or (can_grow and not hosts & in_demand):
            turns[each.uid] = Turn("start")  # an autoscaler adds nodes only for pods that it sees
            in_demand |= hosts
        elif not can_grow and surely_short(each.kinds, nodes.whole):
            turns[each.uid] = Turn("never", gang_wording.never_placed(each.kinds, nodes.whole))
            continue
        else:
            turns[each.uid] = Turn("wait", gang_wording.no_room(each.kinds, free))
        room = less(room, _kept_for(each, room, less(nodes.in_time, each.holds)))
    # To know whether giving way helps, a gang that is half placed is judged without the claims of its like.
    unsure = (each for each in staying if each.is_let_in and each.uid not in fitting)
    fitting |= {each.uid for each in unsure if pack(each.kinds, free).is_whole}
    return turns, fitting


def _kept_for(gang: Applicant, room: Room, in_time: Room) -> Room:
    """So that smaller gangs cannot starve it. One that the end of tasks would not help keeps nothing."""
    kinds = [
        kind._replace(hosts=sorted(kind.hosts, key=lambda host: -places_on(room[host], kind.load)))
        for kind in gang.kinds
    ]
    packing = pack(kinds, in_time)
    return packing.taken if packing.is_whole else {}

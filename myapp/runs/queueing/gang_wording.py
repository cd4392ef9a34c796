"""Why a gang has no nodes, in words. They name no other run or project."""

from collections.abc import Sequence

from myapp.engine.diagnosis import Diagnosis
from myapp.runs.queueing.amounts import PODS, Load, in_words
from myapp.runs.queueing.packing import Kind, Room, pack, places_for, short_part

GAVE_WAY = Diagnosis(
    "GangGaveWay",
    "not all its members were given nodes in time, so it made way for another gang",
    "It tries again by itself. If this goes on, see on the timeline what its other members waited for.",
)
_MOVING_UP = "It starts when those have. A higher priority moves a run up."
FAR_BACK = Diagnosis("GangTurn", "many gangs are ahead of it in the line for nodes", _MOVING_UP)
FOR_TOO_FEW_NODES = (
    "Use fewer or smaller members, or choose another group. If the cluster adds nodes by itself, "
    "an admin can set its option `autoscaled`."
)


def no_room(kinds: Sequence[Kind], free: Room) -> Diagnosis:
    if pack(kinds, free).is_whole:
        cause = "the room that its members need on the nodes is kept for gangs ahead of it"
        return Diagnosis("GangTurn", cause, _MOVING_UP)
    next_step = "It starts when other tasks end. To start sooner, use fewer or smaller members."
    return Diagnosis("GangRoom", f"it {shortfall(kinds, free, 'the nodes have room for')}", next_step)


def never_placed(kinds: Sequence[Kind], whole: Room) -> Diagnosis:
    cause = f"it {shortfall(kinds, whole, 'even if they were empty its nodes would hold')}"
    return Diagnosis("NeverFits", cause, FOR_TOO_FEW_NODES)


def beyond_quota(members: int, resource: str, amount: int, limit: int) -> Diagnosis:
    asked, quota = in_words({resource: amount}), in_words({resource: limit})
    cause = f"its {members} members ask for {asked} together, and the quota is {quota}"
    return Diagnosis("NeverFits", cause, "Use fewer or smaller members, or ask an admin to raise the quota.")


def shortfall(kinds: Sequence[Kind], room: Room, nodes_hold: str) -> str:
    if part := short_part(kinds, room):
        return f"needs {_members(part.size, part.load)} at once, and {nodes_hold} {places_for(part, room) or 'none'}"
    needs = " and ".join(_members(kind.size, kind.load) for kind in kinds)
    return f"needs {needs} at once, and {nodes_hold} {sum(pack(kinds, room).placed)} of those members"


def _members(count: int, load: Load) -> str:
    own = {name: amount for name, amount in load.items() if name != PODS and amount}
    if not own:
        return "1 pod" if count == 1 else f"{count} pods"
    return f"{count} × {in_words(own) if len(own) == 1 else f'({in_words(own)})'}"

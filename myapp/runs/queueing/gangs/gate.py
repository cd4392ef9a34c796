"""Stores the turns of a cluster's gangs. Only the cluster's watcher calls this, so no two decide at once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple, cast

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.clusters.models import Cluster
from myapp.compute.kubernetes.resources import KubeObject
from myapp.engine.diagnosis import Diagnosis
from myapp.runs.kubernetes.gangs.models import RunGang
from myapp.runs.kubernetes.observing.models import RunPod
from myapp.runs.models import Run
from myapp.runs.queueing import gang_wording
from myapp.runs.queueing.gangs.rooms import Rooms
from myapp.runs.queueing.gangs.shapes import Shape, shapes_of
from myapp.runs.queueing.gangs.turns import Applicant, Turn, decide
from myapp.runs.queueing.models import GangTurn, RunPlacement
from myapp.runs.queueing.planning import PATIENCE

TIME_TO_PLACE = timedelta(minutes=1)
"""A scheduler places 512 pods in seconds."""
TIME_TO_GROW = timedelta(minutes=15)
"""As long as Kubernetes' autoscaler waits for a new node."""
FIRST_REST, LONGEST_REST = timedelta(minutes=1), timedelta(minutes=16)
_OF_STAND_IN = RunPod.uid == GangTurn.stand_in_uid


class _Waiter(NamedTuple):
    row: GangTurn
    project_id: int
    priority: int
    precedence: int
    terms: dict[str, Any] | None

    @property
    def shapes(self) -> list[Shape]:
        return cast(list[Shape], self.row.shapes)


def apply(
    session: Session, run_id: int, stand_in_uid: str, pods: Iterable[tuple[KubeObject, int]], now: datetime
) -> None:
    """`pods` has each pattern with the number of its members, in the order of ranks. It is safe to repeat."""
    if session.get(GangTurn, stand_in_uid) is not None:
        return
    shapes = list(map(dict, shapes_of(pods)))
    row = GangTurn(stand_in_uid=stand_in_uid, run_id=run_id, shapes=shapes, asked_at=now, times_given_way=0)
    task = session.get_one(RunPod, stand_in_uid)
    same_task = select(GangTurn).join(RunPod, _OF_STAND_IN).where(GangTurn.run_id == run_id)
    same_task = same_task.where(RunPod.attempt == task.attempt, RunPod.node_id == task.node_id)
    for earlier in session.scalars(same_task).all():  # a gang that gave way comes back with a new stand-in
        row.asked_at, row.gave_way_at, row.times_given_way = (
            earlier.asked_at,
            earlier.gave_way_at,
            earlier.times_given_way,
        )
        session.delete(earlier)
    session.add(row)
    session.flush()


def decide_turns(session: Session, cluster: Cluster, now: datetime) -> dict[str, Turn]:
    """By the UID of the stand-in, for each gang that has applied and not ended."""
    gangs = {each.row.stand_in_uid: each for each in _unfinished(session, cluster)}
    pods = _pods_of(session, [uid for uid, each in gangs.items() if not each.row.placed_at])
    turns, missing = {}, {}
    for uid, gang in gangs.items():
        placed = {rank for rank, host in pods[uid] if host} if gang.row.let_in_at else ()
        if gang.row.placed_at or not any(counts := list(_missing(gang.shapes, placed))):
            gang.row.placed_at, turns[uid] = gang.row.placed_at or now, Turn("placed")
        elif why := _beyond_quota(gang):
            turns[uid] = Turn("never", why)
        else:
            missing[uid] = counts
    if not missing:
        return turns
    rooms = Rooms(session, cluster, {gangs[uid].row.run_id for uid in missing})
    patience = TIME_TO_GROW if rooms.nodes.can_grow else TIME_TO_PLACE
    line = [
        Applicant(
            uid := row.stand_in_uid,
            [rooms.kind_of(shape, size) for shape, size in zip(gangs[uid].shapes, missing[uid], strict=True) if size],
            is_let_in=row.let_in_at is not None,
            holds=rooms.held_by(uid),
            is_stuck=row.let_in_at is not None and now - row.let_in_at >= patience,
            is_resting=row.let_in_at is None and (bool(pods[uid]) or _is_resting(row, now)),
        )
        for row in _in_order([gangs[uid] for uid in missing], now)
    ]
    for uid, turn in decide(line, rooms.nodes).items():
        row, turns[uid] = gangs[uid].row, turn
        if turn.step == "start":
            row.let_in_at = row.let_in_at or now
        elif row.let_in_at:
            row.let_in_at, row.gave_way_at, row.times_given_way = None, now, row.times_given_way + 1
    return turns


def _unfinished(session: Session, cluster: Cluster) -> list[_Waiter]:
    """Oldest first. It forgets the others, unless they gave way and will be back."""
    is_over = RunPod.finished_at.is_not(None) | RunGang.decided_at.is_not(None)
    of_run = (Run.project_id, Run.priority, RunPlacement.precedence, RunPlacement.terms)
    query = (
        select(Run.finished_at, is_over, GangTurn, *of_run)
        .join_from(GangTurn, Run)
        .join(RunPlacement, RunPlacement.run_id == Run.id)
        .join(RunPod, _OF_STAND_IN)
        .outerjoin(RunGang, RunGang.uid == GangTurn.stand_in_uid)
        .where(Run.cluster_id == cluster.id)
        .order_by(GangTurn.asked_at, Run.id, GangTurn.stand_in_uid)
    )
    gangs = []
    for run_ended_at, has_ended, row, project_id, priority, precedence, terms in session.execute(query).all():
        if not (run_ended_at or has_ended):
            gangs.append(_Waiter(row, project_id, priority, precedence, terms))
        elif run_ended_at or row.let_in_at or not row.gave_way_at:
            session.delete(row)
    return gangs


def _pods_of(session: Session, uids: Collection[str]) -> defaultdict[str, list[tuple[int | None, str | None]]]:
    """The rank and the node of each that exists."""
    found = defaultdict(list)
    present = select(RunPod.gang_of, RunPod.member_rank, RunPod.host).filter_by(deleted_at=None)
    for uid, rank, host in session.execute(present.where(RunPod.gang_of.in_(uids))) if uids else ():
        found[uid or ""].append((rank, host))
    return found


def _missing(shapes: Sequence[Shape], placed: Collection[int | None]) -> Iterator[int]:
    first = 0
    for shape in shapes:
        yield sum(rank not in placed for rank in range(first, first + shape["size"]))
        first += shape["size"]


def _beyond_quota(gang: _Waiter) -> Diagnosis | None:
    """Only a gang whose size its run's document did not tell can be."""
    total: Counter[str] = Counter()
    for shape in gang.shapes:
        total.update({name: amount * shape["size"] for name, amount in shape["quota_load"].items()})
    for name, limit in gang.terms["task_limits"].items() if gang.terms else ():
        if total[name] > limit:
            return gang_wording.beyond_quota(sum(shape["size"] for shape in gang.shapes), name, total[name], limit)
    return None


def _is_resting(row: GangTurn, now: datetime) -> bool:
    """Longer each time, since what kept its members from their nodes may be something that the gate cannot see."""
    rest = min(FIRST_REST * 2 ** min(row.times_given_way - 1, 10), LONGEST_REST)
    return row.gave_way_at is not None and now < row.gave_way_at + rest


def _in_order(oldest_first: Sequence[_Waiter], now: datetime) -> list[GangTurn]:
    """As among runs, a user's priority moves a gang only into the places of its own project."""
    overdue = [each.row for each in oldest_first if now - each.row.asked_at >= PATIENCE]
    places = sorted(oldest_first[len(overdue) :], key=lambda each: -each.precedence)
    by_project = defaultdict(list)
    for each in sorted(places, key=lambda each: (-each.precedence, -each.priority)):
        by_project[each.project_id].append(each.row)
    return [*overdue, *(by_project[each.project_id].pop(0) for each in places)]

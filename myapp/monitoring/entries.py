"""Makes a task's `TaskUsage` from its node."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import and_
from sqlalchemy.orm import Session

from myapp.engine.state import MemberState
from myapp.monitoring.asking import Asked, asked_together
from myapp.monitoring.gangs import member_states, sum_means, sum_peaks
from myapp.monitoring.models import TEMPLATE_LENGTH, Figures, MemberUsage, TaskUsage
from myapp.monitoring.requests import asked_by_members, asked_by_tasks
from myapp.monitoring.tally import SHORTEST_STRETCH_SECONDS, Tally, tally_of
from myapp.runs.models import Run, RunNode

HAS_RUN = and_(RunNode.type == "Pod", RunNode.running_at.is_not(None), RunNode.task_id.is_not(None))
OF_NODE = and_(TaskUsage.run_id == RunNode.run_id, TaskUsage.node_number == RunNode.number)
OUT_OF_MEMORY = "OutOfMemory"
_KILLED = 137


def new_entries(session: Session, run: Run, nodes: Sequence[RunNode]) -> dict[int, TaskUsage]:
    """By the node's number. They are not added to the session."""
    alone = [node for node in nodes if not member_states(node)]
    asked = asked_by_tasks(session, run, alone) if alone else {}
    entries = {node.number: _entry(run, node, asked.get(node.number) or Asked()) for node in alone}
    return entries | {node.number: _gang_entry(session, run, node) for node in nodes if node.number not in entries}


def conclude(usage: TaskUsage, node: RunNode) -> None:
    """Gives a task that has ended its final figures."""
    assert node.finished_at
    states, last_look = member_states(node), _last_look(usage)
    totals = None if states else node.details.get("usage")
    _end(usage, node.finished_at, node.phase, totals, out_of_memory=node.reason == OUT_OF_MEMORY)
    if states and usage.members:
        killed = _killed_ranks(states) if usage.out_of_memory else ()
        for member, state in zip(usage.members, states, strict=True):
            ended_at = min(_early_end(member, state, last_look) or node.finished_at, node.finished_at)
            _end(member, ended_at, state["phase"], state.get("usage"), out_of_memory=member.rank in killed)
        sum_peaks(usage)
        sum_means(usage)


def abandon(usage: TaskUsage) -> None:
    """For a task whose end was never recorded."""
    rows: list[Figures] = [usage, *usage.members]
    for each in rows:
        _end(each, _last_look(each), "Error", None, out_of_memory=False)


def _killed_ranks(states: Sequence[MemberState]) -> list[int]:
    """Of a gang that ran out of memory. Others may have failed for the loss of that member."""
    failed = [each for each in states if each["phase"] == "Failed"]
    return [each["rank"] for each in failed if len(failed) == 1 or each.get("exit_code") == _KILLED]


def _early_end(member: MemberUsage, state: MemberState, gang_looked_at: datetime) -> datetime | None:
    if totals := state.get("usage"):
        return member.started_at + timedelta(seconds=totals["seconds"])
    was_outlived = member.seconds and gang_looked_at - _last_look(member) > timedelta(seconds=1)
    return _last_look(member) if was_outlived else None


def _last_look(usage: Figures) -> datetime:
    return usage.started_at + timedelta(seconds=usage.seconds or 0)


def _end(usage: Figures, at: datetime, phase: str, totals: dict[str, float] | None, *, out_of_memory: bool) -> None:
    usage.finished_at, usage.phase, usage.out_of_memory = max(at, usage.started_at), phase, out_of_memory
    usage.seconds = (usage.finished_at - usage.started_at).total_seconds()
    if totals:
        _take_totals(usage, totals)
    if out_of_memory and usage.memory_limit and usage.containers == 1:  # it got there, seen or not
        usage.memory_peak = max(usage.memory_peak or 0, usage.memory_limit)
    usage.sampled_at = usage.memory_pressure = usage.gpu_idle_since = usage.tally = None


def _take_totals(usage: Figures, totals: dict[str, float]) -> None:
    """A local task's supervisor has counted all of its life, which samples do not cover."""
    tally, seconds, area = tally_of(usage), max(totals["seconds"], 0.001), 1000 * totals["cpu_seconds"]
    usage.cpu_mean = area / seconds
    if (rest := seconds - tally.seconds) >= SHORTEST_STRETCH_SECONDS or not tally.seconds:
        tally.add_cpu(max(0, area - tally.cpu_area) / rest, rest)
    usage.cpu_high = tally.cpu_high()
    usage.memory_mean = int(totals["memory_mean"])
    usage.memory_peak = max(usage.memory_peak or 0, int(totals["memory_peak"]))


def _entry(run: Run, node: RunNode, asked: Asked) -> TaskUsage:
    return TaskUsage(
        run_id=run.id,
        node_number=node.number,
        node_id=node.node_id,
        project_id=run.project_id,
        cluster_id=run.cluster_id,
        runner_id=run.creator_id,
        template=template_key(node.details)[:TEMPLATE_LENGTH],
        name=node.label,
        **_first_figures(node, node.running_at, asked),
    )


def _gang_entry(session: Session, run: Run, node: RunNode) -> TaskUsage:
    names = [state["name"] for state in member_states(node)]
    found = asked_by_members(session, run, node, names)
    usage = _entry(run, node, asked_together([asked for asked, _ in found]))
    usage.members = [
        MemberUsage(rank=rank, name=name, **_first_figures(node, started_at or node.running_at, asked))
        for rank, (name, (asked, started_at)) in enumerate(zip(names, found, strict=True))
    ]
    return usage


def _first_figures(node: RunNode, started_at: datetime | None, asked: Asked) -> dict[str, Any]:
    tally = None if node.finished_at else Tally(memory_limits=asked.memory_limits()).stored()
    state = {"started_at": started_at, "seconds": 0, "phase": "Running", "out_of_memory": False, "sample_count": 0}
    return {**state, "tally": tally, **asked.columns()}


def template_key(details: dict[str, Any]) -> str:
    """A node's `TaskUsage.template`."""
    if reference := details.get("template_ref"):
        return f"{reference['name']}/{reference['template']}"
    name: str = details.get("template_name", "")
    scope, _, holder = details.get("template_scope", "").partition("/")
    return f"{holder}/{name}" if name and scope in ("namespaced", "cluster") else name

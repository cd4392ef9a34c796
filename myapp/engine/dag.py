"""DAG templates: each task runs once those that it depends on have ended."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from cubeyard.workflow.depends import Depends, task_depends
from cubeyard.workflow.models import DAGTask, Template
from myapp.engine.boundaries import (
    call_within,
    cut_short,
    open_boundary,
    remember,
    run_member,
    stop_daemons,
    succeed,
    tolerates,
    with_hooks,
)
from myapp.engine.catalog import Found
from myapp.engine.diagnosis import Diagnosis, SetupError
from myapp.engine.execution import Boundary, Call, Execution
from myapp.engine.outputs import share
from myapp.engine.planning import Member, Plan, plan
from myapp.engine.scheduler import Routine, Steps, join
from myapp.engine.state import PASSED_OVER, Node, NodeType, Phase

_RESULTS = {
    "Succeeded": Phase.SUCCEEDED,
    "Failed": Phase.FAILED,
    "Errored": Phase.ERROR,
    "Skipped": Phase.SKIPPED,
    "Omitted": Phase.OMITTED,
}


def run_dag(run: Execution, call: Call, found: Found, template: Template) -> Steps[None]:
    dag = _Dag(run, open_boundary(run, call, found, template, NodeType.DAG), template)
    yield from dag.run_tasks()
    yield from stop_daemons(run, dag.boundary)
    dag.end()


@dataclass
class _Dag:
    run: Execution
    boundary: Boundary
    template: Template
    routines: dict[str, Routine] = field(default_factory=dict)
    uncollectable: dict[str, Diagnosis] = field(default_factory=dict)
    """The loops whose results are not JSON."""

    def __post_init__(self) -> None:
        self.tasks = {task["name"]: task for task in self.template["dag"]["tasks"]}
        try:
            self.depends: dict[str, Depends] = {
                name: task_depends(task, self.tasks) for name, task in self.tasks.items()
            }
        except ValueError as error:
            raise SetupError("BadDepends", f"a task's `depends` is not valid: {error}", "Correct it.") from None
        needed = {name for depends in self.depends.values() for name in depends.tasks}
        self.targets = self.template["dag"].get("target", "").split() or sorted(self.tasks.keys() - needed)
        if unknown := sorted({*needed, *self.targets} - self.tasks.keys()):
            cause = f"the DAG has no task `{unknown[0]}`"
            raise SetupError("UnknownTask", cause, "Correct `target`, `depends` or the parameter that it comes from.")

    def run_tasks(self) -> Steps[None]:
        for name in self._in_order():
            self.routines[name] = self.run.scheduler.spawn(self._run_task(self.tasks[name]))
        yield from join(self.routines.values())

    def end(self) -> None:
        run, node = self.run, self.boundary.node
        if cut_short(run, self.boundary, node, map(self._node, self.routines)):
            return
        for diagnosis in self.uncollectable.values():
            raise SetupError.of(diagnosis)
        targets = [target for name in self.targets if (target := self._node(name))]
        node.outbound = [end for target in targets for end in run.graph.outbound(target)]
        inherited: dict[str, Node | None] = {}
        failures = [
            failure
            for name, target in zip(self.targets, targets, strict=True)
            if (failure := self._branch_failure(target, inherited)) and not tolerates(self.tasks[name], failure.phase)
        ]
        if failures:
            phase = failures[0 if self.template["dag"].get("failFast", True) else -1].phase
            first = min(failures, key=lambda failure: failure.finished_at or run.now)
            run.graph.blame(node, run.now, phase, "", first)
        else:
            for task in map(self._node, self.tasks):  # of several with one `globalName`, the last one written wins
                if task and task.outputs:
                    share(run, task.outputs)
            succeed(run, self.boundary, self.template)

    def _in_order(self) -> Iterator[str]:
        """The targets and all that they need, each after what it depends on."""
        seen: set[str] = set()
        path: list[tuple[str | None, Iterator[str]]] = [(None, iter(self.targets))]
        while path:
            name, rest = path[-1]
            if (following := next((each for each in rest if each not in seen), None)) is not None:
                seen.add(following)
                path.append((following, iter(self.depends[following].tasks)))
                continue
            path.pop()
            if name is not None:
                yield name

    def _node(self, name: str) -> Node | None:
        return self.run.graph.named(f"{self.boundary.node.name}.{name}")

    def _run_task(self, task: DAGTask) -> Steps[None]:
        run, boundary, name = self.run, self.boundary, task["name"]
        depends = self.depends[name]
        yield from join(self.routines[each] for each in depends.tasks)
        before = [node for each in depends.tasks if (node := self._node(each))]
        parents = [end for node in before for end in run.graph.outbound(node)] or [boundary.node.id]
        call = call_within(boundary, f"{boundary.node.name}.{name}", task, boundary.node, parents)
        node = self._node(name)
        if node is None and (len(before) < len(depends.tasks) or boundary.failure):
            return
        if node is None and not depends.evaluate(self._has_result):
            omitted = run.open_node(call, NodeType.SKIPPED)
            run.graph.finish(omitted, run.now, Phase.OMITTED, "omitted: depends condition not met")
        planned = self._plan(task, call)
        if planned.items:
            yield from with_hooks(run, call, self._run_loop(call, planned))
        else:
            yield from run_member(run, call, planned.members[0])
        if node := self._node(name):
            try:
                remember(run, boundary, task, node, self._items(node) if node.type is NodeType.TASK_GROUP else None)
            except SetupError as error:
                self.uncollectable[name] = error.diagnosis

    def _plan(self, task: DAGTask, call: Call) -> Plan:
        node = self._node(task["name"])
        if node and node.type is NodeType.SKIPPED:
            return Plan([Member("", task)])
        for name in self.depends[task["name"]].tasks:
            if name in self.uncollectable:
                return Plan([Member("", task, fault=self.uncollectable[name])])
        try:
            scope = self.run.scope(call.name, self.boundary.variables)
            return plan(task, scope, node.loop_items.get(task["name"]) if node else None)
        except SetupError as error:
            return Plan([Member("", task, fault=error.diagnosis)])

    def _run_loop(self, call: Call, planned: Plan) -> Steps[None]:
        run, boundary = self.run, self.boundary
        if not run.graph.named(call.name) and run.halt(call):
            return
        group = run.open_node(call, NodeType.TASK_GROUP)
        run.graph.link(group, call.parents)
        if not group.finished:
            group.loop_items = {call.step["name"]: planned.items or []}
            run.graph.start(group, run.now)
        calls = [
            call_within(boundary, call.name + each.suffix, each.step, group, [group.id]) for each in planned.members
        ]
        pairs = zip(calls, planned.members, strict=True)
        yield from join([run.scheduler.spawn(run_member(run, *pair, lifecycle=False)) for pair in pairs])
        items = [run.graph.named(each.name) for each in calls]
        if group.finished or (None in items and cut_short(run, boundary, group, items)):
            return
        if failed := [item for item in items if item and item.unsuccessful]:
            run.graph.blame(group, run.now, failed[-1].phase, "", failed[0])
        else:
            run.graph.finish(group, run.now, Phase.SUCCEEDED)

    def _items(self, group: Node) -> list[Node]:
        items = (part for part in self.run.graph.parts(group) if not part.hooked)
        return sorted(items, key=lambda item: int(item.name[len(group.name) + 1 :].partition(":")[0]))

    def _has_result(self, name: str, result: str) -> bool:
        node = self._node(name)
        assert node
        if result == "Daemoned":
            return node.daemoned
        if result in _RESULTS:
            return node.phase is _RESULTS[result]
        phases = [item.phase for item in self._items(node)] if node.type is NodeType.TASK_GROUP else []
        return Phase.SUCCEEDED in phases if result == "AnySucceeded" else set(phases) == {Phase.FAILED}

    def _branch_failure(self, target: Node, inherited: dict[str, Node | None]) -> Node | None:
        """The target if it failed. If it did not run, the failure nearest before it on any path, which it inherits."""
        graph, pending = self.run.graph, [target]
        while pending:
            node = pending[-1]
            if node.id in inherited:
                pending.pop()
            elif node.phase not in PASSED_OVER:
                inherited[node.id] = node if node.unsuccessful else None
            else:
                # An edge that starts at a hook stands for the task that the hook belongs to.
                edges = (graph[parent] for parent in node.parents)
                before = [
                    graph[each.owner_id] if each.hooked and each.owner_id and not node.hooked else each
                    for each in edges
                ]
                if unknown := [each for each in before if each.id not in inherited]:
                    pending += unknown
                else:
                    inherited[node.id] = next(filter(None, (inherited[each.id] for each in before)), None)
        return inherited[target.id]

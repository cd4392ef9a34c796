"""What the routines of one run share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Final

from cubeyard.dsl.literals import node_title
from cubeyard.workflow.models import Template, WorkflowSpec, WorkflowStep
from myapp.engine.actions import Action
from myapp.engine.catalog import Catalog, Found, Source
from myapp.engine.diagnosis import Diagnosis, SetupError
from myapp.engine.events import Event
from myapp.engine.graph import Graph
from myapp.engine.scheduler import Routine, Scheduler, Slots, Steps, Wait
from myapp.engine.scope import Scope
from myapp.engine.state import Node, NodeType, Phase, RunState

MAX_NODES = 500_000
DISPLAY_NAME = "workflows.argoproj.io/display-name"
STEERING: Final = object()
"""The topic that is signalled when the run is suspended, resumed, stopped or past its deadline."""

ConfigMaps = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Halt:
    """Why work must end before its time."""

    at: datetime
    message: str
    diagnosis: Diagnosis


@dataclass(eq=False)
class Boundary:
    """A steps or DAG template at work."""

    node: Node
    call: "Call"
    found: Found
    variables: dict[str, Any]
    slots: Slots | None
    fail_fast: bool
    failure: Node | None = None
    """The member whose failure keeps further ones from starting."""
    dead_daemon: Node | None = None
    """The daemon of an earlier group whose death ends all that runs in the template."""
    ending: bool = False
    """Its daemons must stop."""
    routines: list[Routine] = field(default_factory=list)

    @property
    def halt(self) -> Halt | None:
        if (daemon := self.dead_daemon) is None:
            return None
        why = daemon.diagnosis.cause if daemon.diagnosis else daemon.message
        cause = f"the daemon {daemon.display_name} ended: {why}"
        diagnosis = Diagnosis("DaemonEnded", cause, "Read the daemon's log.")
        return Halt(daemon.finished_at or daemon.started_at, cause, diagnosis)


@dataclass(eq=False)
class Call:
    """One use of a template: the entry point, a step, a task, a loop's item, a hook or an attempt."""

    name: str
    step: WorkflowStep
    source: Source
    boundary: Boundary | None = None
    owner: Node | None = None
    parents: list[str] = field(default_factory=list)
    absent: Mapping[str, str] = field(default_factory=dict)
    """The arguments that were left out because they read a skipped task's output, each with that output's name."""
    depth: int = 1
    exit_handler: bool = False
    hooked: bool = False
    retried: bool = False
    deadline: Halt | None = None
    slots: list[Slots] = field(default_factory=list)
    """The `parallelism` slots that it holds."""

    @property
    def short_name(self) -> str:
        """Its name within its template, such as `train(0:small)`."""
        within = self.name.removeprefix(self.boundary.node.name) if self.boundary else ""
        return within.partition(".")[2] or within or self.name


@dataclass(eq=False)
class Execution:
    name: str
    spec: WorkflowSpec
    variables: dict[str, Any]
    catalog: Catalog
    config_maps: ConfigMaps
    state: RunState
    scheduler: Scheduler
    graph: Graph
    now: datetime
    run_call: Callable[["Execution", Call], Steps[None]]
    """Templates call each other in a circle, which this keeps out of the imports."""
    pod_slots: Slots | None = None
    deadline: Halt | None = None
    actions: list[Action] = field(default_factory=list)
    inboxes: dict[str, list[Event]] = field(default_factory=dict)
    warned: set[str] = field(default_factory=set)

    def scope(self, seed: str, variables: Mapping[str, Any]) -> Scope:
        return Scope({**self.variables, **variables}, f"{self.variables['workflow']['uid']} {seed}", self.now)

    def start(self, call: Call) -> Routine:
        routine = self.scheduler.spawn(self.run_call(self, call))
        if call.boundary:
            call.boundary.routines.append(routine)
        return routine

    def receive(self, address: str, until: datetime | None = None, *topics: object) -> Steps[Event | None]:
        """The next event for this address. None if the time came, or anything else changed, before one arrived."""
        inbox = self.inboxes.setdefault(address, [])
        # Even with an event at hand, pause: hooks must see each phase that a node passes through.
        yield Wait() if inbox else Wait((("inbox", address), STEERING, *topics), until)
        event = inbox.pop(0) if inbox else None
        if not inbox:
            self.inboxes.pop(address, None)
        return event

    def deliver(self, address: str, event: Event) -> None:
        self.inboxes.setdefault(address, []).append(event)
        self.scheduler.signal(("inbox", address))

    def halt(self, call: Call) -> Halt | None:
        """Why the run, or a template around this call, no longer wants it to go on."""
        strategy = self.state.shutdown
        if strategy == "Terminate" or (strategy and not call.exit_handler):
            cause = f"the run was {'stopped' if strategy == 'Stop' else 'terminated'}"
            diagnosis = Diagnosis("Stopped", cause, "Retry the run to go on from where it ended.")
            return Halt(self.state.shutdown_at or self.now, f"Stopped with strategy '{strategy}'", diagnosis)
        if self.deadline and self.deadline.at <= self.now and not call.exit_handler:
            return self.deadline
        if len(self.graph) >= MAX_NODES and not call.exit_handler:
            cause = f"the run reached the limit of {MAX_NODES:,} nodes"
            return Halt(self.now, cause, Diagnosis("TooManyNodes", cause, "End the recursion, or batch loop items."))
        boundary = call.boundary
        while boundary and boundary.call.exit_handler == call.exit_handler:
            if boundary.halt:
                return boundary.halt
            boundary = boundary.call.boundary
        return None

    def open_node(self, call: Call, node_type: NodeType, template: Template | None = None) -> Node:
        """The call's node: the stored one after a restart, else a new one."""
        if node := self.graph.named(call.name):
            return node
        boundary = call.boundary.node if call.boundary else None
        template = template or {}
        chosen_name = None if call.retried else template.get("annotations", {}).get(DISPLAY_NAME)
        return self.graph.add(
            Node(
                number=0,
                id=self.graph.id_for(call.name),
                name=call.name,
                display_name=self._title(call) or chosen_name or call.short_name,
                type=node_type,
                phase=Phase.PENDING,
                started_at=self.now,
                owner_id=call.owner.id if call.owner else None,
                boundary_id=boundary.id if boundary else None,
                parents=call.parents,
                template_name=call.step.get("template"),
                template_ref=call.step.get("templateRef"),
                template_scope=call.source.scope,
                inputs=template.get("inputs"),
                hooked=call.hooked,
                retried=call.retried,
            )
        )

    def _title(self, call: Call) -> str | None:
        """Unlike Argo's display name, it is also that of a skipped task, and keeps an item's or attempt's suffix."""
        try:
            annotations = self.catalog.find(call.step, call.source).template.get("annotations", {})
        except SetupError:
            return None
        if not call.boundary or call.hooked:
            return None
        return node_title(annotations, call.short_name.removeprefix(call.step["name"]))

    def fail(self, node: Node, diagnosis: Diagnosis, phase: Phase = Phase.ERROR) -> None:
        self.graph.finish(node, self.now, phase, diagnosis.cause, diagnosis)

    def interrupt(self, node: Node, halt: Halt) -> None:
        self.graph.finish(node, self.now, Phase.FAILED, halt.message, halt.diagnosis)

    def turn_away(self, call: Call, node: Node) -> None:
        """End a node whose work was not let in, because the run was halted or its template had failed."""
        if halt := self.halt(call):
            self.interrupt(node, halt)
        else:
            self.graph.finish(node, self.now, Phase.OMITTED, "omitted: another task of the template failed first")

    def warn_once(self, node: Node | None, text: str) -> None:
        if text not in self.warned:
            self.warned.add(text)
            self.graph.note("warning", self.now, node, text)

"""The engine's face."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import cast

from cubeyard.workflow.library import Library, effective_spec
from cubeyard.workflow.models import Workflow, WorkflowSpec
from myapp.engine.actions import Action
from myapp.engine.calls import run_call
from myapp.engine.catalog import Catalog
from myapp.engine.diagnosis import SetupError
from myapp.engine.events import CacheAnswered, Event, LocksAnswered, Report, Resumed, Steered
from myapp.engine.execution import STEERING, ConfigMaps, Execution
from myapp.engine.graph import Changes, Graph
from myapp.engine.outputs import output_variables
from myapp.engine.scheduler import Scheduler, Slots
from myapp.engine.scope import Scope
from myapp.engine.state import Phase, RunState
from myapp.engine.substitution import substitute
from myapp.engine.variables import workflow_variables
from myapp.engine.workflow import run_workflow

_BUDGET = 2000
"""How many times one turn may resume a routine, so that a wide loop lets other runs go on while it unfolds."""


@dataclass(frozen=True)
class Turn:
    actions: list[Action]
    """To be carried out once `changes` and the state are stored."""
    changes: Changes
    wake_at: datetime | None
    """When to take a turn even without an event."""


class Engine:
    """Advances one run's state in place.

    What it holds beside that state is derived from it: a new engine over a stored state goes on where the old one
    stood, and asks again for whatever was under way.
    """

    def __init__(
        self, workflow: Workflow, library: Library, config_maps: ConfigMaps, state: RunState, now: datetime
    ) -> None:
        """`workflow` is normalized and valid, and has its name, uid and creationTimestamp."""
        self.state = state
        self.spec = effective_spec(workflow, library)
        self.labels: Mapping[str, str] = workflow["metadata"].get("labels", {})
        self.annotations: Mapping[str, str] = workflow["metadata"].get("annotations", {})
        self._scheduler = Scheduler()
        name = workflow["metadata"]["name"]
        self.graph = Graph(name, state, self._scheduler.signal)
        self._run: Execution | None = None
        try:
            variables = workflow_variables(workflow, self.spec, config_maps, state)
            settings = {field: value for field, value in self.spec.items() if field != "templates"}
            created = datetime.fromisoformat(workflow["metadata"]["creationTimestamp"])
            settings = substitute(settings, Scope({"workflow": variables}, variables["uid"], created))
        except SetupError as error:
            self.graph.end_run(now, Phase.FAILED, error.diagnosis.cause, error.diagnosis)
            return
        self.spec = cast(WorkflowSpec, {**self.spec, **settings})
        self.labels, self.annotations = variables["labels"].entries, variables["annotations"].entries
        variables["outputs"] = output_variables(state.outputs)
        self._run = Execution(
            name=name,
            spec=self.spec,
            variables={"workflow": variables},
            catalog=Catalog(name, self.spec, library),
            config_maps=config_maps,
            state=state,
            scheduler=self._scheduler,
            graph=self.graph,
            now=now,
            run_call=run_call,
            pod_slots=Slots(self.spec["parallelism"]) if self.spec.get("parallelism", 0) > 0 else None,
        )
        self._scheduler.spawn(run_workflow(self._run))

    def turn(self, events: Iterable[Event], now: datetime) -> Turn:
        actions: list[Action] = []
        if (run := self._run) and not self.state.finished_at:
            run.now, run.actions = now, actions
            elapsed = now - (self.state.started_at or now)
            run.variables["workflow"]["duration"] = f"{elapsed.total_seconds():f}"
            for event in events:
                self._take(run, event)
            self._scheduler.run(now, _BUDGET)
        changes, self.graph.changes = self.graph.changes, Changes()
        wake_at = now if self._scheduler.busy else self._scheduler.next_timer()
        return Turn(actions, changes, None if self.state.finished_at else wake_at)

    def _take(self, run: Execution, event: Event) -> None:
        match event:
            case Report():
                run.deliver(event.task_id, event)
            case LocksAnswered():
                run.deliver(event.holder, event)
            case CacheAnswered() | Resumed():
                run.deliver(event.node_id, event)
            case Steered():
                self.state.suspended, self.state.shutdown = event.suspended, event.shutdown
                self.state.shutdown_at = event.shutdown_at
                self._scheduler.signal(STEERING)

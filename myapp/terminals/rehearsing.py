"""Asks the engine what a task would be given, and starts nothing."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from cubeyard.workflow.library import Library, effective_spec
from cubeyard.workflow.models import Workflow
from cubeyard.workflow.normalizing import normalized
from myapp.database import utc_now
from myapp.engine.actions import Pod, StartTask
from myapp.engine.engine import Engine
from myapp.engine.execution import ConfigMaps
from myapp.engine.state import RunState
from myapp.errors import ConflictError

_HOLDING_BACK = ("synchronization", "hooks", "onExit", "suspend", "shutdown", "activeDeadlineSeconds")


def spec_of(workflow: Mapping[str, Any], library: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The one that runs, less what would keep its first task from starting at once."""
    spec = effective_spec(normalized(workflow), Library(map(normalized, library)))
    return {field: value for field, value in spec.items() if field not in (*_HOLDING_BACK, "workflowTemplateRef")}


def first_pod(
    task: str, metadata: Mapping[str, Any], spec: Mapping[str, Any], config_maps: ConfigMaps, state: RunState
) -> Pod | None:
    """None if the Workflow gets to no pod."""
    now, workflow = utc_now(), cast(Workflow, {"metadata": metadata, "spec": spec})
    engine = Engine(workflow, Library(()), config_maps, state, now)
    while True:
        turn = engine.turn((), now)
        if start := next((action for action in turn.actions if isinstance(action, StartTask)), None):
            return start.pod
        if turn.wake_at != now:
            break
    if why := next(
        filter(None, (*(node.diagnosis for node in state.nodes if node.unsuccessful), state.diagnosis)), None
    ):
        raise ConflictError(f"{task} cannot be set up: {why.cause}. {why.next_step}".strip())
    return None

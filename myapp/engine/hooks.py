"""Exit handlers and lifecycle hooks, of a step, a task or the whole workflow."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from cubeyard.workflow.expressions import ExpressionError, parse_expression
from cubeyard.workflow.models import Arguments, LifecycleHook, WorkflowSpec, WorkflowStep
from myapp.engine.diagnosis import SetupError
from myapp.engine.execution import Call, Execution
from myapp.engine.planning import resolve_arguments
from myapp.engine.scheduler import Routine, Steps, Wait, join
from myapp.engine.scope import MISSING, Scope
from myapp.engine.state import PASSED_OVER, Node, NodeType

_STEP_READ = re.compile(r"""steps\??(?:\.([\w-]+)|\[\\?['"](.+?)\\?['"]\])""")


def exit_hook(holder: WorkflowStep | WorkflowSpec) -> LifecycleHook | None:
    return {"template": holder["onExit"]} if holder.get("onExit") else holder.get("hooks", {}).get("exit")


def lifecycle_hooks(holder: WorkflowStep | WorkflowSpec) -> dict[str, LifecycleHook]:
    return {name: hook for name, hook in holder.get("hooks", {}).items() if name != "exit"}


def steps_read(step: WorkflowStep) -> list[str]:
    """The steps that this step's hooks name."""
    found = _STEP_READ.findall(json.dumps(step["hooks"], ensure_ascii=False)) if "hooks" in step else []
    return [dotted or indexed for dotted, indexed in found]


@dataclass
class Hooks:
    """The hooks around one call."""

    run: Execution
    call: Call
    scope_with: Callable[[Node], Scope]
    """The variables that the hooks see, given the call's node."""
    faults: list[Node] = field(default_factory=list)

    def watch(self, work: Routine, hooks: Mapping[str, LifecycleHook], others: Sequence[str] = ()) -> Steps[None]:
        """Start each hook once its expression holds, until the work is done or is a ready daemon. Then await them.

        `others` names the nodes beside the call's own that the expressions read.
        """
        unfired, started = dict(hooks), []
        while True:
            node = self.run.graph.named(self.call.name)
            for name, hook in list(unfired.items()) if node else []:
                assert node
                if routine := self._fire(f"{node.name}.hooks.{name}", hook, node, exit_handler=False):
                    started.append(routine)
                    del unfired[name]
            if work.done or (node and node.daemoned):
                break
            yield Wait((work, self.call.name, *others))
        yield from join(started)

    def exit(self, hook: LifecycleHook | None) -> Steps[None]:
        node = self.run.graph.named(self.call.name)
        if hook and node and node.finished and node.phase not in PASSED_OVER:
            routine = self._fire(f"{node.name}.onExit", hook, node, exit_handler=True)
            yield from join([routine] if routine else [])

    def _fire(self, name: str, hook: LifecycleHook, node: Node, *, exit_handler: bool) -> Routine | None:
        run, stored = self.run, self.run.graph.named(name)
        step = WorkflowStep(name="")
        if "templateRef" in hook:
            step["templateRef"] = hook["templateRef"]
        else:
            step["template"] = hook.get("template", "")
        whole_run = exit_handler and self.call.boundary is None
        call = replace(self.call, name=name, step=step, owner=node, parents=[] if whole_run else [node.id], slots=[])
        call.hooked, call.exit_handler = True, exit_handler or call.exit_handler
        try:
            scope = self.scope_with(node)
            if not stored and not _is_due(hook.get("expression", ""), scope, node):
                return None
            step["arguments"], call.absent = resolve_arguments(self._arguments(hook, exit_handler), scope, frozenset())
        except SetupError as error:
            if not stored:
                run.fail(run.open_node(call, NodeType.SKIPPED), error.diagnosis)
        fault = run.graph.named(name)
        if fault and fault.type is NodeType.SKIPPED:
            self.faults.append(fault)
        return run.start(call)

    def _arguments(self, hook: LifecycleHook, exit_handler: bool) -> Arguments:
        """An exit handler without arguments of its own gets the workflow's."""
        own = hook.get("arguments", {})
        return own if any(own.values()) or not exit_handler else self.run.spec.get("arguments", {})


def _is_due(expression: str, scope: Scope, node: Node) -> bool:
    if not expression:
        return True
    try:
        needed = parse_expression(expression).required_references
    except ExpressionError:
        needed = frozenset()  # evaluating it reports the fault
    if not node.finished and any(scope.look_up(".".join(path)) is MISSING for path in needed):
        return False  # it reads an output that is still to come
    return scope.holds(expression)

"""`dsl.ExitHandler`. Its task becomes an exit handler of Argo's, since nothing else starts in a stopped run."""

from typing import Any

from cubeyard.dsl.texts import Computed, member, without_empty
from cubeyard.kubeflow.scopes import Call, node_name

GROUP = "exit-handler-"
"""How the compiler begins the name of the block's group."""


def guarded_group(call: Call) -> str | None:
    """The group whose exit task this is, if the task waits for nothing else."""
    if not call.ignores_failure or len(call.after) != 1 or call.condition or call.is_loop:
        return None
    [key] = call.after
    group, _ = call.scope.done.get(key, (None, None))
    return key if key.startswith(GROUP) and group and group.component / "dag" and not group.is_loop else None


def attach(call: Call, task: dict[str, Any], listed: list[dict[str, Any]], around: dict[str, Any]) -> bool:
    """Makes the task the handler of its group among `listed`, or of the run. False if it is no exit task."""
    key = guarded_group(call)
    group = next((each for each in listed if key and each["name"] == node_name(key)), None)
    if group is None or "hooks" in group:
        return False
    translation, arguments = call.scope.translation, task.get("arguments")
    handler = translation.new_template("on-exit", call.task)  # a DAG, so that the task keeps its name
    if call.ends_run:
        translation.exit_handler, inputs = handler["name"], around.get("inputs")
    else:
        group["hooks"] = {"exit": without_empty({"template": handler["name"], "arguments": arguments})}
        inputs, arguments = _passed_on(arguments)
    inner = without_empty({"name": call.name, "template": task["template"], "arguments": arguments})
    handler |= without_empty({"inputs": inputs, "dag": {"tasks": [inner]}})
    del call.scope.done[call.key]
    return True


def _passed_on(arguments: dict[str, Any] | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The inputs of a DAG that takes these arguments, and those that it gives its task."""
    names = [each["name"] for each in (arguments or {}).get("parameters", [])]
    given = [{"name": name, "value": Computed(member("inputs.parameters", name)).tag()} for name in names]
    return without_empty({"parameters": [{"name": name} for name in names]}), without_empty({"parameters": given})

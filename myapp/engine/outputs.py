"""A node's outputs: how a steps or DAG template makes its own, and how others read them."""

from typing import Any

from cubeyard.workflow.expressions import ExpressionError, go_format
from cubeyard.workflow.models import Artifact, Outputs, Parameter, Template
from myapp.engine.artifacts import follow, is_reference
from myapp.engine.diagnosis import SetupError, excerpt
from myapp.engine.execution import Execution
from myapp.engine.scope import Scope
from myapp.engine.state import Node, NodeType
from myapp.engine.substitution import SIBLINGS, absent_output
from myapp.engine.values import timestamp


def publish(run: Execution, node: Node, outputs: Outputs | None) -> None:
    """Give the node its outputs, and the workflow those that have a `globalName`."""
    if not outputs:
        return
    node.outputs = outputs
    run.graph.touch(node)
    share(run, outputs)


def share(run: Execution, outputs: Outputs) -> None:
    shared = run.state.outputs
    for parameter in outputs.get("parameters", []):
        if (name := parameter.get("globalName")) and "value" in parameter:
            others = [each for each in shared.get("parameters", []) if each["name"] != name]
            shared = {**shared, "parameters": [*others, {"name": name, "value": parameter["value"]}]}
    for artifact in outputs.get("artifacts", []):
        if name := artifact.get("globalName"):
            renamed: Artifact = {**artifact, "name": name}
            renamed.pop("globalName")
            renamed.pop("path", None)
            rest = [each for each in shared.get("artifacts", []) if each["name"] != name]
            shared = {**shared, "artifacts": [*rest, renamed]}
    if shared is not run.state.outputs:
        run.state.outputs = shared
        run.variables["workflow"]["outputs"] = output_variables(shared)


def output_variables(outputs: Outputs) -> dict[str, Any]:
    variables: dict[str, Any] = {
        "parameters": {each["name"]: each["value"] for each in outputs.get("parameters", []) if "value" in each},
        "artifacts": {each["name"]: each for each in outputs.get("artifacts", [])},
    }
    if "result" in outputs:
        variables["result"] = outputs["result"]
    return variables


def node_variables(run: Execution, node: Node) -> dict[str, Any]:
    """What `tasks.<name>` or `steps.<name>` holds."""
    status = str(node.phase)
    if node.type is NodeType.RETRY:
        node = next((part for part in reversed(run.graph.parts(node)) if not part.hooked), node)
    variables = {"id": node.id, "status": status, "startedAt": timestamp(node.started_at)}
    if node.finished_at:
        variables["finishedAt"] = timestamp(node.finished_at)
    if node.address:
        variables["ip"] = node.address
    if node.task_id:
        variables["hostNodeName"] = "localhost"
    outputs = node.outputs or {}
    if "exitCode" in outputs:
        variables["exitCode"] = outputs["exitCode"]
    return {**variables, "outputs": output_variables(outputs)}


def skipped_outputs(template: Template, *, with_artifacts: bool) -> dict[str, Any]:
    """Stands in for the outputs of a task that did not run. A steps template tolerates its artifacts being read."""
    declared = template.get("outputs", {})
    return {
        "parameters": {
            each["name"]: each.get("valueFrom", {}).get("default") for each in declared.get("parameters", [])
        },
        "artifacts": {each["name"]: {} for each in declared.get("artifacts", []) if with_artifacts},
        "result": None,
    }


def template_outputs(template: Template, scope: Scope) -> Outputs:
    declared, outputs = template.get("outputs", {}), Outputs()
    if parameters := declared.get("parameters"):
        outputs["parameters"] = [with_value(each, _parameter_value(each, scope)) for each in parameters]
    for reference in declared.get("artifacts", []):
        if is_reference(reference) and (artifact := follow(reference, scope)):
            if "globalName" in reference:
                artifact["globalName"] = reference["globalName"]
            outputs.setdefault("artifacts", []).append(artifact)
    return outputs


def with_value(parameter: Parameter, value: str) -> Parameter:
    given: Parameter = {**parameter, "value": value}
    given.pop("valueFrom", None)
    return given


def _parameter_value(parameter: Parameter, scope: Scope) -> str:
    source = parameter.get("valueFrom", {})
    if not source:
        cause = f"its output `{parameter['name']}` has no `valueFrom`, which those of steps and DAGs must have"
        raise SetupError("BadOutput", cause, "Use `valueFrom.parameter` or `valueFrom.expression`.")
    try:
        return _read(source.get("expression", ""), source.get("parameter", ""), scope)
    except SetupError as error:
        if "default" in source:
            return source["default"]
        cause = f"its output `{parameter['name']}` has no value: {error.diagnosis.cause}"
        raise SetupError(error.diagnosis.reason, cause, error.diagnosis.next_step) from None


def _read(expression: str, reference: str, scope: Scope) -> str:
    name = reference.strip().removeprefix("{{").removesuffix("}}").strip()
    if not expression and not name.startswith("="):
        if (text := scope.text_of(name)) is not None:
            return text
        if scope.look_up(name) is None:
            raise absent_output(name)
        if name.partition(".")[0] not in SIBLINGS:  # the tag of an input, say, whose value has been put in its place
            cause = f"`valueFrom.parameter` is `{excerpt(name)}`, which names no output of a step or task"
            raise SetupError("UnresolvedReference", cause, "To pass a parameter on, use `valueFrom.expression`.")
        cause = f"`{excerpt(name)}` was not produced"
        raise SetupError("UnresolvedReference", cause, "Give the output a `valueFrom.default`.")
    expression = expression or name[1:]
    if (value := scope.evaluate(expression)) is None:
        raise absent_output(excerpt(expression))
    try:
        return value if isinstance(value, str) else go_format("%v", value)
    except ExpressionError as error:
        raise SetupError("BadExpression", str(error), "Correct the expression.") from None

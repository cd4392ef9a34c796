"""Suspend templates: a pause that ends after a time, or when a user resumes it."""

from collections.abc import Mapping

from cubeyard.workflow.duties import FAILURE, duty_of, why_failed
from cubeyard.workflow.models import Outputs, Parameter, Template
from myapp.engine.diagnosis import Diagnosis, SetupError
from myapp.engine.events import Resumed
from myapp.engine.execution import Call, Execution
from myapp.engine.outputs import publish, with_value
from myapp.engine.scheduler import Steps
from myapp.engine.state import NodeType, Phase
from myapp.engine.values import duration, in_words


def run_suspend(run: Execution, call: Call, template: Template) -> Steps[None]:
    node = run.open_node(call, NodeType.SUSPEND, template)
    text = template["suspend"].get("duration")
    pause = duration(text, "suspend.duration") if text else None
    node.outputs = node.outputs or _awaited_outputs(template)
    run.graph.start(node, run.now)
    due = None if pause is None else (node.running_at or run.now) + pause
    duty = duty_of(node.inputs)
    supplied: Mapping[str, str] = {}
    while due is None or run.now < due:
        if halt := run.halt(call):
            run.interrupt(node, halt)
            return
        cause = "it is suspended until someone resumes it" if pause is None else f"it pauses for {in_words(pause)}"
        why = duty.waiting if duty else ("Suspended", cause, f"To go on now: cubeyard resume {run.name}")
        run.graph.wait(node, run.now, Diagnosis(*why))
        if isinstance(event := (yield from run.receive(node.id, due)), Resumed):
            supplied = event.parameters
            break
    if failure := why_failed(supplied.get(FAILURE, "")):
        run.graph.finish(node, run.now, Phase.FAILED, supplied[FAILURE], Diagnosis(*failure))
        return
    publish(run, node, supply(node.outputs, supplied))
    run.graph.finish(node, run.now, Phase.SUCCEEDED)


def supply(awaited: Outputs | None, values: Mapping[str, str]) -> Outputs:
    """The outputs of a suspend step that is resumed with these values."""
    parameters = []
    for parameter in (awaited or {}).get("parameters", []):
        value = values.get(parameter["name"], parameter.get("valueFrom", {}).get("default"))
        if value is None:
            cause = f"its output `{parameter['name']}` was not supplied and has no default"
            raise SetupError("MissingSuppliedValue", cause, f"Resume it with -p {parameter['name']}=VALUE.")
        parameters.append(with_value(parameter, value))
    return {"parameters": parameters} if parameters else {}


def _awaited_outputs(template: Template) -> Outputs | None:
    inputs = template.get("inputs", {}).get("parameters", [])
    defaults = {each["name"]: each["default"] for each in inputs if "default" in each}
    awaited: list[Parameter] = []
    for parameter in template.get("outputs", {}).get("parameters", []):
        source = parameter.get("valueFrom", {})
        if "supplied" in source:
            if parameter["name"] in defaults:
                source = {"default": defaults[parameter["name"]], **source}
            awaited.append({**parameter, "valueFrom": source})
    return {"parameters": awaited} if awaited else None

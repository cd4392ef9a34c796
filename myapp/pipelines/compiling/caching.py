"""When a task's outputs may be reused.

The key holds the compiled template, the values, the execution that made each input, and a checksum of each file
that is named by path.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from cubeyard.dsl.names import value_name
from cubeyard.dsl.texts import member
from cubeyard.workflow.duties import CACHE_ORIGIN
from myapp.pipelines.compiling.steps import Step
from myapp.pipelines.graph import GraphTask, ItemValue, OutputValue, PipelineGraph, TextValue
from myapp.templates.spec import Argument, InputValuePart, OutputPathPart, TemplateOutput, TemplateSpec

ORIGIN = CACHE_ORIGIN
"""An output that names the execution. A hit repeats it, so it stands for the very files that were made then."""
_CHECKSUM = "cache-checksum"
_WORKSPACE = re.compile(r"/workspaces/|CUBEYARD_(?:PRIVATE|SHARED)_WORKSPACE")
_CHECKSUM_SCRIPT = """\
if command -v sha256sum > /dev/null; then sum=sha256sum; else sum='shasum -a 256'; fi
for path; do
  if [ -e "$path" ]; then find -L "$path" -type f -exec $sum {} +; fi
done > "$0.list"
LC_ALL=C sort "$0.list" | $sum > "$0"
"""


def obstacle(step: Step, graph: PipelineGraph) -> str | None:
    """Why it cannot be known whether the task's data has changed."""
    if step.task.mounts:
        return "it mounts a volume"
    if any(isinstance(step.texts[name], ItemValue) for name in step.paths):
        return "its loop's items are files"
    others = (value for name, value in step.texts.items() if name not in step.paths)
    texts = [value.text for value in others if isinstance(value, TextValue)]
    texts += [step.spec.model_dump_json(include={"command", "environment"}), *(one.value for one in graph.environment)]
    if any(map(_WORKSPACE.search, texts)):
        return "its arguments, command or environment mention a workspace"
    return None


def prepared_for_cache(step: Step, graph: PipelineGraph) -> list[Step]:
    """The step with `cache` only if that is safe, after one that takes the checksum of its files if it names any."""
    task = step.task
    if not task.cache:
        return [step]
    if task.skip or step.spec.kind != "container" or obstacle(step, graph):
        return [replace(step, task=task.model_copy(update={"cache": False}))]
    if not step.paths:
        return [step]
    helper = _checksum_step(step)
    arguments = {**task.arguments, _CHECKSUM: OutputValue(kind="output", task=helper.task.id, output="checksum")}
    spec = step.spec.model_copy(update={"arguments": [*step.spec.arguments, Argument(name=_CHECKSUM)]})
    return [helper, replace(step, task=task.model_copy(update={"arguments": arguments}), spec=spec)]


def origin_input(name: str) -> str:
    return f"{value_name(name)}--origin"


def origin_output() -> dict[str, str]:
    return {"name": ORIGIN, "value": "{{workflow.uid}}/{{pod.name}}"}


def memoize(step: Step, template: Mapping[str, Any]) -> dict[str, Any]:
    container = {key: value for key, value in template["container"].items() if key != "resources"}
    work = [container, template.get("inputs"), template.get("outputs")]
    digest = hashlib.sha256(json.dumps(work, sort_keys=True).encode()).hexdigest()
    key = _as_json(each["name"] for each in template.get("inputs", {}).get("parameters", []))
    unchecked = [
        value_name(name)
        for name, value in step.texts.items()
        if not isinstance(value, TextValue) and name not in (*step.paths, _CHECKSUM)
    ]
    if unchecked:  # a text that turns out to name a workspace's file confines the entry to its own execution
        key += f" + ({_as_json(unchecked)} matches '{_WORKSPACE.pattern}' ? workflow.uid : '')"
    return {
        "key": f"{{{{=sprig.sha256sum({key})}}}}",
        "cache": {"configMap": {"name": f"cubeyard-cache-{digest[:32]}"}},
    }


def _as_json(names: Iterable[str]) -> str:
    return f"toJson([{', '.join(member('inputs.parameters', name) for name in names)}])"


def _checksum_step(step: Step) -> Step:
    image = step.spec.image
    names = list(dict.fromkeys([*step.paths, *([] if isinstance(image, str) else [image.input_value])]))
    paths = (InputValuePart(inputValue=name) for name in step.paths)
    spec = TemplateSpec(
        name="checksum",
        image=image,
        command=["sh", "-ec", _CHECKSUM_SCRIPT, OutputPathPart(outputPath="checksum"), *paths],
        arguments=[Argument(name=name) for name in names],
        outputs=[TemplateOutput(name="checksum", kind="value")],
    )
    task = GraphTask.model_construct(
        id=f"{step.task.id}:files",  # no user's id holds a colon
        name=f"{step.task.name} (file check)",
        template=step.task.template,
        after=step.task.upstream(),  # any of them may write the files
        arguments={name: step.texts[name] for name in names if name in step.texts},
    )
    return Step(task, spec, helper=True)

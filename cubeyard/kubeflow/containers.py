"""The template of a Python or container component."""

import json
import re
from typing import Any

from cubeyard.dsl.literals import EMPTY_VARIABLE, quoted
from cubeyard.dsl.names import INPUTS_FOLDER, JSON_OUTPUTS, OUTPUTS_FOLDER, RENDERED_OUTPUTS, rendered_name, value_name
from cubeyard.dsl.texts import Computed, as_field, without_empty
from cubeyard.dsl.words import command, has_choice, joined
from cubeyard.kubeflow import artifacts, launching
from cubeyard.kubeflow.commands import Work
from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.placeholders import EXECUTOR_OUTPUT, resolved
from cubeyard.kubeflow.pods import Pod
from cubeyard.kubeflow.policies import memoize
from cubeyard.kubeflow.scopes import Call
from cubeyard.kubeflow.templates import Inputs, Producer, Reader, Written, carrier, json_reader, typed_output
from cubeyard.kubeflow.values import Dynamic, applied, field_of, from_json, json_value, plain_field, text_of
from cubeyard.workflow.validation.report import quote

_VISUALIZATIONS, _METRICS = RENDERED_OUTPUTS
_REPORT_VARIABLES = {_METRICS: "CUBEYARD_METRICS_PATH", _VISUALIZATIONS: "CUBEYARD_VISUALIZATIONS_PATH"}
_REPORTED = "executor--output"
_AS_METADATA = f"# == nil ? {quoted('{}')} : toJson(#)"
_IF_ELSEWHERE = "(# ?? '') contains '://' ? # : nil"
_STATE_TEST = re.compile(r"""\.state\s*[=!]=\s*["'](COMPLETE|SUCCEEDED)["']""")


def write_container(call: Call, inputs: Inputs, container: Part) -> Written:
    own_command, arguments = ([each.text for each in container / name] for name in ("command", "args"))
    is_python = launching.is_python(own_command, arguments)
    work = Work(call, inputs, defaults=not is_python)  # a function has its defaults, with every digit and type
    written = Written(call.new_template(**(JSON_OUTPUTS if is_python else {})), files=set(work.output_artifacts))
    for name, declared in (call.component / "outputDefinitions" / "artifacts").members().items():
        if (declared / "isArtifactList").value:
            declared.refuse(f"The output {quote(name)} is a list of artifacts.", "Write them into one folder.")
    _check_use_of_status(work, container / "command")
    keys = {name: f"{_artifact_folder(call, inputs, name)}/{value_name(name)}" for name in work.output_artifacts}
    pod = Pod(work, container)
    variables = [{"name": EMPTY_VARIABLE, "value": ""}, *pod.variables]
    for each in container / "env":
        words = work.words((each / "value").text, each, [variable["name"] for variable in variables])
        variables.append({"name": (each / "name").text, "value": as_field(joined(words))})
    staged = [each.declared() for each in work.artifacts.values() if each]
    stored = [artifacts.stored_output(name, artifacts.output_path(name), key) for name, key in keys.items()]
    for output in stored if not launching.shows_results(work) else ():
        output["name"] = rendered_name(output["name"]) or output["name"]  # as components of KFP 1 report
    if is_python:
        start = {"command": launching.launched(work, own_command, arguments, keys)}
        parameters = _launchers_outputs(work, written)
        for name, variable in _REPORT_VARIABLES.items() if launching.shows_results(work) else ():
            stored.append({"name": name, "path": f"{launching.RESULTS_FOLDER}/{name}", "optional": True})
            variables.append({"name": variable, "value": stored[-1]["path"]})
    else:
        start = _start(work, container, [variable["name"] for variable in variables])
        parameters = _programs_outputs(work, written, keys)
        if shown := _shown_files(work, keys):
            staged.append({"name": _VISUALIZATIONS, "path": f"{INPUTS_FOLDER}/{_VISUALIZATIONS}", "raw": shown})
            stored.append({"name": _VISUALIZATIONS, "path": staged[-1]["path"]})
    for name, path in (("task--inputs", INPUTS_FOLDER), ("task--outputs", OUTPUTS_FOLDER)):
        pod.mount(name, path, {"emptyDir": {}})  # so that every image has them, and any user may write there
    image = plain_field(resolved((container / "image").text, container / "image", work.resolve))
    explained = {"terminationMessagePolicy": "FallbackToLogsOnError"}  # a failure's cause then quotes the log
    described = [{**container.value, "resources": None}, pod.settings.value, is_python]
    written.template |= without_empty(
        {
            "inputs": without_empty({"artifacts": staged}),
            "outputs": without_empty({"parameters": parameters, "artifacts": stored}),
            "container": {"image": image, **start, "env": variables, **pod.container_fields(), **explained},
            **pod.template_fields(),
            "memoize": not pod.mounts_a_claim and memoize(call, inputs, described),
        }
    )
    return written


def _check_use_of_status(work: Work, command: Part) -> None:
    """Kubeflow's server says COMPLETE where kfp documents SUCCEEDED. Such code would misread a success."""
    if "TASK_FINAL_STATUS" not in work.types.values():
        return
    if {state for word in command for state in _STATE_TEST.findall(word.text)} == {"COMPLETE"}:
        message = f"The task {quote(work.call.title)} tests for the final state 'COMPLETE', which is not supported."
        command.refuse(message, "Test for 'SUCCEEDED', or for 'FAILED', which means the same in Kubeflow.")


def _artifact_folder(call: Call, inputs: Inputs, output: str) -> str:
    if output not in call.collections:
        return artifacts.output_folder()
    iteration = inputs.take_aside("iterations", call.scope.iteration())
    return artifacts.output_folder(call.collections[output], plain_field(iteration))


def _start(work: Work, container: Part, variables: list[str]) -> dict[str, list[str]]:
    """All goes into `command` if there is one: Argo moves long `args` into a file, where nothing unescapes them."""
    parts = (*container / "command", *container / "args")
    words = [word for part in parts for word in work.words(part.text, part, variables)]
    if (container / "command").value:
        return {"command": command(words, {})}
    if has_choice(words):
        message = f"The task {quote(work.call.title)} has no `command`, and an IfPresent that only the run can decide."
        (container / "args").refuse(message, "Give the ContainerSpec the image's entry point as its command.")
    return without_empty({"args": command(words, {})})


def _launchers_outputs(work: Work, written: Written) -> list[dict[str, Any]]:
    written.readers |= {("parameters", name): json_reader(name) for name in work.output_types}
    written.readers |= {("artifacts", name): artifacts.reader(name) for name in work.output_artifacts}
    names = (carrier(side, name) for side, name in written.readers)
    return [{"name": name, "valueFrom": {"path": f"{launching.RESULTS_FOLDER}/{name}"}} for name in names]


def _programs_outputs(work: Work, written: Written, keys: dict[str, str]) -> list[dict[str, Any]]:
    """A program that knows of the executor's output file may also report there, which then counts."""
    reports, parameters = work.writes_executor_output, list[dict[str, Any]]()
    for name, type_name in work.output_types.items():
        source = {"path": artifacts.output_path(name), **({"default": ""} if reports else {})}
        parameters.append({"name": value_name(name), "valueFrom": source})
        written.readers["parameters", name] = _parameter_reader(name, type_name, reports=reports)
    for name, kind in work.output_artifacts.items():
        entry = json.dumps({"name": value_name(name), "type": kind, "metadata": "{}"}).replace("{{", "{ {")
        parameters.append({"name": carrier("artifacts", name), "value": f'[{{"key": "{keys[name]}", {entry[1:]}]'})
        written.readers["artifacts", name] = _reported_artifact(name) if reports else artifacts.reader(name)
    if reports:
        parameters.append({"name": _REPORTED, "valueFrom": {"path": EXECUTOR_OUTPUT, "default": "{}"}})
    return parameters


def _parameter_reader(name: str, type_name: str, *, reports: bool) -> Reader:
    def read(producer: Producer) -> Dynamic:
        from_file = typed_output(producer, value_name(name), type_name)
        if not reports:
            return from_file
        reported = field_of(Dynamic(producer.output(_REPORTED, "{}")), ["parameterValues", name])
        return from_json(applied(reported.as_json, f"# == 'null' ? {from_file.as_json} : #"))

    return read


def _reported_artifact(name: str) -> Reader:
    def read(producer: Producer) -> Dynamic:
        reported = f"fromJSON({producer.output(_REPORTED, '{}')})?.artifacts?.[{quoted(name)}]?.artifacts?.[0]"
        entry = {field: Computed(f"toJson(#.{field})") for field in ("key", "name", "type")}
        entry["metadata"] = Computed(f"toJson({applied(f'{reported}?.metadata', _AS_METADATA)})")
        entry["uri"] = Computed(f"toJson({applied(f'{reported}?.uri', _IF_ELSEWHERE)})")
        entries = f"map(fromJSON({artifacts.reader(name)(producer).expression}), {text_of(json_value(entry))})"
        return Dynamic(f"('[' + join({entries}, ', ') + ']')")

    return read


def _shown_files(work: Work, keys: dict[str, str]) -> dict[str, str]:
    """The run page reads Markdown and HTML from where they are stored."""
    shown = [
        f'{{"type": "{launching.SHOWN_FILES[kind]}", "title": "{value_name(name)}", '
        f'"source": "minio://artifacts/{keys[name]}"}}'
        for name, kind in work.output_artifacts.items()
        if kind in launching.SHOWN_FILES
    ]
    return {"data": f'{{"outputs": [{", ".join(shown)}]}}'} if shown else {}

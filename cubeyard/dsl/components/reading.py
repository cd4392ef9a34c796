"""From a component.yaml to a `Component`, with every problem at its line."""

import hashlib
import os
from dataclasses import dataclass, replace

from cubeyard.dsl.components.fields import Node, as_json
from cubeyard.dsl.components.graphs import check_graph
from cubeyard.dsl.components.model import Component, ComponentInput, ComponentOutput, Container, Reference
from cubeyard.dsl.components.placeholders import WordReader
from cubeyard.workflow.document import Document
from cubeyard.workflow.problems import InvalidDocumentError, Problem
from cubeyard.workflow.reading import read_documents
from cubeyard.workflow.reading.tree import Unquoted
from cubeyard.workflow.validation.report import Origin, Place, Report, quote

_FIELDS = ("name", "description", "metadata", "inputs", "outputs", "implementation", "version")
_INPUT_FIELDS = ("name", "type", "description", "default", "optional", "annotations")
_OUTPUT_FIELDS = ("name", "type", "description", "annotations")
_CONTAINER_FIELDS = ("image", "command", "args", "env", "fileOutputs")
_OUTLINE = "A component has a name, inputs, outputs and an implementation."


@dataclass(frozen=True)
class ComponentFile:
    component: Component
    document: Document
    digest: str
    warnings: list[Problem]


def component_digest(data: bytes) -> str:
    """As Kubeflow Pipelines computes it, so a checkout on Windows has the same one."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def is_component(document: Document) -> bool:
    """Whether it is meant as one, of either version of Kubeflow Pipelines, and not as a Kubernetes-style object."""
    keys = document.body.keys()
    if keys & {"apiVersion", "kind", "spec"}:
        return False
    if "implementation" in keys or _is_version_2(document) or ("name" in keys and keys & {"inputs", "outputs"}):
        return True
    # Every field is optional to Kubeflow Pipelines. Only its file's name can tell such a one from a broken object.
    return keys <= set(_FIELDS) and (bool(keys - {"metadata"}) or "component" in os.path.basename(document.file))


def read_component(data: bytes, file: str = "") -> ComponentFile:
    """Raises InvalidDocumentError."""
    try:
        document, *others = read_documents(data, file)
    except InvalidDocumentError as error:
        # The reader's advice on how to start a file is meant for Workflows.
        reworded = [replace(one, fix=_OUTLINE) if "apiVersion" in one.fix else one for one in error.problems]
        raise InvalidDocumentError(reworded) from None
    component, problems = _check(document, is_linted=False)
    if others and component is not None:
        line = others[0].line_of(())
        problems.append(Problem("A second document starts here.", "Give one component a file.", file=file, line=line))
    if component is None or others:
        raise InvalidDocumentError(problems)
    return ComponentFile(component, document, component_digest(data), problems)


def check_component(document: Document) -> tuple[Component | None, list[Problem]]:
    """For lint: what Kubeflow Pipelines loads gets only warnings, even where `read_component` refuses it."""
    return _check(document, is_linted=True)


def _check(document: Document, *, is_linted: bool) -> tuple[Component | None, list[Problem]]:
    """The component is None if any of the problems is an error."""
    report = Report()
    root = Node(document.source, Place(Origin(report, document)), is_linted)
    component = None
    if document.kind:
        message = f"This is of the kind {quote(document.kind)}, not a component."
        (root / "kind").place.error(message, f"{_OUTLINE} A Workflow is uploaded as a pipeline.")
    elif _is_version_2(document):
        fix = "Run it with `cubeyard run`, or upload it as a pipeline. A component has implementation.container."
        root.place.error("This was compiled by Kubeflow Pipelines v2, so it is a pipeline and not a component.", fix)
    else:
        component = _component(root)
    problems = report.problems(document.file)
    return None if any(problem.severity == "error" for problem in problems) else component, problems


def _is_version_2(document: Document) -> bool:
    return bool(document.body.keys() & {"pipelineInfo", "deploymentSpec", "pipelineSpec"})


def _component(root: Node) -> Component:
    root.has_fields(_FIELDS)
    (root / "metadata").has_fields(("annotations", "labels"))
    inputs = {name: _input(name, node) for name, node in _declared(root / "inputs", _INPUT_FIELDS).items()}
    output_nodes = _declared(root / "outputs", _OUTPUT_FIELDS)
    outputs = [
        ComponentOutput(name, _type_name(node / "type"), (node / "description").text())
        for name, node in output_nodes.items()
    ]
    container = _implementation(root / "implementation", WordReader(inputs, output_nodes))
    if container is not None and not _has_misread_words(root):
        for name in output_nodes.keys() - container.written_outputs():
            message = f"The program is never told where to write the output {quote(name)}."
            output_nodes[name].place.warning(message, "Pass {outputPath: NAME}, or give its path in fileOutputs.")
    name, description = (root / "name").text(), (root / "description").text()
    return Component(name, description, tuple(inputs.values()), tuple(outputs), container)


def _has_misread_words(root: Node) -> bool:
    """One of them may have been meant to name an output."""
    return any(problem.path[:1] == ("implementation",) for problem in root.place.origin.report.problems(""))


def _declared(listed: Node, fields: tuple[str, ...]) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for node in listed.entries():
        if not node.has_fields(fields) and not node.missing:
            continue
        name = (node / "name").required_text("Give it a name, as in {name: Training data}.")
        if name in found:
            first = node.place.origin.document.line_of(found[name].place.path)
            message = f"The name {quote(name)} is repeated in {listed.place}: it was given on line {first}."
            (node / "name").place.error(message, "Rename or remove one of the two.")
        elif name.strip():
            found[name] = node
    return found


def _input(name: str, node: Node) -> ComponentInput:
    given = node / "default"
    default = None if given.missing else given.text() if isinstance(given.value, str) else as_json(given.value)
    is_string = isinstance(given.value, str) and not isinstance(given.value, Unquoted)
    description, optional = (node / "description").text(), (node / "optional").boolean()
    return ComponentInput(name, _type_name(node / "type"), description, default, optional, is_string)


def _type_name(node: Node) -> str:
    if isinstance(node.value, dict):
        return str(next(iter(node.value), ""))
    return as_json(node.value) if isinstance(node.value, list) else node.text()


def _implementation(node: Node, reader: WordReader) -> Container | None:
    if not node.has_fields(("container", "graph")) and not node.missing:
        return None
    container, graph = node / "container", node / "graph"
    if container.missing and graph.missing:
        (node.cannot_run if node.missing else node.place.error)(
            "The component has no implementation.", "Add implementation.container with an image."
        )
    elif container.missing:
        check_graph(graph, reader.inputs, reader.outputs)
    elif not graph.missing:
        graph.place.error("The implementation is both a container and a graph.", "Remove one of the two.")
    elif container.has_fields(_CONTAINER_FIELDS):
        return Container(
            _image(container / "image", reader),
            reader.words(container / "command"),
            reader.words(container / "args"),
            {name: "" if value.missing else reader.word(value) for name, value in (container / "env").items()},
            _file_outputs(container / "fileOutputs", reader),
        )
    return None


def _image(node: Node, reader: WordReader) -> str | Reference:
    if isinstance(node.value, dict) and list(node.value) == ["inputValue"]:
        return reader.reference("inputValue", node / "inputValue")
    return node.required_text("Name an image, such as python:3.11.").strip()


def _file_outputs(node: Node, reader: WordReader) -> dict[str, str]:
    paths = {}
    for name, path in node.items():
        if name not in reader.outputs:
            fix = path.place.suggest(name, reader.outputs, "Declare it under outputs.")
            path.place.error(f"fileOutputs names {quote(name)}, which is not an output of this component.", fix)
        paths[name] = path.required_text("Give the path that the program writes.")
    return paths

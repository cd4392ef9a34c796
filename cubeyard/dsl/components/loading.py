"""`dsl.load_component`"""

import os
import re
from collections.abc import Callable
from functools import partial
from graphlib import TopologicalSorter

from cubeyard.dsl.components import model
from cubeyard.dsl.components.fields import Node, as_json
from cubeyard.dsl.components.reading import read_component
from cubeyard.dsl.components.zipped import unzipped
from cubeyard.dsl.containers import ContainerWork
from cubeyard.dsl.factories import Component, Socket
from cubeyard.dsl.handles import Task, add_leaf
from cubeyard.dsl.mistakes import PipelineError, here
from cubeyard.dsl.names import rendered_name
from cubeyard.dsl.sources import Source
from cubeyard.dsl.tree import Block, Declared, Leaf, check_reachable, trace_for
from cubeyard.dsl.value_types import Type
from cubeyard.dsl.values import source_of
from cubeyard.workflow.document import Document
from cubeyard.workflow.limits import MAX_FILE_BYTES
from cubeyard.workflow.problems import InvalidDocumentError
from cubeyard.workflow.validation.report import Origin, Place, Report

DIGEST_ANNOTATION = "cubeyard/component-digest"
_FETCH_SECONDS = 30
_MAX_GRAPH_DEPTH = 20
_STRUCTURES: dict[str, Type] = {
    r"jsonarray|(typing\.)?list(\[.*)?": ("list", "any"),
    r"jsonobject|(typing\.)?dict(\[.*)?": ("dict", "any"),
}


def load_component(
    file: str | os.PathLike[str] | None = None,
    *,
    url: str | None = None,
    text: str | bytes | None = None,
    digest: str | None = None,
) -> Component:
    """Reads a component.yaml of Kubeflow Pipelines v1, or a zip that holds one. With `digest`, it must have that."""
    if [file, url, text].count(None) != 2:
        here().refuse("load_component takes one of a file, url= and text=.")
    if text is not None:
        return _read(text.encode() if isinstance(text, str) else text, "", digest)
    where = url or os.fspath(file or "")
    return _read(_fetch(where) if url or re.match("https?://", where) else _open(where), _shown(where), digest)


def _shown(address: str) -> str:
    """Without the credentials and the query of a URL."""
    return re.sub(r"(?<=://)[^/@]*@|\?.*", "", address) if "://" in address else address


def _open(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        fix = "Give its text as text=." if "\n" in path else "A relative path starts at the working directory."
        here().refuse(f"The component {path!r:.200} cannot be read: {error.strerror}.", fix)


def _fetch(url: str) -> bytes:
    import httpx

    data = bytearray()
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=_FETCH_SECONDS) as response:
            if not response.is_success:
                here().refuse(f"{_shown(url)} answered {response.status_code}.", "Give the address of the raw file.")
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MAX_FILE_BYTES:
                    break
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        here().refuse(f"{_shown(url)} cannot be fetched: {error}.")
    return bytes(data)


def _read(data: bytes, name: str, digest: str | None, depth: int = 0) -> Component:
    try:
        read = read_component(unzipped(data, name), name or "<text>")
    except InvalidDocumentError as error:
        raise PipelineError([here().problem("This component cannot be used."), *error.problems]) from None
    if digest is not None and read.digest != digest.lower().removeprefix("sha256:"):
        fix = "If the change is wanted, pin the new digest."
        here().refuse(f"The component {name or 'in this text'} has the digest {read.digest}, not {digest}.", fix)
    component = read.component
    add: Callable[[dict[str, Source]], Task]
    if component.container:
        add = partial(_add_container, component, component.container, read.digest)
    else:
        add = _Graph(component.name or "graph", read.document, depth).add
    words = component.container.words() if component.container else ()
    by_value = {word.name for word in words if isinstance(word, model.Reference) and word.form == "inputValue"}
    sockets = [
        Socket(
            each.name,
            _type(each.type) or "any",
            each.required,
            each.default,
            each.description,
            True,
            each.name in by_value,
        )
        for each in component.inputs
    ]
    return Component(component.name or "component", component.description, sockets, add, read.digest)


def _type(name: str) -> Type | None:
    structures = (kind for pattern, kind in _STRUCTURES.items() if re.fullmatch(pattern, name.lower()))
    return model.SCALAR_TYPES.get(name.lower()) or next(structures, None)


def _add_container(
    component: model.Component, container: model.Container, digest: str, arguments: dict[str, Source]
) -> Task:
    written = container.written_outputs()
    declared = {}
    for each in component.outputs:
        if each.name in written:
            kind, path = (
                None if rendered_name(each.name) else _type(each.type),
                container.file_outputs.get(each.name, ""),
            )
            is_value = isinstance(kind, str)  # a list or a dict may be too large for a parameter
            declared[each.name] = Declared(kind or "file", path, kept_as="value" if is_value else "file")
    lower_case = {
        each.name for each in component.inputs if each.default_is_string and each.default in ("true", "false")
    }
    work = ContainerWork(
        container, capitalised=frozenset(arguments.keys() - lower_case), annotations={DIGEST_ANNOTATION: digest}
    )
    leaf = Leaf(name=component.name or "component", work=work, arguments=arguments, declared=declared)
    return Task(add_leaf(leaf, {}, leaf.name))


class _Graph:
    """A component that is a pipeline of others. Its wiring has been checked."""

    def __init__(self, name: str, document: Document, depth: int) -> None:
        if depth > _MAX_GRAPH_DEPTH:
            here().refuse(f"Graph components are nested more than {_MAX_GRAPH_DEPTH} deep at {name}.")
        self._name, self._depth = name, depth
        self._graph = Node(document.source, Place(Origin(Report(), document))) / "implementation" / "graph"
        self._tasks = dict((self._graph / "tasks").items())
        self._components = {name: self._component(name, task) for name, task in self._tasks.items()}

    def _component(self, name: str, task: Node) -> Component:
        reference, depth = task / "componentRef", self._depth + 1
        if not (task / "isEnabled").missing:
            here().refuse(
                f"The task {name!r} of {self._name} has isEnabled, which is not supported.", "Use dsl.Condition."
            )
        if not (reference / "spec").missing:
            return _read(as_json((reference / "spec").value).encode(), f"{self._name}: {name}", None, depth)
        if not (url := (reference / "url").text()):
            here().refuse(f"The task {name!r} of {self._name} names its component by neither url nor spec.")
        return _read(_fetch(url), _shown(url), (reference / "digest").text() or None, depth)

    def add(self, arguments: dict[str, Source]) -> Task:
        trace, added = trace_for(self._name), dict[str, Task]()

        def given(node: Node) -> object:
            if not (node / "graphInput").missing:
                return arguments.get((node / "graphInput" / "inputName").text())
            if (output := node / "taskOutput").missing:
                return node.text()
            return added[(output / "taskId").text()].outputs[(output / "outputName").text()]

        for source in arguments.values():
            check_reachable(source, trace.block, here())
        outer = trace.block
        block = trace.block = outer.add(Block(name=self._name))
        wiring = {name: dict((task / "arguments").items()) for name, task in self._tasks.items()}
        before = {
            name: {(each / "taskOutput" / "taskId").text() for each in wired.values()} - {""}
            for name, wired in wiring.items()
        }
        for name in TopologicalSorter(before).static_order():
            added[name] = (
                self._components[name]._with({key: given(each) for key, each in wiring[name].items()}).set(name=name)
            )
            retries = (self._tasks[name] / "executionOptions" / "retryStrategy" / "maxRetries").text()
            if retries.isdecimal():
                added[name].set(retries=int(retries))
        trace.block = outer
        results = {name: given(node) for name, node in (self._graph / "outputValues").items()}
        return Task(block, {name: source_of(each) for name, each in results.items()})

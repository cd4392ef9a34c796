"""Whether each `{{...}}` tag and each expression names something that exists where it stands."""

import re
from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from cubeyard.workflow.problems import FieldPath
from cubeyard.workflow.tags import Tag, find_tags
from cubeyard.workflow.validation.catalog import Found
from cubeyard.workflow.validation.names import is_computed
from cubeyard.workflow.validation.report import Place, quote, shortened

# A tag with any other prefix is not Argo's, and stays in the text as it is.
_CHECKED_PREFIXES = ("item.", "steps.", "tasks.", "inputs.", "pod.", "workflow.")
_SLIP = re.compile(r"(\w+)\.((?:[-\w]+\.)?(?:parameters|artifacts|outputs)\.[-\w.]+)")
_MEANT = {
    spelling: meant
    for meant in ("inputs", "workflow", "steps", "tasks")
    for spelling in (meant, meant.removesuffix("s"), f"{meant}s")
}
_NESTED_TAG = re.compile(r"[-\w. ]*\{\{")
_NODE_FIELDS = ("id", "startedAt", "finishedAt", "hostNodeName", "status")
_TYPES_WITH_RESULT = ("container", "script", "data", "http", "plugin")
_EXPRESSION_ROOTS = ("inputs", "workflow", "steps", "tasks")

NodeObserver = Callable[[Place, str, str], None]
"""Told of each sound reference to a step or task: its place, the step or task, and the field read."""


@dataclass(frozen=True)
class Scope:
    """The variables that exist at some place of a template."""

    globals: Collection[str]
    open_prefixes: tuple[str, ...] = ()
    """Prefixes under which any name may exist at run time."""
    locals: frozenset[str] = frozenset()
    nodes: ChainMap[str, Collection[str] | None] = field(default_factory=ChainMap)
    """The fields of each `steps.NAME` or `tasks.NAME`; None where its template is not known."""
    observer: NodeObserver | None = None

    def adding(self, names: Iterable[str], open_prefixes: tuple[str, ...] = ()) -> "Scope":
        return replace(self, locals=self.locals.union(names), open_prefixes=self.open_prefixes + open_prefixes)

    def has(self, name: str) -> bool:
        return name in self.locals or name in self.globals or name.startswith(self.open_prefixes)


def template_variables(found: Found) -> Iterator[str]:
    inputs = found.template.get("inputs", {})
    if inputs.get("parameters"):
        yield "inputs.parameters"
    for parameter in inputs.get("parameters", []):
        yield f"inputs.parameters.{parameter['name']}"
    for artifact in inputs.get("artifacts", []):
        yield f"inputs.artifacts.{artifact['name']}"
        if "path" in artifact:
            yield f"inputs.artifacts.{artifact['name']}.path"
    if found.type in ("container", "containerSet", "script", "resource", "data"):
        yield "pod.name"


def node_fields(callee: Found, *, collects: bool) -> frozenset[str] | None:
    """What may be read of a step or task that runs this template; None if its outputs' names are computed.

    `collects` is for a loop that gathers outputs.
    """
    template = callee.template
    fields = set(_NODE_FIELDS)
    members = template["containerSet"]["containers"] if "containerSet" in template else []
    if callee.type in _TYPES_WITH_RESULT or any(collects or member.get("name") == "main" for member in members):
        fields |= {"outputs.result", "exitCode"}
    if template.get("daemon"):
        fields.add("ip")
    if collects:
        fields.add("outputs.parameters")
    outputs = template.get("outputs", {})
    fields.update(f"outputs.parameters.{parameter['name']}" for parameter in outputs.get("parameters", []))
    fields.update(f"outputs.artifacts.{artifact['name']}" for artifact in outputs.get("artifacts", []))
    return None if any(map(is_computed, fields)) else frozenset(fields)


def check_tags(at: Place, value: object, scope: Scope, *, skip: Collection[str] = ()) -> None:
    """Checks every text within `value`, but for its fields named in `skip`."""
    if isinstance(value, dict):
        value = {key: child for key, child in value.items() if key not in skip}
    for path, text in _texts_with_tags(value, at.path):
        here, end = Place(at.origin, path), 0
        for tag in find_tags(text):
            _check_tag(here, tag, scope)
            end = tag.end
        _, braces, rest = text[end:].partition("{{")
        if rest.lstrip().startswith(_CHECKED_PREFIXES):
            here.error(f"The tag {quote(braces + rest)} is never closed.", "End it with }}.")


def check_expression(at: Place, text: str, scope: Scope) -> None:
    if not text or is_computed(text):
        return
    # Imported on first use: most workflows hold no expression, and importing must be quick.
    from cubeyard.workflow.expressions import ExpressionError, parse_expression

    try:
        expression = parse_expression(text)
    except ExpressionError as error:
        at.error(f"The expression {quote(text)} is not valid: {error}.", "Correct it.")
        return
    for reference in sorted(expression.required_references):
        if reference[0] in _EXPRESSION_ROOTS:
            _check_expression_reference(at, reference, scope)


def _texts_with_tags(value: Any, path: FieldPath) -> Iterator[tuple[FieldPath, str]]:
    if isinstance(value, str):
        if "{{" in value:
            yield path, value
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(key, str) and "{{" in key:
                yield (*path, key), key
            if not isinstance(child, str) or "{{" in child:
                yield from _texts_with_tags(child, (*path, key))


def _check_tag(at: Place, tag: Tag, scope: Scope) -> None:
    name = tag.body
    if tag.is_expression:
        check_expression(at, name, scope)
    elif name == "item" and not scope.has(name):
        at.warning("{{item}} is used outside a loop.", "Use it in the step or task that has the loop.")
    elif name.startswith(_CHECKED_PREFIXES) and not scope.has(name) and not _NESTED_TAG.match(name):
        if fault := _fault(at, name, scope):
            shown = " ".join(shortened(name).split())
            at.error(f"{{{{{shown}}}}} cannot be resolved: {fault[0]}.", fault[1])
        elif scope.observer:
            _, node, node_field = name.split(".", 2)
            scope.observer(at, node, node_field)
    elif (slip := _SLIP.fullmatch(name)) and (meant := _MEANT.get(slip[1].lower(), slip[1])) != slip[1]:
        fix = f"Did you mean {{{{{meant}.{shortened(slip[2])}}}}}?"
        at.warning(f"{{{{{shortened(name)}}}}} is no tag of Argo's, and stays as it is.", fix)


def _check_expression_reference(at: Place, reference: tuple[str, ...], scope: Scope) -> None:
    """Only a warning: Argo lets it pass, and the branch that reads it may never be taken."""
    is_node = reference[0] in ("steps", "tasks")
    group = reference[2:4] if is_node else reference[:2]
    if group not in (("outputs", "parameters"), ("inputs", "parameters"), ("workflow", "parameters")):
        name = ".".join((*reference[:2], "id")) if is_node and len(reference) > 2 else ""
    else:
        length = 5 if is_node else 3
        name = ".".join(reference[:length]) if len(reference) >= length else ""
    if name and not scope.has(name) and (fault := _fault(at, name, scope)):
        at.warning(f"The expression reads {quote('.'.join(reference))}, but {fault[0]}.", fault[1])


def _fault(at: Place, name: str, scope: Scope) -> tuple[str, str] | None:
    """Why a name that is not among the scope's own variables is dangling, and the fix."""
    root, _, rest = name.partition(".")
    if "}" in name:
        return "its braces do not match", "End each tag with }}."
    if root in ("steps", "tasks"):
        return _node_fault(at, root, rest, scope)
    group, _, last = name.rpartition(".")
    if group == "inputs.parameters":
        reason, fix = f"the template has no input {quote(last)}", "Declare it under inputs.parameters."
    elif group == "workflow.parameters":
        reason, fix = f"the workflow has no parameter {quote(last)}", "Declare it under spec.arguments.parameters."
    elif root == "item":
        reason, fix = "no loop here has items with that field", "Use it in the step or task that has the loop."
    elif root == "pod":
        reason, fix = "only a template that runs a pod has a pod.name", "Use it inside a container or script."
    else:
        reason, fix = "there is no such variable here", "Declare it, or remove the tag."
    known = scope.globals if root == "workflow" else scope.locals
    return reason, _suggest_variable(at, name, known, fix)


def _node_fault(at: Place, root: str, rest: str, scope: Scope) -> tuple[str, str] | None:
    node, _, node_field = rest.partition(".")
    noun, other_root = root.removesuffix("s"), "tasks" if root == "steps" else "steps"
    if f"{root}.{node}" not in scope.nodes:
        if f"{other_root}.{node}" in scope.nodes:
            return f"this template has {other_root}, not {root}", f"Did you mean {quote(f'{other_root}.{rest}')}?"
        fix = f"Name a {noun} that runs earlier in the same template, or pass the value as an argument."
        return f"there is no {noun} {quote(node)} here", _suggest_variable(at, f"{root}.{node}", scope.nodes, fix)
    fields = scope.nodes[f"{root}.{node}"]
    if node_field and (fields is None or node_field in fields):
        return None
    hints = {
        "ip": "Set daemon: true on its template.",
        "outputs.result": "Only a container, script or HTTP template has a result.",
        "outputs.parameters": "Only withItems and withParam collect outputs. Name one parameter.",
    }
    fix = hints.get(node_field) or _suggest_variable(at, node_field, fields or (), "Declare it in that template.")
    return f"{noun} {quote(node)} has no {quote(node_field)}", fix


def _suggest_variable(at: Place, name: str, known: Collection[str], otherwise: str) -> str:
    """Compares like with like: a long shared prefix would make any two names look close."""
    report = at.origin.report
    if not report.can_compare(known):
        return otherwise
    group, dot, last = name.rpartition(".")
    siblings = [other.removeprefix(group + dot) for other in known if other.rpartition(".")[0] == group]
    if nearest := report.nearest(last, siblings):
        return f"Did you mean {quote(group + dot + nearest)}?"
    return at.suggest(name, [other for other in known if other.endswith(f".{last}")], otherwise)

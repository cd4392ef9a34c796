"""The checks on a spec as a whole: its entry point, its arguments, and every template that it reaches."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cubeyard.workflow.library import Library
from cubeyard.workflow.models import Arguments, Artifact, Parameter
from cubeyard.workflow.normalizing import as_workflow
from cubeyard.workflow.validation.calls import Call, check_hook_conditions, resolve_call, resolve_hooks
from cubeyard.workflow.validation.catalog import Catalog, Found, Source
from cubeyard.workflow.validation.leaves import check_embedded_yaml
from cubeyard.workflow.validation.names import NODE_NAME, VALUE_NAME, check_name, check_names, is_computed
from cubeyard.workflow.validation.policies import check_pod_resources, check_retry_strategy, check_synchronization
from cubeyard.workflow.validation.references import Scope
from cubeyard.workflow.validation.report import Place, quote
from cubeyard.workflow.validation.templates import check_template
from cubeyard.workflow.validation.values import (
    check_artifact_argument,
    check_inputs_supplied,
    check_parameter_argument,
    check_value_names,
    has_unreadable_arguments,
)

_WORKFLOW_FIELDS = (
    *("name", "namespace", "uid", "mainEntrypoint", "serviceAccountName", "status", "duration", "scheduledTime"),
    *("annotations", "annotations.json", "labels", "labels.json"),
)
_ALWAYS_OPEN = ("workflow.creationTimestamp",)


class WorkflowCheck:
    def __init__(
        self, at: Place, body: Mapping[str, Any], library: Library, overrides: Mapping[str, str], *, submitting: bool
    ) -> None:
        workflow = as_workflow(body)
        self._at = at
        self._metadata = workflow.get("metadata", {})
        self._overrides = overrides
        kinds = ("WorkflowTemplate", "ClusterWorkflowTemplate")
        self._shared_templates = [library.find(kind, name) for kind in kinds for name in library.names(kind)]
        # A template that is only linted may be called by any workflow, with any arguments.
        self._is_open = body["kind"].endswith("Template") and not submitting
        self._needs_values = submitting or body["kind"] == "CronWorkflow"
        self._catalog = Catalog(library, submitting=submitting)
        self._own = Source(at, workflow["spec"])
        reference = self._own.spec.get("workflowTemplateRef")
        self._home = self._catalog.source(at / "workflowTemplateRef", reference) if reference else self._own
        """Where the spec's templates are; None if that document was not supplied."""
        self._layers = [self._own, self._home] if self._home and reference else [self._own]
        """The spec, and then the one that it is laid over."""

    def run(self) -> None:
        if self._home is not self._own and self._own.templates:
            message = "A spec with a workflowTemplateRef cannot have templates of its own."
            (self._at / "templates").error(message, "Remove them, or call the others through templateRef.")
        arguments = self._check_arguments()
        self._check_entry_points(arguments)
        if self._home:
            named = ((found.at, found.template.get("name", "")) for found in self._home.templates)
            check_names(named, "template", NODE_NAME)
            for found in self._home.templates:
                self._catalog.reach(found)
        calls = self._resolve_calls()
        scope = self._global_scope(arguments, calls)
        for layer in self._layers:
            _check_policies(layer, scope)
        for found in self._catalog.reached:
            check_template(found, scope, calls)

    def _check_arguments(self) -> Arguments:
        parameters: dict[str, tuple[Place, Parameter]] = {}
        artifacts: dict[str, tuple[Place, Artifact]] = {}
        for source in self._layers:
            at, arguments = source.at / "arguments", source.spec.get("arguments", {})
            check_value_names(at, arguments)
            for index, parameter in enumerate(arguments.get("parameters", [])):
                upper = parameters.get(parameter["name"])
                if upper is None or not upper[1].keys() & {"value", "valueFrom"}:
                    parameters[parameter["name"]] = (at / "parameters" / index, parameter)
            for index, artifact in enumerate(arguments.get("artifacts", [])):
                artifacts.setdefault(artifact["name"], (at / "artifacts" / index, artifact))
        for name, value in self._overrides.items():
            if name not in parameters:
                self._check_undeclared_override(name, parameters)
            at, declared = parameters.get(name, (self._at / "arguments", Parameter(name=name)))
            parameters[name] = (at, {**declared, "value": value})
        for name, (at, parameter) in parameters.items():
            fix = f"Give it one, or pass -p {name}=VALUE." if self._needs_values else None
            check_parameter_argument(at, parameter, missing_fix=fix)
        for at, artifact in artifacts.values():
            check_artifact_argument(at, artifact)
        return {
            "parameters": [parameter for _, parameter in parameters.values()],
            "artifacts": [artifact for _, artifact in artifacts.values()],
        }

    def _check_undeclared_override(self, name: str, declared: Mapping[str, object]) -> None:
        at = self._at / "arguments"
        check_name(at, name, "parameter", VALUE_NAME)
        fix = at.suggest(name, declared, "Check its spelling, or declare it under spec.arguments.parameters.")
        # Argo lets a workflow read a parameter that only the submitter names. One that nothing mentions is a slip.
        read = re.compile(rf"""workflow\.parameters(\.|\[\\?["']){re.escape(name)}(?![\w-])""")
        specs = [layer.spec for layer in self._layers]
        entry_points = {spec.get(field) for spec in specs for field in ("entrypoint", "onExit")}
        templates = (each for spec in specs for each in spec.get("templates", []) if each.get("name") in entry_points)
        inputs = {each["name"] for template in templates for each in template.get("inputs", {}).get("parameters", [])}
        if name not in inputs and not read.search(json.dumps([*specs, *self._shared_templates])):
            at.error(f"The parameter {quote(name)} was given, but the workflow does not use it.", fix)
        else:
            at.warning(f"The parameter {quote(name)} was given, but the workflow does not declare it.", fix)

    def _check_entry_points(self, arguments: Arguments) -> None:
        if self._home is None:
            return
        if not self._is_open and not any(source.spec.get("entrypoint") for source in self._layers):
            first = next((found.template.get("name") for found in self._home.templates), None)
            self._at.error("The spec has no entrypoint.", f"Add one, such as entrypoint: {first or 'main'}.")
        for field in ("entrypoint", "onExit"):
            source = next((source for source in self._layers if source.spec.get(field)), None)
            callee = source and self._catalog.named(source.at / field, str(source.spec.get(field)), self._home)
            if source and callee and not self._is_open and not has_unreadable_arguments(self._at):
                check_inputs_supplied(source.at / field, arguments, callee, "Pass it under spec.arguments")
        for source in self._layers:
            resolve_hooks(source.at / "hooks", source.spec.get("hooks", {}), self._home, self._catalog)

    def _resolve_calls(self) -> dict[Found, list[Call]]:
        """The calls of each template that can be reached, inline ones included."""
        calls: dict[Found, list[Call]] = {}
        for named in self._catalog.reached:  # grows as calls lead into the library
            pending = [named]
            while pending:
                found = pending.pop()
                calls[found] = [resolve_call(at, step, found.source, self._catalog) for at, step in found.calls()]
                pending += (call.callee for call in calls[found] if call.callee and "inline" in call.step)
        return calls

    def _global_scope(self, arguments: Arguments, templates: Iterable[Found]) -> Scope:
        names = {*_WORKFLOW_FIELDS, *(f"parameters.{parameter['name']}" for parameter in arguments["parameters"])}
        open_prefixes = set(_ALWAYS_OPEN)
        if arguments["parameters"]:
            names |= {"parameters", "parameters.json"}
        if self._is_open or self._home is None:
            open_prefixes.add("workflow.parameters")
        metadata: list[Mapping[str, Any]] = [self._metadata]
        for source in self._layers:
            metadata.append(source.spec.get("workflowMetadata", {}))
            if "priority" in source.spec:
                names.add("priority")
            if source.spec.get("onExit") or source.spec.get("hooks"):
                names.add("failures")
        for part in metadata:
            names.update(f"annotations.{key}" for key in part.get("annotations", {}))
            names.update(f"labels.{key}" for key in (*part.get("labels", {}), *part.get("labelsFrom", {})))
        if self._at.path[-1] == "workflowSpec":
            names.add("annotations.workflows.argoproj.io/scheduled-time")
        for name in _global_outputs(templates):
            names.add(name)
            if is_computed(name):
                open_prefixes.add("workflow.outputs.")
        if not self._catalog.is_complete:
            open_prefixes.add("workflow.outputs.")
        everywhere = {"steps.name", "tasks.name"}
        return Scope(everywhere | {f"workflow.{name}" for name in names}, tuple(open_prefixes))


def _global_outputs(templates: Iterable[Found]) -> Iterator[str]:
    for found in templates:
        outputs = found.template.get("outputs", {})
        for group, entries in (
            ("parameters", outputs.get("parameters", [])),
            ("artifacts", outputs.get("artifacts", [])),
        ):
            yield from (f"outputs.{group}.{entry['globalName']}" for entry in entries if "globalName" in entry)


def _check_policies(source: Source, scope: Scope) -> None:
    at, spec = source.at, source.spec
    if not -(2**31) <= spec.get("priority", 0) < 2**31:
        (at / "priority").error("The priority does not fit in 32 bits.", "Use a number nearer to 0.")
    # These apply to every template, so they may read any template's inputs.
    anywhere = scope.adding((), open_prefixes=("inputs.",))
    check_retry_strategy(at / "retryStrategy", spec.get("retryStrategy", {}), anywhere)
    defaults = spec.get("templateDefaults", {})
    check_retry_strategy(at / "templateDefaults" / "retryStrategy", defaults.get("retryStrategy", {}), anywhere)
    check_hook_conditions(at / "hooks", spec.get("hooks", {}), scope, required=True)
    check_synchronization(at / "synchronization", spec.get("synchronization", {}))
    check_pod_resources(at / "podResources", spec.get("podResources", {}))
    check_embedded_yaml(at / "podSpecPatch", spec.get("podSpecPatch"))

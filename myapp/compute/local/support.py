"""Says beforehand what a local run would ignore or cannot do."""

from collections.abc import Iterator, Mapping
from typing import Any

from cubeyard.workflow.models import WorkflowSpec
from cubeyard.workflow.problems import FieldPath, Problem
from myapp.compute.local import fields
from myapp.compute.local.fields import Rule
from myapp.compute.local.resources.checking import check_beforehand
from myapp.engine.diagnosis import SetupError

_UNKNOWN = Rule("error", "they do not know it", fields.ON_A_CLUSTER)


def check_support(
    spec: WorkflowSpec, path: FieldPath = ("spec",), lacking: str = "", *, in_images: bool = False
) -> list[Problem]:
    """Every refusal, and one warning for each field name, at its first use.

    `lacking` is the admin's command that would let the project use `resource` templates, if it may not.
    `in_images` is whether tasks run in theirs.
    """
    return _Survey(spec, lacking, in_images).problems(spec, fields.SPEC, path)


def check_pod_patch(patch: Mapping[str, Any], path: FieldPath = (), *, in_images: bool = False) -> list[Problem]:
    """The same for a parsed `podSpecPatch`."""
    return _Survey({}, "", in_images).problems(patch, fields.POD_PATCH, path)


class _Survey:
    def __init__(self, spec: Mapping[str, Any], lacking: str, in_images: bool) -> None:
        self._in_images = in_images
        self._spec = spec
        self._lacking = lacking
        self._warned: set[str] = set()

    def problems(self, value: object, rules: Mapping[str, Rule], path: FieldPath) -> list[Problem]:
        return list(self._walk(value, rules, path))

    def _walk(self, value: object, rules: Mapping[str, Rule], path: FieldPath) -> Iterator[Problem]:
        if isinstance(value, list):
            for index, entry in enumerate(value):
                yield from self._walk(entry, rules, (*path, index))
        if not isinstance(value, Mapping):
            return
        if rules is fields.TEMPLATE and path[-1] != "templateDefaults":
            yield from () if self._in_images else self._missing_commands(value, path)
            yield from self._resource_problems(value, (*path, "resource")) if "resource" in value else ()
        for name, content in value.items():
            rule, here = rules.get(name, _UNKNOWN), (*path, name)
            if self._in_images and name in rules:
                rule = (fields.CONTAINER_IN_IMAGE if rules is fields.CONTAINER else fields.POD_IN_IMAGES).get(
                    name, rule
                )
            if content is None or content is False or content in ("", []) or name.startswith("$"):
                continue  # unset, or a directive of a patch
            if rule.severity == "error":
                yield Problem(f"Local runs refuse `{_label(here)}`: {rule.why}.", rule.fix, path=here)
            elif rule.severity == "warning" and content != {} and name not in self._warned:
                self._warned.add(name)
                yield Problem(f"Local runs ignore `{name}`: {rule.why}.", severity="warning", path=here)
            elif name == "hooks" and isinstance(content, Mapping):
                for event, hook in content.items():
                    yield from self._walk(hook, fields.HOOK, (*here, event))
            elif rule.fields is not None:
                yield from self._walk(content, rule.fields, here)

    def _resource_problems(self, template: Any, path: FieldPath) -> Iterator[Problem]:
        if self._lacking:
            fix = f"Ask an admin for the allowance `resource-templates`. The command is `{self._lacking}`."
            yield Problem("This project may not use `resource` templates on the local cluster.", fix, path=path)
        try:
            check_beforehand(template)
        except SetupError as error:
            why = error.diagnosis
            yield Problem(f"This `resource` template cannot run: {why.cause}.", why.next_step, path=path)

    def _missing_commands(self, template: Mapping[str, Any], path: FieldPath) -> Iterator[Problem]:
        if any("command" in holder.get("podSpecPatch", "") for holder in (self._spec, template, self._defaults)):
            return  # a patch may supply it, and is only known once its tags are filled in
        for place, container, default in self._containers(template):
            if not container.get("command") and not default.get("command"):
                yield Problem(
                    f"The container `{container.get('name') or 'main'}` has no `command`, and local runs do not use "
                    "the image's.",
                    "Add `command` with the program that the image would run.",
                    path=(*path, *place),
                )

    @property
    def _defaults(self) -> Mapping[str, Any]:
        return self._spec.get("templateDefaults") or {}

    def _containers(self, template: Mapping[str, Any]) -> Iterator[tuple[FieldPath, Any, Any]]:
        """Each container's place, itself, and its counterpart in `templateDefaults`."""
        for kind in ("container", "script"):
            if kind in template:
                yield (kind,), template[kind], self._defaults.get(kind, {})
        for place in (("initContainers",), ("sidecars",), ("containerSet", "containers")):
            defaults = {each.get("name"): each for each in _list_at(self._defaults, place)}
            for index, container in enumerate(_list_at(template, place)):
                yield (*place, index), container, defaults.get(container.get("name"), {})


def _list_at(value: Any, place: tuple[str, ...]) -> list[Any]:
    for name in place:
        value = value.get(name) or {}
    return list(value)


def _label(path: FieldPath) -> str:
    """The field's name, with its holder's where the name alone says little."""
    return ".".join(map(str, path[-2:])) if path[-1] in ("endpoint", "bucket", "claims") else str(path[-1])

"""A task's resources, and what kfp-kubernetes adds to its pod."""

import re
from typing import Any

from cubeyard.dsl.literals import EMPTY_VARIABLE, escape
from cubeyard.dsl.texts import without_empty
from cubeyard.kubeflow.commands import Work
from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.placeholders import WORKSPACE_PATH, resolved
from cubeyard.kubeflow.placing import placement
from cubeyard.kubeflow.values import (
    NONE,
    Constant,
    Dynamic,
    Value,
    absence,
    json_field,
    json_string,
    or_default,
    plain_field,
)
from cubeyard.workflow.scalars import number_text
from cubeyard.workflow.validation.report import quote

WORKSPACE_VOLUME = "kfp-workspace"
_SHARED_MEMORY = "/dev/shm"
_DEVICE = re.compile(r"[-a-z0-9.]+/[-\w.]+")
_UNSET = Constant("unset--name")


class Pod:
    def __init__(self, work: Work, container: Part) -> None:
        self._work, translation = work, work.call.scope.translation
        label = (work.call.component / "executorLabel").text
        self.settings = translation.source.kubernetes / "deploymentSpec" / "executors" / label
        self.variables: list[dict[str, Any]] = []
        self._volumes: list[dict[str, Any]] = []
        self._mounts: list[dict[str, Any]] = []
        self._patch: dict[str, Any] = {}
        self._taken = 0
        self.mounts_a_claim = bool((self.settings / "pvcMount").value or translation.workspace)
        if translation.workspace:
            self._mounts.append({"name": WORKSPACE_VOLUME, "mountPath": WORKSPACE_PATH})
        self._resources = self._read_resources(container / "resources")
        self._read_objects("secret", "secretKeyRef", "secretName")
        self._read_objects("configMap", "configMapKeyRef", "name")
        for each in self.settings / "fieldPathAsEnv":
            source = {"fieldRef": {"fieldPath": (each / "fieldPath").text}}
            self.variables.append({"name": (each / "name").text, "valueFrom": source})
        self._read_volumes()
        self._read_pull_secrets()
        self._placement, computed = placement(self.settings, self._argument)
        self._patch |= computed

    def mount(self, name: str, path: str, source: dict[str, Any]) -> None:
        self._volumes.append({"name": name, **source})
        self._mounts.append({"name": name, "mountPath": path})

    def container_fields(self) -> dict[str, Any]:
        context = (self.settings / "securityContext").members()
        return without_empty(
            {
                "resources": self._resources,
                "volumeMounts": self._mounts,
                "imagePullPolicy": (self.settings / "imagePullPolicy").text,
                "securityContext": {
                    name: each.value if name == "runAsNonRoot" else each.number
                    for name, each in context.items()
                    if each
                },
            }
        )

    def template_fields(self) -> dict[str, Any]:
        return {
            "volumes": self._volumes,
            "metadata": (self.settings / "podMetadata").value,
            "initContainers": list(map(_init_container, self.settings / "initContainers")),
            "activeDeadlineSeconds": (self.settings / "activeDeadlineSeconds").number,
            "podSpecPatch": self._patch and json_field(self._patch),
            **self._placement,
        }

    def _argument(self, argument: Part) -> Value:
        self._taken += 1
        return self._work.take(f"setting {self._taken}", self._work.call.argument(argument))

    def _name(self, entry: Part, field: str) -> Value:
        given = entry / f"{field}Parameter"
        return self._argument(given) if given else Constant((entry / field).value)

    def _read_resources(self, resources: Part) -> dict[str, Any]:
        """Argo takes no tag as an amount, so those of a run go into a patch."""
        amounts: list[tuple[str, Value, Value]] = []
        for bound in ("Request", "Limit"):
            for kind, unit in (("cpu", ""), ("memory", "G")):
                text, number = resources / f"resource{kind.title()}{bound}", resources / f"{kind}{bound}"
                if amount := text.text or (number.value and number_text(number.value) + unit):
                    amounts.append((f"{bound.lower()}s", Constant(kind), resolved(amount, text, self._work.resolve)))
        device = resources / "accelerator"
        named, counted = device / "resourceType" or device / "type", device / "resourceCount" or device / "count"
        count = counted.text or str(counted.number)
        if count != "0":
            name = resolved(named.text, named, self._work.resolve)
            if isinstance(name, Constant) and not _DEVICE.fullmatch(name.text):
                message = f"The accelerator type {quote(name.text)} is not supported."
                named.refuse(message, "Give set_accelerator_type a resource of Kubernetes, such as nvidia.com/gpu.")
            amounts.append(("limits", name, resolved(count, counted, self._work.resolve)))
        known: dict[str, Any] = {}
        computed: dict[str, Any] = {}
        for bound, name, value in amounts:
            is_known = isinstance(name, Constant) and isinstance(value, Constant)
            (known if is_known else computed).setdefault(bound, {})[json_string(name)] = json_string(value)
        if computed:
            self._patch["containers"] = [{"name": "main", "resources": computed}]
        return known

    def _read_objects(self, kind: str, reference: str, name_in_volume: str) -> None:
        """A name that is None asks for nothing, which Kubernetes knows as an optional object that does not exist."""
        for entry in (*self.settings / f"{kind}AsEnv", *self.settings / f"{kind}AsVolume"):
            if (value := self._name(entry, f"{kind}Name")) == NONE:
                continue
            name = plain_field(or_default(value, _UNSET))
            optional = without_empty({"optional": bool((entry / "optional").value or absence(value))})
            for each in entry / "keyToEnv":
                source = {reference: {"name": name, "key": (each / f"{kind}Key").text, **optional}}
                self.variables.append({"name": (each / "envVar").text, "valueFrom": source})
            if path := (entry / "mountPath").text:
                self.mount(f"object--{len(self._volumes)}", path, {kind: {name_in_volume: name, **optional}})

    def _read_volumes(self) -> None:
        claims: dict[str, str] = {}  # a pod that has one claim as two volumes never starts
        for each in self.settings / "pvcMount":
            given = each / "pvcNameParameter"
            value = Constant(constant.text) if (constant := each / "constant") else self._argument(given or each)
            known_as = str(given.value or value)
            place = without_empty({"mountPath": (each / "mountPath").text, "subPath": (each / "subPath").text})
            if known_as not in claims:
                claims[known_as] = f"claim--{len(claims)}"
                self._volumes.append(
                    {"name": claims[known_as], "persistentVolumeClaim": {"claimName": plain_field(value)}}
                )
            self._mounts.append({"name": claims[known_as], **place})
        for each in self.settings / "genericEphemeralVolume":
            spec = {
                "accessModes": (each / "accessModes").value,
                "resources": {"requests": {"storage": (each / "size").text}},
            }
            if not (each / "defaultStorageClass").value:
                spec["storageClassName"] = (each / "storageClassName").text
            claim = without_empty({"metadata": (each / "metadata").value, "spec": spec})
            self.mount(
                (each / "volumeName").text, (each / "mountPath").text, {"ephemeral": {"volumeClaimTemplate": claim}}
            )
        for each in self.settings / "emptyDirMounts":
            folder = without_empty({name: (each / name).text for name in ("medium", "sizeLimit")})
            self.mount((each / "volumeName").text, (each / "mountPath").text, {"emptyDir": folder})
        if shared := self.settings / "enabledSharedMemory":
            folder = without_empty({"medium": "Memory", "sizeLimit": (shared / "size").text})
            self.mount((shared / "volumeName").text or "shared--memory", _SHARED_MEMORY, {"emptyDir": folder})

    def _read_pull_secrets(self) -> None:
        """Argo has them only for a whole Workflow, or in a patch."""
        for entry in self.settings / "imagePullSecret":
            name = self._name(entry, "secretName")
            if isinstance(name, Dynamic):
                self._patch.setdefault("imagePullSecrets", []).append({"name": json_string(or_default(name, _UNSET))})
            elif name.text:
                self._work.call.scope.translation.pull_secrets[name.text] = None


def _init_container(given: Part) -> dict[str, Any]:
    variables = ({"name": (each / "name").text, "value": escape((each / "value").text)} for each in given / "env")
    return without_empty(
        {
            **{name: (given / name).value for name in ("name", "image", "restartPolicy", "resources")},
            **{name: [escape(each.text) for each in given / name] for name in ("command", "args")},
            "env": [{"name": EMPTY_VARIABLE, "value": ""}, *variables],
            "volumeMounts": [
                {"name": (each / "volumeName").text, "mountPath": (each / "mountPath").text}
                for each in given / "volumeMounts"
            ],
        }
    )

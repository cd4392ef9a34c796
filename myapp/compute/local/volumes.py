"""Turns a task's volumes into host folders and the files to write in them."""

import os
from collections.abc import Iterator, Mapping, Sequence

from cubeyard.workflow.models import (
    ConfigMapProjection,
    DownwardAPIProjection,
    HostPathVolumeSource,
    SecretProjection,
    SecretVolumeSource,
    Volume,
    VolumeMount,
)
from myapp.compute.local import references
from myapp.compute.local.environment import expand
from myapp.compute.local.runner import plan
from myapp.compute.local.runner.faults import TaskError
from myapp.compute.local.runner.files import is_within
from myapp.compute.local.scratch import child, is_file_name
from myapp.compute.tasks import Task

_DEFAULT_MODE = 0o644
_GENERATED_KINDS = ("configMap", "secret", "downwardAPI", "projected")


def container_path(path: str, working_dir: str = "/") -> str:
    if "\0" in path:
        raise references.invalid(f"the path {path!r} holds a NUL", "Correct the path.")
    return "/" + os.path.normpath(os.path.join(working_dir, path)).lstrip("/")


class TaskVolumes:
    def __init__(self, task: Task, folder: str, claims: str, hidden: Sequence[str]) -> None:
        self._task = task
        self._folder = folder
        self._claims = claims
        self._hidden = hidden
        self.used: dict[str, plan.Volume] = {}

    def mount(self, mount: VolumeMount, variables: Mapping[str, str]) -> plan.Mount:
        name, path = mount["name"], container_path(mount["mountPath"])
        volume = next((each for each in self._task.volumes if each["name"] == name), None)
        if volume is None:
            raise _invalid(f"volume '{name}' not found in workflow spec", "Declare it under `volumes`.")
        if path == "/":
            raise _invalid(f"the volume `{name}` is mounted at `/`", "Mount it at a folder such as /data.")
        if name not in self.used:
            self.used[name] = self._plan(volume)
        claim = volume.get("persistentVolumeClaim")
        read_only = any(kind in volume for kind in _GENERATED_KINDS) or bool(claim and claim.get("readOnly"))
        sub_path = mount.get("subPath") or expand(mount.get("subPathExpr", ""), variables)
        return plan.Mount(
            path=path,
            source=self.used[name]["source"],
            sub_path=sub_path and _relative(sub_path),
            read_only=read_only or mount.get("readOnly", False),
        )

    def _plan(self, volume: Volume) -> plan.Volume:
        if "hostPath" in volume:
            return self._host_path(volume["hostPath"])
        if "persistentVolumeClaim" in volume:
            name = volume["persistentVolumeClaim"]["claimName"]
            if not is_file_name(self._task.claims.get(name, "")):
                raise TaskError(
                    "ClaimNotFound",
                    f"the PersistentVolumeClaim `{name}` does not exist",
                    "Create it in the project or supply it with `--with`.",
                )
            return plan.Volume(source=child(self._claims, self._task.claims[name]), create="folder", files=[])
        if unknown := set(volume) - {"name", "emptyDir", "ephemeral", *_GENERATED_KINDS}:
            raise _invalid(f"local runs cannot mount a volume of the kind `{min(unknown)}`", "Run on a cluster.")
        files = list(self._files(volume))
        return plan.Volume(source=f"{self._folder}/volume-{len(self.used)}", create="folder", files=files)

    def _host_path(self, source: HostPathVolumeSource) -> plan.Volume:
        path, kind = os.path.realpath(container_path(source["path"])), source.get("type", "")
        if any(is_within(path, hidden) for hidden in self._hidden):
            raise _invalid(f"the hostPath {source['path']} is in the platform's own folder", "Choose another path.")
        if kind == "FileOrCreate":
            return plan.Volume(source=path, create="file", files=[])
        if kind in ("", "DirectoryOrCreate") and not os.path.exists(path):
            return plan.Volume(source=path, create="folder", files=[])
        if not os.path.exists(path) or (kind and os.path.isdir(path) != kind.startswith("Directory")):
            raise _invalid(
                f"the hostPath {source['path']} is not a {kind} on this machine", "Create it, or change its `type`."
            )
        return plan.Volume(source=path, create="nothing", files=[])

    def _files(self, volume: Volume) -> Iterator[plan.VolumeFile]:
        if config_map := volume.get("configMap"):
            mode = config_map.get("defaultMode", _DEFAULT_MODE)
            yield from self._entries("ConfigMap", config_map.get("name", ""), config_map, mode)
        if secret := volume.get("secret"):
            mode = secret.get("defaultMode", _DEFAULT_MODE)
            yield from self._entries("Secret", secret.get("secretName", ""), secret, mode)
        if facts := volume.get("downwardAPI"):
            yield from self._facts(facts, facts.get("defaultMode", _DEFAULT_MODE))
        if projected := volume.get("projected"):
            mode = projected.get("defaultMode", _DEFAULT_MODE)
            for source in projected.get("sources", []):
                if "configMap" in source:
                    yield from self._entries(
                        "ConfigMap", source["configMap"].get("name", ""), source["configMap"], mode
                    )
                if "secret" in source:
                    yield from self._entries("Secret", source["secret"].get("name", ""), source["secret"], mode)
                yield from self._facts(source.get("downwardAPI", {}), mode)

    def _entries(
        self,
        kind: references.Kind,
        name: str,
        source: ConfigMapProjection | SecretProjection | SecretVolumeSource,
        mode: int,
    ) -> Iterator[plan.VolumeFile]:
        optional = source.get("optional", False)
        keys = references.entries(self._task, kind, name, optional=optional) or {}
        for item in source.get("items") or [{"key": key, "path": key} for key in keys]:
            if (content := references.entry(self._task, kind, name, item["key"], optional=optional)) is not None:
                yield plan.VolumeFile(
                    path=_relative(item["path"]), content=content, mode=item.get("mode", mode) & 0o777
                )

    def _facts(self, source: DownwardAPIProjection, mode: int) -> Iterator[plan.VolumeFile]:
        for item in source.get("items", []):
            text = ""
            if "fieldRef" in item:
                text = references.pod_field(self._task, item["fieldRef"]["fieldPath"])
            elif "resourceFieldRef" in item:
                text = references.resource_field(self._task, "main", item["resourceFieldRef"])
            yield plan.VolumeFile(
                path=_relative(item["path"]), content=text.encode(), mode=item.get("mode", mode) & 0o777
            )


def _relative(path: str) -> str:
    if path.startswith("/") or ".." in path.split("/") or "\0" in path:
        raise _invalid(f"the path {path!r} leads out of its volume", "Use a relative path without `..`.")
    return path


def _invalid(cause: str, next_step: str) -> TaskError:
    return TaskError("InvalidVolume", cause, next_step)

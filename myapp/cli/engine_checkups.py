"""What `cubeyard doctor` says of Podman and Docker."""

import json
import shutil
from collections.abc import Iterator
from typing import Any

from myapp.cli.findings import Finding
from myapp.compute.local import TaskError
from myapp.compute.local.engines import find_engine
from myapp.compute.local.runner.contained.causes import engine_fault
from myapp.compute.local.runner.contained.client import Client
from myapp.settings import Settings

_PATIENCE_SECONDS = 20
_OLDEST_PODMAN = (4, 3)  # the first to map a user to the image's


def examine(settings: Settings) -> Iterator[Finding]:
    kind = settings.local_containers
    if kind == "off":  # an engine that is not ours to use is not asked anything
        if present := next(filter(shutil.which, ("podman", "docker")), None):
            message = f"`{present}` is installed, but tasks run as processes and not in their images."
            yield Finding("containers", "ok", message, f"CUBEYARD_LOCAL_CONTAINERS={present} changes that.")
        return
    try:
        client = Client(find_engine(kind))
    except TaskError as error:
        yield Finding("containers", "error", f"`{kind}` is not on the PATH.", error.fault["next_step"])
        return
    answer = client.ask("info", "--format={{json .}}", patience=_PATIENCE_SECONDS)
    try:
        facts = json.loads(answer.output)
    except ValueError:
        facts = {}
    if answer.code or not facts or facts.get("ServerErrors"):
        complaint = "\n".join(facts.get("ServerErrors") or [answer.complaint])
        message = f"{engine_fault(kind, 'be asked', complaint)}."
        yield Finding("containers", "error", message, f"Make `{kind} info` work for the user that Cubeyard runs as.")
    elif "host" in facts:  # also where `docker` is Podman's stand-in for it
        yield from _podman(facts, kind)
    else:
        yield Finding("containers", "ok", f"Tasks run in their images, with Docker {facts.get('ServerVersion')}.")


def _podman(facts: dict[str, Any], kind: str) -> Iterator[Finding]:
    host, version = facts["host"], facts["version"]["Version"]
    is_rootless, runtime = host["security"]["rootless"], host["ociRuntime"]["name"]
    way = f"{'rootless ' if is_rootless else ''}Podman {version} and {runtime}"
    if kind != "podman":
        yield Finding("containers", "error", "`docker` is Podman here.", "Set CUBEYARD_LOCAL_CONTAINERS=podman.")
    elif tuple(map(int, version.split(".")[:2])) < _OLDEST_PODMAN:
        yield Finding("containers", "warning", f"Podman {version} is older than 4.3.", "Upgrade it.")
    elif runtime == "crun" and host["cgroupVersion"] == "v1" and _has_unified_controllers():
        advice = 'Install runc, and set `runtime = "runc"` under `[engine]` in containers.conf.'
        yield Finding("containers", "warning", f"Tasks use {way}, which may refuse this machine's cgroups.", advice)
    elif is_rootless and host["cgroupVersion"] == "v1":
        message = f"Tasks run in their images, with {way}, which cannot enforce their CPU limits here."
        yield Finding("containers", "warning", message, "Start the machine with version 2 of cgroups.")
    else:
        yield Finding("containers", "ok", f"Tasks run in their images, with {way}.")


def _has_unified_controllers() -> bool:
    try:
        with open("/sys/fs/cgroup/unified/cgroup.controllers") as file:
            return bool(file.read().strip())
    except OSError:
        return False

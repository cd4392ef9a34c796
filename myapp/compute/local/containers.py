"""The containers of a template, in one form whatever its type."""

from typing import Literal, NamedTuple

from cubeyard.workflow.models import Container, Template, VolumeMount


class DeclaredContainer(NamedTuple):
    name: str
    role: Literal["init", "main", "sidecar"]
    spec: Container
    mounts: list[VolumeMount]
    after: list[str]
    mirrors: bool = False


def declared_containers(template: Template) -> list[DeclaredContainer]:
    mains = []
    if own := template.get("container") or template.get("script"):
        mains.append(DeclaredContainer("main", "main", own, own.get("volumeMounts", []), []))
    elif group := template.get("containerSet"):
        for member in group["containers"]:
            mounts = member.get("volumeMounts", []) + group.get("volumeMounts", [])
            mains.append(
                DeclaredContainer(member.get("name", ""), "main", member, mounts, member.get("dependencies", []))
            )
    mirrored = next((main.mounts for main in mains if main.name == "main"), [])

    def helpers(role: Literal["init", "sidecar"]) -> list[DeclaredContainer]:
        found = []
        for spec in template.get("initContainers", []) if role == "init" else template.get("sidecars", []):
            mirrors = spec.get("mirrorVolumeMounts", False)
            mounts = (mirrored if mirrors else []) + spec.get("volumeMounts", [])
            found.append(DeclaredContainer(spec.get("name", ""), role, spec, mounts, [], mirrors))
        return found

    return helpers("init") + mains + helpers("sidecar")

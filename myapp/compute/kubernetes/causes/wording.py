"""Names for the parts of a pod, as a task's author knows them."""

from collections.abc import Iterable, Mapping

from myapp.compute.capacity import describe
from myapp.compute.kubernetes.pods import Container

ARGOS_OWN = "Argo's own container"
_KINDS = {"init": "its init container", "sidecar": "its sidecar", "main": "its container", "argo": ARGOS_OWN}
_MOST_NAMED = 5


def subject(container: Container) -> str:
    return "it" if container.is_main else f"{_KINDS[container.role]} `{container.name}`"


def image_of(container: Container) -> str:
    image = f"image `{container.spec.get('image', '')}`"
    return f"its {image}" if container.is_main else f"the {image} of {subject(container)}"


def amounts(wanted: Mapping[str, int]) -> str:
    return " and ".join(_amount(resource, number) for resource, number in sorted(wanted.items()))


def names(items: Iterable[str]) -> str:
    ordered = sorted(set(items))
    more = f" and {len(ordered) - _MOST_NAMED} more" if len(ordered) > _MOST_NAMED else ""
    return ", ".join(f"`{name}`" for name in ordered[:_MOST_NAMED]) + more


def _amount(resource: str, number: int) -> str:
    if resource == "ephemeral-storage" or resource.startswith("hugepages-"):
        kind = "disk" if resource == "ephemeral-storage" else resource
        return describe({"memory": number}).replace("memory", kind)
    return describe({resource: number})

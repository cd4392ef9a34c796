"""What can be set on a task, and the checks of it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import timedelta
from typing import Any, Literal, Protocol, TypedDict, runtime_checkable

from cubeyard.dsl.gangs import Gang, annotations_of
from cubeyard.dsl.mentions import has_mention
from cubeyard.dsl.mistakes import here, suggest
from cubeyard.dsl.sources import Source
from cubeyard.dsl.values import Value, source_of, text_of
from cubeyard.workflow.models import ContainerPort, EnvVarSource, Lifecycle, Probe, Toleration
from cubeyard.workflow.quantities import parse_quantity


@dataclass(frozen=True, eq=False)
class Mount:
    """A volume claim, or a part of one."""

    claim: "str | Value"
    _: KW_ONLY
    sub_path: str = ""
    read_only: bool = False


@runtime_checkable
class NamedImage(Protocol):
    """Such as what `client.images` gives."""

    @property
    def reference(self) -> str: ...


def image_name(image: Any) -> Any:
    return image.reference if not isinstance(image, Value) and isinstance(image, NamedImage) else image


class Options(TypedDict, total=False):
    """Of a task. None takes back what was set before."""

    name: str
    image: "str | NamedImage | Value | None"
    packages: Sequence[str] | None
    cache: bool | None
    cache_max_age: float | timedelta | None
    retries: int | None
    retry_delay: float | timedelta | None
    retry_backoff: int | None
    timeout: float | timedelta | None
    cpu: str | float | None
    cpu_limit: str | float | None
    memory: str | None
    memory_request: str | None
    gpu: int | str | None
    accelerator: str | None
    accelerator_model: str | None
    accelerator_memory: str | None
    env: "Mapping[str, str | Value | EnvVarSource] | None"
    mounts: "Mapping[str, str | Value | Mount | Mapping[str, Any]] | None"
    labels: Mapping[str, str] | None
    annotations: Mapping[str, str] | None
    node_selector: Mapping[str, str] | None
    tolerations: Sequence[Toleration] | None
    pull_policy: Literal["Always", "IfNotPresent", "Never"] | None
    ports: Sequence[int | ContainerPort] | None
    startup_probe: Probe | None
    liveness_probe: Probe | None
    readiness_probe: Probe | None
    lifecycle: Lifecycle | None
    gang: Gang | None


_MERGED = ("env", "mounts", "labels", "annotations", "node_selector")
_LABEL = re.compile(r"(?:[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?)?", re.ASCII)
_LABEL_NAME = re.compile(rf"(?:[-a-z0-9.]{{1,253}}/)?(?=.){_LABEL.pattern}", re.ASCII)
_VARIABLE = re.compile(r"[-._a-zA-Z][-._a-zA-Z0-9]*")


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not has_mention(value) and bool(value.strip())


def _is_count(value: object) -> bool:
    return type(value) is int and 0 <= value < 2**31


def is_duration(value: object) -> bool:
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    return isinstance(seconds, int | float) and not isinstance(seconds, bool) and 0 < seconds < 2**31


def is_quantity(value: Any) -> bool:
    try:
        return isinstance(value, str | int | float) and parse_quantity(value) >= 0
    except ValueError:
        return False


def _is_size(value: object) -> bool:
    """`memory=4` or `"4m"` would be bytes or less, which nobody means."""
    return is_quantity(value) and parse_quantity(str(value)) >= 2**20


def list_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list | tuple) and all(map(fits, value))


def _mapping_of(fits_key: Callable[[str], object], fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: (
        isinstance(value, Mapping)
        and all(_is_text(key) and fits_key(key) and fits(each) for key, each in value.items())
    )


_TEXT = (_is_text, "a string that is known now")
_DURATION = (is_duration, "a number of seconds above 0, or a timedelta")
_CORES = (is_quantity, "a number of cores, such as 2 or '500m'")
_SIZE = (_is_size, "a size of at least 1Mi, such as '512Mi' or '4Gi'")
_TEXTS = (
    _mapping_of(_LABEL_NAME.fullmatch, lambda each: each == "" or _is_text(each)),
    "a dict from Kubernetes' names to strings that are known now",
)
_LABELS = (
    _mapping_of(_LABEL_NAME.fullmatch, lambda each: isinstance(each, str) and bool(_LABEL.fullmatch(each))),
    "a dict of Kubernetes' labels, which have up to 63 of A-Z, a-z, 0-9, and - _ . between them",
)
_KUBERNETES = (lambda value: isinstance(value, dict), "a dict with Kubernetes' fields")
_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    **dict.fromkeys(("name", "accelerator", "accelerator_model"), _TEXT),
    **dict.fromkeys(("cache_max_age", "retry_delay", "timeout"), _DURATION),
    **dict.fromkeys(("retries", "retry_backoff"), (_is_count, "a whole number, 0 or more")),
    **dict.fromkeys(("cpu", "cpu_limit"), _CORES),
    **dict.fromkeys(("memory", "memory_request", "accelerator_memory"), _SIZE),
    **dict.fromkeys(("labels", "node_selector"), _LABELS),
    "annotations": _TEXTS,
    **dict.fromkeys(("startup_probe", "liveness_probe", "readiness_probe", "lifecycle"), _KUBERNETES),
    "image": (lambda value: isinstance(value, Value) or (isinstance(value, str) and bool(value)), "an image's name"),
    "packages": (list_of(_is_text), "a list of requirements, such as ['pandas==2.2.3']"),
    "cache": (lambda value: isinstance(value, bool), "True or False"),
    "gang": (lambda value: isinstance(value, Gang), "a dsl.Gang, such as dsl.Gang('pytorch', worker=4)"),
    "gpu": (is_quantity, "a number of devices"),
    "env": (
        _mapping_of(_VARIABLE.fullmatch, lambda each: isinstance(each, str | Value | dict)),
        "a dict from variables' names to strings or values",
    ),
    "mounts": (
        _mapping_of(lambda path: path.startswith("/"), lambda each: isinstance(each, str | Value | Mount | dict)),
        "a dict from absolute paths to claims' names, such as {'/data': 'datasets'}",
    ),
    "tolerations": (list_of(_KUBERNETES[0]), "a list of dicts with Kubernetes' fields"),
    "pull_policy": (
        lambda value: _is_text(value) and value in ("Always", "IfNotPresent", "Never"),
        "Always, IfNotPresent or Never",
    ),
    "ports": (
        list_of(lambda each: isinstance(each, dict) or (_is_count(each) and 0 < each < 2**16)),
        "a list of ports",
    ),
}


def checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that were reported."""
    kept = {}
    for name, given in options.items():
        value = image_name(given) if name == "image" else given
        if name not in _RULES:
            here().report(f"A task has no option {name!r}.", suggest(name, _RULES, f"There are: {', '.join(_RULES)}."))
        elif value is None or _RULES[name][0](value):
            kept[name] = value
        else:
            shown = "a value that is not known yet" if isinstance(value, Value) else f"{value!r:.80}"
            here().report(f"The option {name} must be {_RULES[name][1]}, but is {shown}.")
    return kept


def merged(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """Dicts are joined by their keys."""
    joined = {name: {**earlier[name], **later[name]} for name in _MERGED if earlier.get(name) and later.get(name)}
    return {**earlier, **later, **joined}


def claim_of(mounted: object) -> object:
    return mounted.claim if isinstance(mounted, Mount) else mounted


def sources_in(options: Mapping[str, Any]) -> list[Source]:
    """Of the options that may be known only at run time."""
    claims = map(claim_of, (options.get("mounts") or {}).values())
    sizes = annotations_of(options.get("gang")).values()
    given = (options.get("image"), *(options.get("env") or {}).values(), *claims, *sizes)
    return [text_of(source_of(each)) for each in given if isinstance(each, str | Value)]

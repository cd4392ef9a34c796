"""What one task's pod asks for, read as Kubernetes would count it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from cubeyard.dsl.names import ACCELERATOR_MEMORY
from cubeyard.workflow.gangs import Role
from cubeyard.workflow.models import ResourceRequirements, Template
from cubeyard.workflow.tags import find_tags
from myapp.compute.kubernetes.accelerators import is_device
from myapp.engine.diagnosis import SetupError
from myapp.engine.pod_patches import read_patch
from myapp.engine.pods import containers_of
from myapp.runs.queueing.amounts import ONE, rounded_up, thousandths
from myapp.runs.queueing.demand import ANY_RESOURCE

_UNKNOWN = "cubeyard-unknown"
_SIDES = ("limits", "requests")
_Resources = dict[str, dict[str, object]]


@dataclass
class Needs:
    load: dict[str, int] = field(default_factory=dict)
    unsure: set[str] = field(default_factory=set)
    bare_fractions: set[str] = field(default_factory=set)


def needs_of(
    template: Template, pod_resources: Mapping[str, Any], patches: Iterable[str], role: Role | None = None
) -> Needs:
    """A tag that is still in a patch stands for a value that is not known yet. A gang's role has the last word."""
    needs, first = Needs(), len(template.get("initContainers", []))
    every = containers_of(template)
    early, main = (
        {each.get("name", ""): _as_placed(each.get("resources", {})) for each in part}
        for part in (every[:first], every[first:])
    )
    pod = _merged({}, template.get("podResources", pod_resources))
    for text in patches:
        try:
            patch = read_patch(_without_tags(text))
            if _hides_resources(patch):
                raise ValueError
            pod = _merged(pod, patch.get("resources", {}))
            for name, containers in (("initContainers", early), ("containers", main)):
                for each in patch.get(name, ()):
                    key = str(each["name"])
                    containers[key] = _merged(containers.get(key, {}), each.get("resources", {}))
        except (SetupError, ValueError):  # Argo takes some patches that cannot be followed here
            needs.unsure.add(ANY_RESOURCE)
    if role:
        main["main"] = _in_role(main["main"], role)
    lasting = {each.get("name") for each in every[:first] if each.get("restartPolicy") == "Always"}
    beside = [_asked(each, needs) for each in (*main.values(), *(early[name] for name in early if name in lasting))]
    total = _sum(beside)
    for name in early.keys() - lasting:
        total |= _sum([_asked(early[name], needs), *beside[len(main) :]])
    for name, amount in _asked(pod, needs).items():
        total[name] = amount if name in pod["requests"] else total[name] or amount
    needs.load = dict(+total)
    return needs


def _without_tags(text: str) -> str:
    pieces, position = [], 0
    for tag in find_tags(text):
        pieces += [text[position : tag.start], _UNKNOWN]
        position = tag.end
    return "".join([*pieces, text[position:]])


def _hides_resources(patch: Mapping[str, Any]) -> bool:
    containers = [*patch.get("containers", ()), *patch.get("initContainers", ())]
    keys = (key for holder in (patch, *containers) for key in holder)
    return _is_opaque([*keys, *(each["name"] for each in containers)])


def _is_opaque(keys: Iterable[object]) -> bool:
    """Whether one is not known yet, or is a directive that drops what the patch does not name."""
    return any(_UNKNOWN in str(key) or key in ("$patch", "$retainKeys") for key in keys)


def _as_placed(resources: Mapping[str, Any]) -> _Resources:
    """A patch finds a container's devices among its limits, wherever they were written."""
    limits, requests = (dict(resources.get(side, {})) for side in _SIDES)
    limits |= {name: requests.pop(name) for name in list(requests) if is_device(name)}
    return {"limits": limits, "requests": requests}


def _in_role(resources: _Resources, role: Role) -> _Resources:
    left = {side: {name: text for name, text in resources[side].items() if text is not None} for side in _SIDES}
    return _merged({}, role.resources(cast(ResourceRequirements, left)))


def _merged(base: _Resources, patch: object) -> _Resources:
    """A null removes what it stands for."""
    patch = dict.fromkeys(_SIDES) if patch is None else patch
    if not isinstance(patch, Mapping) or _is_opaque(patch):
        raise ValueError
    sides = {side: patch.get(side, {}) for side in _SIDES}
    if not all(each is None or (isinstance(each, Mapping) and not _is_opaque(each)) for each in sides.values()):
        raise ValueError
    return {side: {} if each is None else {**base.get(side, {}), **each} for side, each in sides.items()}


def _asked(resources: _Resources, needs: Needs) -> Counter[str]:
    """A limit without a request is also the request."""
    asked: Counter[str] = Counter()
    for name, text in (pair for side in _SIDES for pair in resources[side].items() if pair[1] is not None):
        try:
            asked[str(name)] = thousandths(str(text))
        except ValueError:
            if _UNKNOWN in str(text) and not _has_known_request(resources, name):
                needs.unsure.add(str(name))
    for name in filter(is_device, asked):
        if asked[name] > ONE:
            asked[name] = rounded_up(asked[name])
        elif 0 < asked[name] < ONE and not asked[ACCELERATOR_MEMORY]:
            needs.bare_fractions.add(name)
    return asked


def _has_known_request(resources: _Resources, name: str) -> bool:
    request = resources["requests"].get(name)
    return request is not None and _UNKNOWN not in str(request)


def _sum(containers: list[Counter[str]]) -> Counter[str]:
    total: Counter[str] = sum(containers, Counter())
    for name in filter(is_device, total):
        if len(parts := [each[name] for each in containers if each[name]]) > 1:  # they may not share one device
            total[name] = sum(map(rounded_up, parts))
    return total

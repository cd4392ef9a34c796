"""Which nodes a task may run on: selectors, tolerations and affinities."""

from collections.abc import Callable
from typing import Any

from cubeyard.dsl.texts import Computed, without_empty
from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.values import Constant, Dynamic, Value, json_data, json_value, text_of, unless_absent

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def placement(settings: Part, argument: Callable[[Part], Value]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The template's fields, and those of a patch for what only the run knows."""
    selector = settings / "nodeSelector"
    as_json = selector / "nodeSelectorJson"
    affinity = _pod_affinities(settings / "podAffinity")
    affinity["nodeAffinity"] = _node_affinity(settings / "nodeAffinity", argument)
    fields = {
        "nodeSelector": argument(as_json) if as_json else Constant((selector / "labels").value),
        "tolerations": _tolerations(settings / "tolerations", argument),
        "affinity": json_value(without_empty(affinity)),
    }
    known = {name: value.value for name, value in fields.items() if isinstance(value, Constant)}
    return known, {name: json_data(value) for name, value in fields.items() if name not in known}


def _tolerations(entries: Part, argument: Callable[[Part], Value]) -> Value:
    listed: list[Any] = []
    for each in entries:
        if as_json := each / "tolerationJson":  # one, or a list
            value = argument(as_json)
            listed.append(Computed(unless_absent(value, text_of(value), "'[]'")))
        else:
            seconds = each / "tolerationSeconds"
            listed.append({**each.value, **({"tolerationSeconds": seconds.number} if seconds else {})})
    whole = json_value(listed)
    return whole if isinstance(whole, Constant) else Dynamic(f"toJson(flatten(fromJSON({whole.expression})))")


def _node_affinity(terms: Part, argument: Callable[[Part], Value]) -> Any:
    if as_json := next((each / "nodeAffinityJson" for each in terms if each / "nodeAffinityJson"), None):
        if len(terms.value) > 1:
            as_json.refuse("A node affinity in JSON cannot be combined with others.", "Put them all into the JSON.")
        return json_data(argument(as_json))
    required, preferred = [], []
    for each in terms:
        term = without_empty({name: (each / name).value for name in ("matchExpressions", "matchFields")})
        if weight := (each / "weight").number:
            preferred.append({"weight": weight, "preference": term})
        else:
            required.append(term)
    return without_empty({_REQUIRED: required and {"nodeSelectorTerms": required}, _PREFERRED: preferred})


def _pod_affinities(terms: Part) -> dict[str, Any]:
    affinity: dict[str, Any] = {}
    for each in terms:
        term = without_empty({name: (each / name).value for name in ("topologyKey", "namespaces")})
        for field, of in (("labelSelector", "Pod"), ("namespaceSelector", "Namespace")):
            matches = {f"match{what}": (each / f"match{of}{what}").value for what in ("Labels", "Expressions")}
            term |= without_empty({field: without_empty(matches)})
        lists = affinity.setdefault("podAntiAffinity" if (each / "anti").value else "podAffinity", {})
        if weight := (each / "weight").number:
            lists.setdefault(_PREFERRED, []).append({"weight": weight, "podAffinityTerm": term})
        else:
            lists.setdefault(_REQUIRED, []).append(term)
    return affinity

"""Rewrites a gang's template so that Argo's pod for it only stands in, unless the gang turns out to be one member."""

import json
import re
from collections.abc import Mapping
from typing import Any

from cubeyard.dsl.literals import quoted
from cubeyard.dsl.texts import member
from cubeyard.workflow.gangs import FRAMEWORKS, GANG, Gang, GangError, Role, gang_annotations, read_gang
from cubeyard.workflow.tags import find_tags
from myapp.compute.gangs.members import gang_variables, member_variables, set_up_words
from myapp.compute.gangs.runtime.place import TOKEN
from myapp.compute.kubernetes.gangs import marks
from myapp.compute.kubernetes.manifests.walking import Part

_LOOPBACK = "127.0.0.1"
_OWN_UID = {"fieldRef": {"fieldPath": "metadata.uid"}}
_PARAMETER = re.compile(r"((?:inputs|workflow)\.parameters)\.([\w-]+)")
_PARAMETER_IN_EXPRESSION = re.compile(r"(inputs|workflow)\.parameters(\.\w+|\['[\w-]+'\])", re.ASCII)


def stand_in_for_gang(template: Part, spec: Mapping[str, Any]) -> None:
    """Leaves any other template as it is."""
    defaults = spec.get("templateDefaults", {})
    declared = gang_annotations({**defaults.get("annotations", {}), **template.get("annotations", {})})
    main = template.get("container") or template.get("script")
    if declared.get(GANG) not in FRAMEWORKS or not main:
        return
    holders, resources = (template, defaults, spec), main.get("resources", {})
    main["command"] = [*set_up_words(declared[GANG]), *main.get("command", ())]
    if (known := _known(declared)) and len(known.members) == 1:
        main["resources"] = known.roles[0].resources(resources)
        _set_up_alone(main, known)
        return
    scheduler = next(filter(None, (each.get("schedulerName") for each in holders)), "")
    is_alone = None if known or "{{" in scheduler else _test_for_one_member(declared)
    if is_alone:
        _set_up_alone(main, Gang(declared[GANG], (Role("worker", 1, FRAMEWORKS[declared[GANG]]["worker"]),)))

    def either(alone: str, otherwise: str) -> str:
        return f"{{{{={is_alone} ? {quoted(alone)} : {quoted(otherwise)}}}}}" if is_alone else otherwise

    template["schedulerName"] = either(scheduler, marks.NO_SCHEDULER)
    notes = template.setdefault("metadata", {}).setdefault("annotations", {})
    notes |= declared | {marks.SCHEDULER: scheduler, marks.STANDS_IN: either("false", "true")}
    # A patch of the user's may set resources too, and only the pod tells what it has made of them.
    if not any(each.get("podSpecPatch") for each in holders):
        notes[marks.RESOURCES] = json.dumps(resources, indent=0)  # on one line, its `}}` could close a tag
        template["podSpecPatch"] = f"containers:\n- name: main\n  {either('', 'resources: null')}\n"


def _known(declared: Mapping[str, str]) -> Gang | None:
    try:
        return read_gang(declared)
    except GangError:  # it has tags, or will be refused once it is due
        return None


def _set_up_alone(main: Part, gang: Gang) -> None:
    address = f"{_LOOPBACK}:{marks.PORT}"
    values = gang_variables(gang, main.get("resources", {}), [address], bind_address=_LOOPBACK, token="")
    values |= member_variables(gang.members[0])
    ours = [
        {"name": name, **({"valueFrom": _OWN_UID} if name == TOKEN else {"value": it})} for name, it in values.items()
    ]
    main["env"] = [*ours, *(each for each in main.get("env", ()) if each["name"] not in values)]


def _test_for_one_member(declared: Mapping[str, str]) -> str | None:
    """An expression of Argo's that holds if the gang is one worker with the container's own resources.

    None if it never is, or if no expression can tell. A stand-in serves for one member too.
    """
    rules, tests = FRAMEWORKS[declared[GANG]], []
    if {role: rule.least for role, rule in rules.items() if rule.least} != {"worker": 1}:
        return None
    for name, text in declared.items():
        role, _, what = name.removeprefix(f"{GANG}.").partition(".")
        if role not in rules or (what != "replicas" and role != "worker"):
            continue
        allowed = ["", str(rules[role].least)] if what == "replicas" else [""]
        if value := _as_expression(text):
            tests.append(f"string({value}) in [{', '.join(map(quoted, allowed))}]")
        elif text not in allowed:
            return None
    return f"({' && '.join(tests)})" if tests else None


def _as_expression(text: str) -> str | None:
    """Only a parameter. It goes into a patch that is not vetted, and other text could close our brackets there."""
    tag = next(find_tags(text), None)
    if tag is None or (tag.start, tag.end) != (0, len(text)):
        return None
    if tag.is_expression:
        return tag.body if _PARAMETER_IN_EXPRESSION.fullmatch(tag.body) else None
    return member(found[1], found[2]) if (found := _PARAMETER.fullmatch(tag.body)) else None

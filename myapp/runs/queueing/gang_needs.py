"""What the members of a gang ask for, as far as the document tells."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cubeyard.workflow.gangs import GANG, Role, RoleRule, gang_annotations, gang_errors, read_gang
from cubeyard.workflow.models import Template
from myapp.compute.capacity import CPU, member_template
from myapp.compute.kubernetes.accelerators import is_device
from myapp.runs.queueing.amounts import PODS
from myapp.runs.queueing.task_needs import Needs, needs_of

_WITH_A_GPU = Role("any", 1, RoleRule(), {"gpu": "1"})


class Members(NamedTuple):
    """That are alike. A task that is no gang is one."""

    needs: Needs
    size: int


def members_of(
    template: Template, annotations: Mapping[str, str], pod_resources: Mapping[str, Any], patches: Sequence[str]
) -> list[Members]:
    """A tag that is still in an annotation stands for a value that is not known yet. Raises `GangError`."""
    declared = gang_annotations(annotations)
    if "{{" in declared.get(GANG, "") or not declared or not template.keys() & {"container", "script"}:
        return [Members(needs_of(template, pod_resources, patches), 1)]
    for error in gang_errors(declared):
        raise error
    unknown = {name for name, text in declared.items() if "{{" in text}
    gang = read_gang({name: text for name, text in declared.items() if name not in unknown})
    assert gang
    members = [Members(needs_of(template, pod_resources, patches, role), role.replicas) for role in gang.roles]
    if len(gang.members) == 1 and patches:  # it may be an ordinary pod, in which a patch has the last word
        own, alone = members[0].needs, needs_of(member_template(template, gang.roles[0]), pod_resources, patches)
        own.load = dict(Counter(own.load) | Counter(alone.load))
        own.unsure |= alone.unsure
        own.bare_fractions |= alone.bare_fractions
    # A role that may have no members is left out above, so what it names is read from the annotations.
    asked = {*needs_of(template, pod_resources, patches).load, *(name for each in members for name in each.needs.load)}
    devices = set(filter(is_device, needs_of(template, pod_resources, patches, _WITH_A_GPU).load))
    resources = {what: devices if what == "gpu" else {what} for what in ("cpu", "memory", "gpu")}
    named = (resources.get(name.rpartition(".")[2], ()) for name, text in declared.items() if text != "0")
    resources["replicas"] = {CPU, PODS}.union(asked, *named)
    members[0].needs.unsure.update(*(resources[name.rpartition(".")[2]] for name in unknown))
    return members

"""The members' pods, made from the stand-in, which has passed the vetting and the guard."""

import json
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, cast

from cubeyard.workflow.gangs import GANG, Gang, Member, Role
from cubeyard.workflow.models import ResourceRequirements
from myapp.compute.gangs.members import gang_variables, member_variables
from myapp.compute.gangs.runtime.place import RANK, ROLE_INDEX, TOKEN
from myapp.compute.kubernetes.accelerators import Accelerators, device_resources, is_device
from myapp.compute.kubernetes.gangs import marks
from myapp.compute.kubernetes.labels import NODE_ID, annotation
from myapp.compute.kubernetes.policy.groups import TOLERATIONS_ANNOTATION
from myapp.compute.kubernetes.policy.limits import IDENTITY_LABELS, RESERVED_PREFIX
from myapp.compute.kubernetes.resources import PODS, KubeObject

TOKEN_KEY = "token"
_INDEX = "CUBEYARD_INDEX_IN_JOB"
# With Argo's labels, its controller would take a member for the task's own pod.
_NOT_INHERITED = ("workflows.argoproj.io/", "batch.kubernetes.io/", "training.kubeflow.org/", GANG)
_OLD_JOB_LABELS = ("controller-uid", "job-name")
_OF_ONE_POD = ("schedulerName", "hostname", "subdomain", "priority", "preemptionPolicy", "overhead")


class Batch(NamedTuple):
    """Members whose pods differ only in their index."""

    first: Member
    size: int

    @property
    def ranks(self) -> range:
        return range(self.first.rank, self.first.rank + self.size)


@dataclass(frozen=True)
class Pattern:
    stand_in: KubeObject
    gang: Gang
    accelerators: Accelerators

    @property
    def uid(self) -> str:
        return str(self.stand_in["metadata"]["uid"])

    @property
    def namespace(self) -> str:
        return str(self.stand_in["metadata"]["namespace"])

    @property
    def name(self) -> str:
        """Of the Service and the Secret. It is short, as one variable holds it twice for each member."""
        return f"{RESERVED_PREFIX}{self.uid.replace('-', '')[:12]}"

    @cached_property
    def names_its_rank(self) -> bool:
        """Kubernetes can expand only what a pod's spec holds, so each member then needs a spec of its own."""
        written = json.dumps(_main(self.stand_in["spec"]))
        return any(f"$({name})" in written for name in (RANK, ROLE_INDEX))

    @cached_property
    def batches(self) -> tuple[Batch, ...]:
        """Rank 0 is alone in the first, since only it has Argo's container that saves the outputs."""

        def kind(member: Member) -> object:
            return member.rank if member.rank == 0 or self.names_its_rank else member.role.name

        groups = (list(members) for _, members in groupby(self.gang.members, kind))
        return tuple(Batch(members[0], len(members)) for members in groups)

    def metadata(self, name: str) -> dict[str, Any]:
        """For an object that goes when the stand-in does."""
        about = self.stand_in["metadata"]
        owner = {"apiVersion": PODS.api_version, "kind": PODS.kind, "name": about["name"], "uid": self.uid}
        ours = {key: value for key, value in about.get("labels", {}).items() if key in IDENTITY_LABELS}
        labels = ours | {marks.GANG_OF: self.uid}
        return {"name": name, "namespace": self.namespace, "labels": labels, "ownerReferences": [owner]}

    def spec(self, batch: Batch) -> KubeObject:
        """With all that decides where its pods can go."""
        spec = deepcopy({field: value for field, value in self.stand_in["spec"].items() if field not in _OF_ONE_POD})
        if scheduler := annotation(self.stand_in, marks.SCHEDULER):
            spec["schedulerName"] = scheduler
        main = _main(spec)
        before, main["resources"] = _devices(main), self._resources(batch.first.role)
        # Many clusters add a toleration for each accelerator, which the guard allows only beside the accelerator.
        of_group = annotation(self.stand_in, TOLERATIONS_ANNOTATION) or ""
        unneeded = {name for name in before - _devices(main) if name not in of_group}
        spec["tolerations"] = [each for each in spec.get("tolerations", ()) if each.get("key") not in unneeded]
        # The task's container is first, because the MPI operator takes that one for it.
        others = (each for each in spec["containers"] if each is not main)
        spec["containers"] = [main, *(each for each in others if each["name"] != "wait" or batch.first.rank == 0)]
        return spec

    def template(self, batch: Batch, hosts: list[str], index_label: str, container: str = "main") -> KubeObject:
        """`hosts` has each member's, by rank."""
        spec, about = self.spec(batch), self.stand_in["metadata"]
        main = spec["containers"][0]
        ours = list(self._variables(batch, hosts, index_label))
        taken = {RANK, ROLE_INDEX, *(each["name"] for each in ours)}
        main["env"] = [*ours, *(each for each in main.get("env", ()) if each["name"] not in taken)]
        main["name"] = container
        if batch.size > 1:
            main["command"] = _counting_from(batch.first, main["command"])
        notes = {marks.FIRST_RANK: str(batch.first.rank), marks.DEFAULT_CONTAINER: container}
        metadata = {
            "labels": _inherited(about.get("labels", {})) | {marks.GANG_OF: self.uid},
            "annotations": _inherited(about["annotations"]) | notes,
        }
        return {"metadata": metadata, "spec": spec}

    @cached_property
    def _declared(self) -> ResourceRequirements:
        taken_off = annotation(self.stand_in, marks.RESOURCES)
        found = json.loads(taken_off) if taken_off else _main(self.stand_in["spec"]).get("resources", {})
        return cast(ResourceRequirements, found)

    def _resources(self, role: Role) -> dict[str, Any]:
        return device_resources(role.resources(self._declared), self.accelerators)

    def _variables(self, batch: Batch, hosts: list[str], index_label: str) -> Iterator[dict[str, Any]]:
        addresses = [f"{host}:{marks.PORT}" for host in hosts]
        values = gang_variables(self.gang, self._declared, addresses, bind_address="0.0.0.0", token="")
        values |= member_variables(batch.first)
        del values[TOKEN]
        yield {"name": TOKEN, "valueFrom": {"secretKeyRef": {"name": self.name, "key": TOKEN_KEY}}}
        if batch.size > 1:
            del values[RANK], values[ROLE_INDEX]
            yield {"name": _INDEX, "valueFrom": {"fieldRef": {"fieldPath": f"metadata.labels['{index_label}']"}}}
        yield from ({"name": name, "value": value} for name, value in values.items())


def _main(spec: KubeObject) -> KubeObject:
    containers: list[KubeObject] = spec["containers"]
    return next(each for each in containers if each["name"] == "main")


def _devices(container: KubeObject) -> set[str]:
    return set(filter(is_device, container.get("resources", {}).get("limits", {})))


def _inherited(marked: Mapping[str, str]) -> dict[str, str]:
    return {
        key: value
        for key, value in marked.items()
        if key == NODE_ID or not (key.startswith(_NOT_INHERITED) or key in _OLD_JOB_LABELS)
    }


def _counting_from(first: Member, command: list[str]) -> list[str]:
    """Kubernetes cannot add, so a shell does, between Argo's executor and the task's command."""
    sums = f"{RANK}=$(({_INDEX} + {first.rank})) {ROLE_INDEX}=$(({_INDEX} + {first.index_in_role}))"
    own = command.index("--") + 1 if command[1:2] == ["emissary"] else 0
    return [*command[:own], "sh", "-c", f'export {sums}; exec "$@"', "sh", *command[own:]]

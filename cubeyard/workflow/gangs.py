"""A gang is one task that runs as several members at once. Its template's annotations declare it:

    cubeyard/gang: tensorflow
    cubeyard/gang.worker.replicas: "4"
    cubeyard/gang.ps.replicas: "2"
    cubeyard/gang.ps.memory: 8Gi

Every member runs the template's container. Rank 0 gives the task its outputs.
"""

import copy
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, cast

from cubeyard.workflow.models import ResourceRequirements
from cubeyard.workflow.quantities import parse_quantity

GANG = "cubeyard/gang"
ROLE_FIELDS = ("replicas", "cpu", "memory", "gpu")
MOST_MEMBERS = 512
"""All their addresses must fit into one variable."""
_GPU = "nvidia.com/gpu"
_DEVICE_MEMORY = "cubeyard/accelerator-memory"


class RoleRule(NamedTuple):
    least: int = 1
    """Also the number of replicas if none is given."""
    most: int = MOST_MEMBERS
    serves: bool = False
    """It works for the others, and is stopped when they are done."""
    computes: bool = True
    """Otherwise it gets no accelerators unless it asks for them."""


_COORDINATOR = RoleRule(most=1, computes=False)
_SERVER = RoleRule(least=0, serves=True, computes=False)
FRAMEWORKS: Mapping[str, Mapping[str, RoleRule]] = {  # the roles are in the order of their ranks
    "indexed": {"worker": RoleRule(), "server": _SERVER},
    "pytorch": {"worker": RoleRule()},
    "tensorflow": {
        "chief": RoleRule(least=0, most=1),
        "worker": RoleRule(),
        "ps": _SERVER,
        "evaluator": RoleRule(least=0, most=1, serves=True),
    },
    "xgboost": {"worker": RoleRule()},
    "ray": {"head": _COORDINATOR, "worker": RoleRule(serves=True)},
    "spark": {"driver": _COORDINATOR, "executor": RoleRule(serves=True)},
    "mpi": {"launcher": _COORDINATOR, "worker": RoleRule(serves=True)},
    "kaldi": {"driver": _COORDINATOR, "worker": RoleRule(serves=True)},
}


@dataclass(frozen=True)
class Role:
    name: str
    replicas: int
    rule: RoleRule
    amounts: Mapping[str, str] = field(default_factory=dict)
    """Its own `cpu`, `memory` and `gpu`."""

    def resources(self, declared: ResourceRequirements) -> ResourceRequirements:
        """Of each of its members, from the container's."""
        own = cast(dict[str, Any], copy.deepcopy(declared))
        requests, limits = own.setdefault("requests", {}), own.setdefault("limits", {})
        extended = [name for name in {**limits, **requests} if "/" in name]
        # Not the first, since the order in a document is not that in its pod.
        device = _GPU if _GPU in extended else min(set(extended) - {_DEVICE_MEMORY}, default=_GPU)
        gpu = self.amounts.get("gpu", None if self.rule.computes else "0")
        if gpu is not None and not parse_quantity(gpu):
            for name in extended:
                requests.pop(name, None)
                limits.pop(name, None)
        elif gpu is not None:
            requests.pop(device, None)
            limits[device] = gpu
        if cpu := self.amounts.get("cpu"):
            requests["cpu"] = cpu
            limits.pop("cpu", None)  # it may be below the request
        if memory := self.amounts.get("memory"):
            requests["memory"] = limits["memory"] = memory
        return cast(ResourceRequirements, {side: amounts for side, amounts in own.items() if amounts})


class Member(NamedTuple):
    rank: int
    role: Role
    index_in_role: int
    is_awaited: bool
    """The gang has succeeded when all of these have. The failure of any member fails it."""

    @property
    def name(self) -> str:
        return f"{self.role.name}-{self.index_in_role}"


@dataclass(frozen=True)
class Gang:
    framework: str
    roles: tuple[Role, ...]
    """Those with at least one replica."""

    @cached_property
    def members(self) -> tuple[Member, ...]:
        # Beside parameter servers, TensorFlow's workers too wait for requests until they are stopped.
        all_serve = any(role.name == "ps" for role in self.roles)
        places = ((role, index) for role in self.roles for index in range(role.replicas))
        return tuple(
            Member(rank, role, index, rank == 0 or not (role.rule.serves or all_serve))
            for rank, (role, index) in enumerate(places)
        )


class GangError(ValueError):
    def __init__(self, annotation: str, cause: str, fix: str) -> None:
        super().__init__(cause)
        self.annotation, self.cause, self.fix = annotation, cause, fix

    @property
    def sentence(self) -> str:
        return f"{self.cause[0].upper()}{self.cause[1:]}."


def role_annotation(role: str, name: str) -> str:
    return f"{GANG}.{role}.{name}"


def gang_annotations(annotations: Mapping[str, Any] | None) -> dict[str, str]:
    """An empty one counts as absent, so that it can be filled from an optional parameter."""
    texts = {name: str(value).strip() for name, value in (annotations or {}).items()}
    return {name: text for name, text in texts.items() if text and (name == GANG or name.startswith(f"{GANG}."))}


def read_gang(annotations: Mapping[str, Any] | None) -> Gang | None:
    """From annotations whose tags are filled in. Raises the first `GangError`."""
    if not (declared := gang_annotations(annotations)):
        return None
    for error in gang_errors(declared):
        raise error
    for name, text in declared.items():
        if "{{" in text:
            raise GangError(name, f"the gang's {name} is {text[:80]!r}, which was not filled in", "Correct the tag.")
    roles = (
        Role(role, _replicas(declared, role, rule), rule, _amounts(declared, role))
        for role, rule in FRAMEWORKS[declared[GANG]].items()
    )
    return Gang(declared[GANG], tuple(role for role in roles if role.replicas))


def gang_errors(declared: Mapping[str, str]) -> Iterator[GangError]:
    """Of `gang_annotations`. A role's value that still holds a tag is not judged."""
    if (rules := FRAMEWORKS.get(framework := declared.get(GANG, ""))) is None:
        cause = f"{framework[:80]!r} is not a framework for gangs" if framework else "the gang names no framework"
        yield GangError(GANG, cause, f"Choose one of {', '.join(FRAMEWORKS)}.")
        return
    total = 0
    for name, text in declared.items():
        role, _, what = name.removeprefix(f"{GANG}.").partition(".")
        if name == GANG:
            continue
        if role not in rules:
            yield GangError(name, f"a gang of {framework} has no role {role[:80]!r}", f"It has {', '.join(rules)}.")
        elif what not in ROLE_FIELDS:
            fix = f"Write {role_annotation(role, 'FIELD')} with one of {', '.join(ROLE_FIELDS)}."
            yield GangError(name, f"a role has no field {what[:80]!r}", fix)
        elif "{{" not in text and (wanted := _unmet(what, text, rules[role])):
            yield GangError(name, f"the role {role} cannot have {text[:80]!r} as its {what}", f"Give it {wanted}.")
        elif what == "replicas" and "{{" not in text:
            total += int(text) - rules[role].least
    if (total := total + sum(rule.least for rule in rules.values())) > MOST_MEMBERS:
        yield GangError(GANG, f"the gang has {total} members, and the limit is {MOST_MEMBERS}", "Use fewer replicas.")


def _unmet(what: str, text: str, rule: RoleRule) -> str:
    """What the value should have been, if it is not."""
    if what == "replicas":
        fits = re.fullmatch("[0-9]{1,9}", text) and rule.least <= int(text) <= rule.most
        wanted = "exactly 1" if rule.least == rule.most else f"a whole number from {rule.least} to {rule.most}"
        return "" if fits else wanted
    least, wanted = {
        "cpu": (0.001, "a number of cores, such as 2 or 500m"),
        "memory": (2**20, "a size of at least 1Mi, such as 4Gi"),
        "gpu": (0, "a number of devices"),
    }[what]
    try:
        return "" if float(parse_quantity(text)) >= least else wanted
    except ValueError:
        return wanted


def _replicas(declared: Mapping[str, str], role: str, rule: RoleRule) -> int:
    return int(declared.get(role_annotation(role, "replicas"), rule.least))


def _amounts(declared: Mapping[str, str], role: str) -> dict[str, str]:
    return {what: declared[name] for what in ROLE_FIELDS[1:] if (name := role_annotation(role, what)) in declared}

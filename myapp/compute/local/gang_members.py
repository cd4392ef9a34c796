"""Each member of a gang as a task of its own."""

import math
import secrets
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from cubeyard.workflow.gangs import Gang, Member
from myapp.compute.capacity import GPU, member_template
from myapp.compute.gangs.members import gang_variables, member_variables
from myapp.compute.gangs.runtime import place
from myapp.compute.local import references
from myapp.compute.local.runner import plan
from myapp.compute.tasks import Task
from myapp.engine.pods import containers_of


class Crew(NamedTuple):
    tasks: list[Task]
    """By rank."""
    token: bytes
    plan: plan.Gang


def crew_of(task: Task, gang: Gang) -> Crew:
    declared, token = containers_of(task.template)[0].get("resources", {}), secrets.token_hex(24)
    addresses = [f"{plan.LOOPBACK}:{plan.PORT_MARK}"] * len(gang.members)
    shared = gang_variables(gang, declared, addresses, bind_address=plan.LOOPBACK, token=token)
    gpus = iter(task.gpus)
    tasks = [_as_task(task, member, shared, gpus) for member in gang.members]
    awaited = [member.name for member in gang.members if member.is_awaited]
    return Crew(tasks, token.encode(), plan.Gang(addresses=shared[place.MEMBERS], awaited=awaited))


def _as_task(task: Task, member: Member, shared: dict[str, str], gpus: Iterator[int]) -> Task:
    template = member_template(task.template, member.role)
    resources = containers_of(template)[0]["resources"]
    asked = {**resources.get("limits", {}), **resources.get("requests", {})}.get(GPU, 0)
    return replace(
        task,
        template=template,
        pod_name=f"{task.pod_name}-{member.name}",
        environment={**task.environment, **shared, **member_variables(member), plan.MEMBER_VARIABLE: member.name},
        gpus=tuple(islice(gpus, max(0, math.ceil(references.quantity(asked))))),
    )

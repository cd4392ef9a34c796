"""What is made in a cluster for a gang: by default Indexed Jobs, and a headless Service that names their pods."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from myapp.compute.capacity import CPU
from myapp.compute.kubernetes.gangs import marks
from myapp.compute.kubernetes.gangs.patterns import TOKEN_KEY, Batch, Pattern
from myapp.compute.kubernetes.pods import amount
from myapp.compute.kubernetes.resources import JOBS, POD_GROUPS, SECRETS, SERVICES, KubeObject, Resource

_POD_GROUP_NAME = "scheduling.k8s.io/group-name"


class Piece(NamedTuple):
    resource: Resource
    body: KubeObject
    ranks: Sequence[int] = ()
    """Of the members whose pods it makes."""


def token_secret(pattern: Pattern, token: str) -> Piece:
    return Piece(SECRETS, SECRETS.new(pattern.metadata(pattern.name), immutable=True, stringData={TOKEN_KEY: token}))


def as_jobs(pattern: Pattern) -> list[Piece]:
    # A member's name must resolve before it is ready, since the others may be what it waits for.
    headless = {"clusterIP": "None", "selector": {marks.GANG_OF: pattern.uid}, "publishNotReadyAddresses": True}
    hosts = [f"{_job_name(pattern, each)}-{n}.{pattern.name}" for each in pattern.batches for n in range(each.size)]
    service = Piece(SERVICES, SERVICES.new(pattern.metadata(pattern.name), spec=headless))
    return [service, *(_job(pattern, batch, hosts) for batch in pattern.batches)]


def as_pod_group(pattern: Pattern) -> list[Piece]:
    """The same Jobs, whose pods Volcano's scheduler places all together or not at all."""
    pieces = as_jobs(pattern)
    for template in (each.body["spec"]["template"] for each in pieces if each.resource == JOBS):
        template["spec"]["schedulerName"] = "volcano"
        template["metadata"]["annotations"][_POD_GROUP_NAME] = pattern.name
    spec = {"minMember": len(pattern.gang.members), "minResources": _requested(pattern)}
    return [Piece(POD_GROUPS, POD_GROUPS.new(pattern.metadata(pattern.name), spec=spec)), *pieces]


def _job_name(pattern: Pattern, batch: Batch) -> str:
    return f"{pattern.name}-{batch.first.role.name}{batch.first.index_in_role}"


def _job(pattern: Pattern, batch: Batch, hosts: list[str]) -> Piece:
    template = pattern.template(batch, hosts, marks.JOB_INDEX)
    template["spec"]["subdomain"] = pattern.name
    spec = {
        "completionMode": "Indexed",
        "completions": batch.size,
        "parallelism": batch.size,
        # No member is tried again alone. With `backoffLimit`, one's failure would delete the others and their logs.
        "backoffLimitPerIndex": 0,
        "template": template,
    }
    return Piece(JOBS, JOBS.new(pattern.metadata(_job_name(pattern, batch)), spec=spec), batch.ranks)


def _requested(pattern: Pattern) -> dict[str, str]:
    total: Counter[str] = Counter()
    for batch in pattern.batches:
        own = pattern.spec(batch)["containers"][0]["resources"]
        for name, text in {**own.get("limits", {}), **own.get("requests", {})}.items():
            total[name] += amount(name, str(text)) * batch.size
    return {name: f"{number}m" if name == CPU else str(number) for name, number in total.items()}

"""Words a pod's milestones and waits for the timeline. The mirror words a task's start and end."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from datetime import datetime

from myapp.compute.kubernetes import pods
from myapp.compute.kubernetes.causes import wording
from myapp.compute.kubernetes.causes.evidence import Evidence, latest, quoted
from myapp.compute.kubernetes.causes.starting import are_volumes_mounted
from myapp.compute.kubernetes.gangs.marks import member_of
from myapp.runs.kubernetes.observing.accounts import Account, Wait
from myapp.runs.timeline import Entry, waiting_sentence

MOST_WAITS = 20
"""Lines for the waits of one pod."""
_WAIT_KEY, _LOST = "waiting:", "lost"
_PULL_TIME = re.compile(r'Successfully pulled image "[^"]*" in (\S+)')
_PLUMBING = re.compile(
    r"kube-api-access-|var-run-argo$|tmp-dir-argo$|argo-staging$|input-artifacts$|exec-sa-token$|cubeyard-storage$"
)


def news(
    account: Account,
    evidence: Evidence,
    node_id: str | None,
    labels: Mapping[str, str],
    now: datetime,
    *,
    has_ended: bool,
    is_stopped: bool,
) -> Iterator[Entry]:
    """The lines that the timeline lacks, which `account` then counts as told."""
    if account.is_stand_in:
        return
    member = member_of(evidence.pod)
    if node_id is None:
        subject = (
            "Argo's agent, which makes the run's HTTP requests," if account.is_agent else "A helper pod of the run"
        )
    else:
        subject = f"Rank {member.rank} of {labels[node_id]}" if member else labels[node_id]
        # Those of hundreds of members would bury all else.
        for key, at, words in () if member and member.rank else milestones(evidence, now):
            if key not in account.told:
                account.told.append(key)
                yield Entry(key.partition(":")[0], at, f"{subject} {words}.", node_id=node_id)
        if (
            (why := account.failure)
            and why.reason == "PodDeleted"
            and not (member or account.running_at or is_stopped or _LOST in account.told)
        ):
            account.told.append(_LOST)  # Argo just makes another, and the node's end would not mention this one
            yield Entry(
                "warning", now, f"{subject} lost its pod, which was deleted before it started.", "warning", node_id
            )
    if (
        account.wait
        and not (has_ended or account.failure)
        and (entry := _wait_entry(account, account.wait, subject, node_id, now))
    ):
        yield entry


def _wait_entry(account: Account, wait: Wait, subject: str, node_id: str | None, now: datetime) -> Entry | None:
    """None if it has been told, even if another wait came between."""
    why = wait.diagnosis
    key = _WAIT_KEY + hashlib.sha256(f"{why.reason} {why.cause}".encode(errors="replace")).hexdigest()[:12]
    if key in account.told or sum(each.startswith(_WAIT_KEY) for each in account.told) >= MOST_WAITS:
        return None
    account.told.append(key)
    return Entry("waiting", now, waiting_sentence(subject, why), "info", node_id, why.reason, advice_for(wait))


def advice_for(wait: Wait) -> str:
    return wait.diagnosis.next_step + (f" Kubernetes says: {quoted(wait.message)}." if wait.message else "")


def milestones(evidence: Evidence, now: datetime) -> Iterator[tuple[str, datetime, str]]:
    """A key, the time and a predicate for each. From the pod's status, since Events can be lost."""
    pod = evidence.pod
    created_at = pods.moment(pod["metadata"].get("creationTimestamp")) or now
    yield "pod_created", created_at, f"has its pod `{pod['metadata']['name']}`"
    if not (host := pod["spec"].get("nodeName")):
        return
    scheduled_at = pods.became_true(pod, "PodScheduled") or created_at
    requests = pods.requests_of(pod)
    yield (
        "scheduled",
        scheduled_at,
        f"was scheduled on `{host}`{f' with {wording.amounts(requests)}' if requests else ''}",
    )
    if not are_volumes_mounted(evidence):
        return
    containers = pods.containers_of(pod)
    signs = [
        pods.became_true(pod, "PodReadyToStartContainers"),
        *(note.at for note in evidence.notes if note.reason in ("Pulling", "Pulled")),
        *(each.started_at for each in containers),
    ]
    volumes = wording.names(
        each["name"] for each in pod["spec"].get("volumes", ()) if not _PLUMBING.match(each["name"])
    )
    yield (
        "mounted",
        min(filter(None, signs), default=now),
        f"has its volumes mounted{f': {volumes}' if volumes else ''}",
    )
    for container in containers:
        pulled = latest(evidence.notes, "Pulled", container=container.name)
        if container.role != "argo" and (pulled or container.started_at):
            image = container.spec["image"]
            at = pulled.at if pulled else container.started_at or now
            yield f"pulled:{image}", at, f"has its image `{image}`{_how(pulled.message) if pulled else ''}"


def _how(message: str) -> str:
    if took := _PULL_TIME.match(message):
        return f", pulled in {took[1]}"
    return ", which was on the node already" if "already present" in message else ""

"""Brings the account of one pod up to date."""

from dataclasses import replace
from datetime import datetime, timedelta

from myapp.clusters.options import ClusterOptions
from myapp.compute.kubernetes import labels, pods
from myapp.compute.kubernetes.causes.ending import POD_DELETED, failure, is_doomed
from myapp.compute.kubernetes.causes.evidence import Evidence, Finding
from myapp.compute.kubernetes.causes.scheduling import unscheduled
from myapp.compute.kubernetes.causes.starting import not_running
from myapp.compute.kubernetes.gangs.marks import is_stand_in, member_of
from myapp.compute.kubernetes.manifests.names import RunNames
from myapp.compute.kubernetes.resources import KubeObject
from myapp.engine.diagnosis import Diagnosis, excerpt
from myapp.engine.values import in_words
from myapp.runs.kubernetes.observing.accounts import Account, Wait
from myapp.runs.kubernetes.observing.giving_up import GIVEN_UP

_SOONEST_LOOK, _LATEST_LOOK = timedelta(seconds=2), timedelta(seconds=30)
_LONGEST_TEXT = 2000
_GOES_ON = ", and the task goes on by itself."


def judge(
    account: Account, evidence: Evidence, options: ClusterOptions, now: datetime, *, has_ended: bool, interrupted: bool
) -> None:
    pod = evidence.pod
    account.containers = tuple(each.name for each in pods.containers_of(pod) if each.role != "argo")
    account.is_agent, account.host = pods.is_agent(pod), pod["spec"].get("nodeName")
    account.running_at = account.running_at or (pods.running_at(pod) if account.host else None)
    account.is_stand_in = is_stand_in(pod)
    if member_of(pod):
        _note_exit(account, pod)
    if pods.phase_of(pod) == "Succeeded":
        account.failure = None
    elif account.is_stand_in:  # its members tell the rest
        account.failure = POD_DELETED if interrupted else None
    elif not (has_ended or interrupted or is_doomed(pod)):
        if not labels.annotation(pod, GIVEN_UP):  # or its state only shows how it is being ended
            finding = not_running(evidence) if account.host else unscheduled(evidence)
            account.wait = _wait(_for_the_user(finding, pod), account.wait, now) if finding else None
    elif account.failure is None:  # the first verdict stands, since what follows is its consequence
        finding = _for_the_user(_failure(account, evidence, options, interrupted), pod)
        account.failure, account.message, account.culprit = finding.diagnosis, finding.raw, finding.container


def grace_ends(wait: Wait | None, options: ClusterOptions) -> datetime | None:
    if wait is None or wait.patience == "endless":
        return None
    return wait.since + _grace(wait, options)


def next_look(account: Account, evidence: Evidence, options: ClusterOptions, now: datetime) -> datetime | None:
    """For a pod that has not ended. Time alone, or a change of the nodes, can alter why it does not run."""
    if account.is_stand_in or (account.wait is None and pods.became_true(evidence.pod, "Ready")):
        return None
    routine = now + min(max(evidence.age / 4, _SOONEST_LOOK), _LATEST_LOOK)
    end = grace_ends(account.wait, options)
    return end if end and now < end < routine else routine


def given_up(wait: Wait, options: ClusterOptions) -> Diagnosis:
    grace, why = _grace(wait, options), wait.diagnosis
    lasted = f", and that did not change in {in_words(grace)}" if grace else ""
    return replace(why, cause=why.cause + lasted, next_step=_afterwards(why))


def while_waiting(why: Diagnosis, waited_for: Diagnosis) -> Diagnosis:
    return replace(
        waited_for, cause=f"{why.cause} while waiting: {waited_for.cause}", next_step=_afterwards(waited_for)
    )


def _note_exit(account: Account, pod: KubeObject) -> None:
    containers = pods.containers_of(pod)
    if end := next((each.state("terminated") for each in containers if each.is_main and each.started_at), None):
        account.exit_code, account.exited_at = end.get("exitCode"), pods.moment(end.get("finishedAt"))
    # One that failed counts until the pod's end has given the cause.
    account.is_saving = any(
        each.name == "wait" and each.state("terminated").get("exitCode") != 0 for each in containers
    )


def _for_the_user(finding: Finding, pod: KubeObject) -> Finding:
    """With the names that the user gave, and fit to store and print whatever the pod's fields held."""
    names = RunNames(labels.label(pod, labels.RUN) or "")

    def tidied(text: str) -> str:
        line = " ".join(excerpt(text, _LONGEST_TEXT).split())
        return line if line.isprintable() else "".join(filter(str.isprintable, line))

    why = replace(finding.diagnosis, cause=tidied(names.restored(finding.diagnosis.cause)))
    return replace(finding, diagnosis=why, raw=tidied(finding.raw))


def _grace(wait: Wait, options: ClusterOptions) -> timedelta:
    seconds = {"image": options.image_grace_seconds, "setup": options.setup_grace_seconds}
    return timedelta(seconds=seconds.get(wait.patience, 0))


def _wait(finding: Finding, before: Wait | None, now: datetime) -> Wait:
    since = before.since if before and before.patience == finding.patience else now
    return Wait(diagnosis=finding.diagnosis, message=finding.raw, patience=finding.patience, since=since)


def _failure(account: Account, evidence: Evidence, options: ClusterOptions, interrupted: bool) -> Finding:
    wait = account.wait
    if wait and labels.annotation(evidence.pod, GIVEN_UP):
        return Finding(given_up(wait, options), wait.message)
    finding = failure(evidence, interrupted=interrupted)
    if wait and finding.diagnosis.reason == "TimedOut":
        return Finding(while_waiting(finding.diagnosis, wait.diagnosis), wait.message)
    return finding


def _afterwards(why: Diagnosis) -> str:
    """The advice for a wait, once it is too late for the task to go on."""
    return why.next_step.replace(_GOES_ON, ", then retry the run.")

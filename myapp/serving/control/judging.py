"""The rules by which a rollout fails. Each gives its reason, or None. A stable revision never fails."""

from datetime import datetime

from myapp.serving.control.facts import CRASH_SPAN, RevisionFacts, Why

MOST_CRASHES = 3


def fault_of(revision: RevisionFacts, stable: RevisionFacts | None, replacing_since: datetime | None) -> Why | None:
    if revision.role == "stable":
        return None
    if why := _cannot_start(revision):
        return why
    if stable is None:  # whatever it answers is better than nothing
        return None
    return (
        _cannot_go_on(revision, replacing_since) or _keeps_crashing(revision) or _answers_with_errors(revision, stable)
    )


def _cannot_start(revision: RevisionFacts) -> Why | None:
    if revision.phase != "Starting" or revision.ready or not revision.crashes:
        return None
    first = revision.crashes[0].why
    return Why(first.reason, f"{revision.title} could not start. {first.cause}", first.next_step)


def _cannot_go_on(revision: RevisionFacts, replacing_since: datetime | None) -> Why | None:
    for crash in revision.crashes:
        if replacing_since and crash.at >= replacing_since and not crash.was_ready:
            cause = f"A further replica of {revision.label} could not start. {crash.why.cause}"
            return Why(crash.why.reason, cause, crash.why.next_step)
    return None


def _keeps_crashing(revision: RevisionFacts) -> Why | None:
    if len(revision.crashes) < MOST_CRASHES:
        return None
    last, minutes = revision.crashes[-1].why, CRASH_SPAN.total_seconds() / 60
    cause = f"Replicas of {revision.label} failed {len(revision.crashes)} times within {minutes:g} minutes."
    return Why("KeepsCrashing", f"{cause} The last: {last.cause}", last.next_step)


def _answers_with_errors(revision: RevisionFacts, stable: RevisionFacts) -> Why | None:
    record, most = revision.record, revision.rollout.max_error_percent
    if revision.role == "shadow" or most is None or record.attempted < revision.rollout.min_requests:
        return None
    if (percent := record.error_percent or 0) <= most:
        return None
    return Why(
        "ErrorRate",
        f"{revision.title} was rolled back: {record.errors} of its {record.attempted} requests in the "
        f"last minute failed, which is {round(percent, 1):g}%, and {most:g}% are allowed. "
        f"Its traffic returns to {stable.label}.",
        "Read its replicas' logs, and deploy a mended version.",
    )

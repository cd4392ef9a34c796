"""The rules by which a rollout fails. Each gives its reason, or None. A stable revision never fails."""

from datetime import datetime
from math import sqrt

from myapp.serving.control.facts import CRASH_SPAN, RevisionFacts, Why

MOST_CRASHES = 3
_BEYOND_CHANCE = 5
"""Standard errors. So many, because a canary is judged every two seconds, perhaps for days."""


def fault_of(revision: RevisionFacts, stable: RevisionFacts | None, replacing_since: datetime | None) -> Why | None:
    if revision.role == "stable":
        return None
    if why := _cannot_start(revision):
        return why
    if stable is None:  # whatever it answers is better than nothing
        return None
    return (
        _cannot_go_on(revision, replacing_since)
        or _keeps_crashing(revision)
        or _answers_with_errors(revision, stable)
        or _refuses_what_was_answered(revision, stable)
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


def _refuses_what_was_answered(revision: RevisionFacts, stable: RevisionFacts) -> Why | None:
    """A 4xx is the caller's fault, unless the stable revision answers the same callers."""
    rollout, new, old = revision.rollout, revision.record, stable.record
    if revision.role == "shadow" or rollout.header or rollout.max_error_percent is None:
        return None
    if new.attempted < rollout.min_requests or not old.attempted:
        return None
    excess = new.refused / new.attempted - old.refused / old.attempted
    overall = (new.refused + old.refused) / (new.attempted + old.attempted)
    standard_error = sqrt(overall * (1 - overall) * (1 / new.attempted + 1 / old.attempted))
    if excess <= max(rollout.max_error_percent / 100, _BEYOND_CHANCE * standard_error):
        return None
    return Why(
        "RefusalRate",
        f"{revision.title} was rolled back: it refused {new.refused} of its {new.attempted} requests in the last "
        f"minute, and {stable.label} only {old.refused} of {old.attempted}.",
        "Compare their signatures. If callers are meant to change, deploy it with `max_error_percent` set to null.",
    )

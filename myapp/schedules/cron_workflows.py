"""Reads an Argo CronWorkflow as a schedule. What a schedule cannot do is refused or warned of."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

from cubeyard.workflow.document import Document
from cubeyard.workflow.library import Library
from cubeyard.workflow.normalizing import normalized
from cubeyard.workflow.problems import FieldPath, InvalidDocumentError, Problem
from cubeyard.workflow.shapes import KINDS
from cubeyard.workflow.validation import validate
from myapp.errors import InvalidInputError
from myapp.schedules.timing import parse_timing

_ZONE_PREFIX = re.compile(r"(?:CRON_)?TZ=(\S*)\s+")
_UNSUPPORTED = {
    "when": "Without it the schedule would run more often. Remove it, and put the condition on the first step.",
    "stopStrategy": "Without it the schedule would never stop. Remove it, and give the schedule an end.",
}
_HISTORY_LIMITS = ("successfulJobsHistoryLimit", "failedJobsHistoryLimit")


@dataclass(frozen=True)
class CronDescription:
    name: str
    cron: str
    timezone: str
    paused: bool
    concurrency: Literal["Allow", "Forbid", "Replace"]
    starting_deadline_seconds: int | None
    """Argo runs the newest slot that it missed, unless that is older than this. With None it runs none."""
    warnings: list[Problem]


def read_cron_workflow(documents: Sequence[Document]) -> CronDescription:
    """Takes the documents of one file, which also make the schedule's pipeline. Raises InvalidDocumentError."""
    document = _only_cron_workflow(documents)
    _refuse_errors(validate(document, Library(each for each in documents if each is not document)))
    body = normalized(document.body)
    spec, metadata = body["spec"], body.get("metadata", {})
    (cron, zone), zones = cron_and_zone(spec), _zones(spec)
    schedules_path = ("spec", "schedules" if document.body["spec"].get("schedules") else "schedule")
    problems = [
        replace(problem, file=document.file, line=document.line_of(problem.path))
        for problem in (*_timing_problems(cron, zone, zones, schedules_path), *_lost_fields(spec))
    ]
    _refuse_errors(problems)
    return CronDescription(
        name=metadata.get("name") or metadata.get("generateName", "").rstrip("-") or "schedule",
        cron=cron,
        timezone=zone,
        paused=spec.get("suspend", False),
        concurrency=spec.get("concurrencyPolicy") or "Allow",
        starting_deadline_seconds=spec.get("startingDeadlineSeconds") or None,
        warnings=problems,
    )


def cron_and_zone(spec: Mapping[str, Any]) -> tuple[str, str]:
    """Of a valid and normalized spec, as a schedule has them."""
    cron = "; ".join(_with_argos_meaning(_zone_and_expression(each)[1]) for each in spec["schedules"])
    zone = _zones(spec)[0]
    return cron, "UTC" if zone == "Local" else zone


def _zones(spec: Mapping[str, Any]) -> list[str]:
    default = spec.get("timezone") or "Local"
    return sorted({_zone_and_expression(each)[0] or default for each in spec["schedules"]} | ({default} - {"Local"}))


def _only_cron_workflow(documents: Sequence[Document]) -> Document:
    found = [each for each in documents if each.kind in ("CronWorkflow", "Workflow")]
    crons = [each for each in found if each.kind == "CronWorkflow"]
    if len(found) == len(crons) == 1:
        return crons[0]
    if crons:
        culprit = next(each for each in found if each is not crons[0])
        message, fix = f"The file holds a {culprit.kind} beside its CronWorkflow.", "Give each a file of its own."
    else:
        culprit = documents[0]
        _refuse_errors([] if culprit.kind in KINDS else validate(culprit))  # which knows the nearest spelling
        message = f"The file holds no CronWorkflow, but a {culprit.kind}."
        fix = "Import a Workflow as a pipeline, then give that a schedule."
    raise InvalidDocumentError([Problem(message, fix, file=culprit.file, line=culprit.line_of(("kind",)))])


def _zone_and_expression(schedule: str) -> tuple[str, str]:
    prefix = _ZONE_PREFIX.match(schedule)
    return (prefix[1], schedule[prefix.end() :]) if prefix else ("", schedule)


def _with_argos_meaning(expression: str) -> str:
    """Argo's parser and classic cron read the two fields of days differently. Ranges mean the same to both."""
    if expression.startswith("@"):
        return expression
    minute, hour, day, month, weekday = expression.split()
    day, weekday = ("*" if re.search(r"(^|,)[*?](/0*1)?(,|$)", each) else each for each in (day, weekday))
    weekday = re.sub(r"(^|,)(\w+)/", r"\1\2-6/", weekday)  # or the steps would go on to 7, which is Sunday again
    if "*" not in (day, weekday):  # then either is enough for Argo, even where one is */2
        day, weekday = re.sub(r"[*?]", "1-31", day), re.sub(r"[*?]", "0-6", weekday)
    return " ".join((minute, hour, day, month, weekday))


def _timing_problems(cron: str, zone: str, zones: list[str], path: FieldPath) -> Iterator[Problem]:
    if len(zones) > 1:
        message = f"The schedules name several time zones ({', '.join(zones)}), and a schedule has one."
        yield Problem(message, "Make one CronWorkflow for each zone.", path=path)
    elif zones == ["Local"]:
        message = "No time zone is named, so the schedule uses UTC, where Argo uses its controller's."
        yield Problem(message, "Change the schedule's zone if that was another.", "warning", path=("spec", "timezone"))
    try:
        parse_timing(cron, zone, datetime.fromtimestamp(0, UTC))
    except InvalidInputError as error:
        yield Problem(str(error), path=path)


def _lost_fields(spec: dict[str, Any]) -> Iterator[Problem]:
    for name, fix in _UNSUPPORTED.items():
        if spec.get(name):
            yield Problem(f"A schedule has nothing like `{name}`.", fix, path=("spec", name))
    for name in _HISTORY_LIMITS:
        if name in spec:
            fix = "Every slot and run stays in the history, and cleanup removes their objects by age."
            yield Problem(f"`{name}` is not used.", fix, "warning", path=("spec", name))
    if spec.get("workflowMetadata", {}).get("finalizers"):
        fix = "Only labels and annotations reach the runs."
        yield Problem("`finalizers` is not used.", fix, "warning", path=("spec", "workflowMetadata", "finalizers"))


def _refuse_errors(problems: list[Problem]) -> None:
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise InvalidDocumentError(errors)

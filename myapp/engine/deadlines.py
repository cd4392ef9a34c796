"""The times by which a node must start or end."""

from datetime import datetime

from cubeyard.workflow.models import Template
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.execution import Halt
from myapp.engine.state import Node, Phase
from myapp.engine.values import duration, in_words, seconds


def deadlines(node: Node, template: Template) -> list[Halt]:
    """Those that apply in the node's present phase."""
    found = []
    fields = {"timeout": template.get("timeout")}
    if node.phase is Phase.PENDING:
        fields["pendingTimeout"] = template.get("pendingTimeout")
    for field, text in fields.items():
        if text:
            span = duration(text, field)
            found.append(Halt(node.started_at + span, "timeout", timed_out(field, in_words(span))))
    if "activeDeadlineSeconds" in template:
        span = seconds(template["activeDeadlineSeconds"], "activeDeadlineSeconds")
        if node.running_at:
            message = "Pod was active on the node longer than the specified deadline"
            found.append(Halt(node.running_at + span, message, timed_out("activeDeadlineSeconds", in_words(span))))
    return found


def timed_out(field: str, span: str, who: str = "it") -> Diagnosis:
    in_editor = " (Timeout, in the editor)" if (field, who) == ("activeDeadlineSeconds", "it") else ""
    next_step = f"Raise `{field}`{in_editor}, or shorten the work."
    return Diagnosis("TimedOut", f"{who} passed its `{field}` of {span}", next_step)


def earliest(limits: list[Halt]) -> datetime | None:
    return min((limit.at for limit in limits), default=None)


def passed(limits: list[Halt], now: datetime) -> Halt | None:
    return min((limit for limit in limits if limit.at <= now), key=lambda limit: limit.at, default=None)

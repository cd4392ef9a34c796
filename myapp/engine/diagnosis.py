"""Why something waits or failed, in a user's words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnosis:
    reason: str
    """A stable code in CamelCase, such as `ProgramNotFound`."""
    cause: str
    """Completes "<task> failed: ..." or "<task> is waiting: ...", without a full stop."""
    next_step: str


class SetupError(Exception):
    """The workflow asks for something that cannot be done with the values at hand."""

    def __init__(self, reason: str, cause: str, next_step: str) -> None:
        super().__init__(cause)
        self.diagnosis = Diagnosis(reason, cause, next_step)

    @classmethod
    def of(cls, diagnosis: Diagnosis) -> "SetupError":
        return cls(diagnosis.reason, diagnosis.cause, diagnosis.next_step)


def excerpt(text: str, length: int = 200) -> str:
    """A user's value, short enough for a message."""
    return text if len(text) <= length else f"{text[:length]}…"

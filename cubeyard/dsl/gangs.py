"""`dsl.Gang` and `dsl.Role`"""

from dataclasses import KW_ONLY, dataclass

from cubeyard.dsl.mistakes import here
from cubeyard.dsl.values import Value
from cubeyard.workflow.gangs import GANG, ROLE_FIELDS, gang_errors, role_annotation


@dataclass(frozen=True, eq=False)
class Role:
    """Its amounts replace the task's, for each of its members."""

    replicas: "int | Value | None" = None
    _: KW_ONLY
    cpu: "str | float | Value | None" = None
    memory: "str | Value | None" = None
    gpu: "int | str | Value | None" = None


class Gang:
    """Makes a task run as several members at once: `Gang("tensorflow", worker=4, ps=Role(2, memory="8Gi"))`."""

    def __init__(self, framework: str, **roles: "int | Value | Role") -> None:
        self.framework = framework
        self.roles = {name: each if isinstance(each, Role) else Role(each) for name, each in roles.items()}
        known = {name: "{{}}" if isinstance(each, Value) else each for name, each in annotations_of(self).items()}
        for error in gang_errors(known):
            here().report(error.sentence, error.fix)

    def __repr__(self) -> str:
        return f"<gang of {self.framework}>"


def annotations_of(gang: Gang | None) -> "dict[str, str | Value]":
    if gang is None:
        return {}
    fields = {
        role_annotation(name, field): given if isinstance(given, Value) else str(given)
        for name, role in gang.roles.items()
        for field in ROLE_FIELDS
        if (given := getattr(role, field)) is not None
    }
    return {GANG: str(gang.framework), **fields}

"""A gang is one task to the engine, which only keeps the state of its members on the node."""

from cubeyard.workflow.gangs import Gang, GangError, read_gang
from cubeyard.workflow.models import Template
from myapp.engine.diagnosis import SetupError
from myapp.engine.state import GangState, MemberState

_UNFINISHED = ("Pending", "Running")


def gang_of(template: Template) -> Gang | None:
    """Of a template whose tags are filled in. Raises SetupError."""
    if "annotations" not in template or not ("container" in template or "script" in template):
        return None
    try:
        gang = read_gang(template["annotations"])
    except GangError as error:
        raise SetupError("InvalidGang", error.cause, error.fix) from None
    # `templateDefaults` and `podSpecPatch` can add what validation did not see.
    if gang and (extra := next(filter(template.get, ("daemon", "sidecars", "initContainers")), None)):
        raise SetupError("InvalidGang", f"a gang cannot have `{extra}`", "Remove that field, or the gang.")
    return gang


def before_start(gang: Gang) -> GangState:
    members = [MemberState(rank=each.rank, name=each.name, phase="Pending") for each in gang.members]
    return GangState(framework=gang.framework, members=members)


def with_member(gang: GangState, member: MemberState) -> GangState:
    members = list(gang["members"])
    if members[member["rank"]]["phase"] in _UNFINISHED:  # reports are repeated after a restart
        members[member["rank"]] = member
    return {**gang, "members": members}


def after_end(gang: GangState) -> GangState:
    members: list[MemberState] = [
        {**each, "phase": "Stopped"} if each["phase"] in _UNFINISHED else each for each in gang["members"]
    ]
    return {**gang, "members": members}

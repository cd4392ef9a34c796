"""What the records of a gang's journal mean for its members and for the task."""

from collections.abc import Sequence
from typing import cast

from cubeyard.workflow.gangs import Gang
from myapp.compute.local.runner.faults import Fault
from myapp.compute.local.runner.journal import Decided, Exited, Record
from myapp.compute.local.verdict import describe_failure, exit_message
from myapp.engine.state import MemberState


def state_after(record: Record, gang: Gang) -> MemberState | None:
    """Of the member that the record concerns, if any."""
    if (record["kind"] != "running" and record["kind"] != "exited") or record["role"] != "main":
        return None
    rank = _rank_of(record["container"], gang)
    state = MemberState(rank=rank, name=record["container"], phase="Running")
    if record["kind"] == "running":
        return state
    if "usage" in record:
        state["usage"] = cast(dict[str, float], record["usage"])
    if record["stopped"] and not record["fault"] and not record["exceeded_memory"]:
        return {**state, "phase": "Stopped"}
    if not record["code"]:
        return {**state, "phase": "Succeeded", "exit_code": 0}
    cause = describe_failure({**record, "container": "main"}, None, "")["cause"]
    return {**state, "phase": "Failed", "exit_code": record["code"], "message": cause}


def _rank_of(name: str, gang: Gang) -> int:
    return next(member.rank for member in gang.members if member.name == name)


def deciding_exit(records: Sequence[Record], gang: Gang) -> Exited | None:
    """That which stands for the task's: the culprit's, or else rank 0's. In a stopped gang, the first bad one."""
    exits = {each["container"]: each for each in records if each["kind"] == "exited" and each["role"] == "main"}
    decided: Decided | None = next((each for each in records if each["kind"] == "decided"), None)
    if decided:
        return exits[decided["culprit"] or gang.members[0].name]
    awaited = (exits.get(member.name) for member in gang.members if member.is_awaited)
    return next((each for each in awaited if each and each["code"]), None)


def describe_member_failure(failed: Exited, gang: Gang, hint: str | None, last_words: str) -> Fault:
    fault, name = describe_failure({**failed, "container": "main"}, hint, last_words), failed["container"]
    if len(gang.members) == 1 or fault["reason"] == "Stopped":
        return fault
    who, cause = f"its member {name} (rank {_rank_of(name, gang)})", fault["cause"]
    fault["cause"] = f"{who} {cause.removeprefix('it ')}" if cause.startswith("it ") else f"for {who}, {cause}"
    fault["message"] = exit_message(failed)
    if fault["reason"] == "OutOfMemory":
        role = gang.members[_rank_of(name, gang)].role.name
        fault["next_step"] = fault["next_step"].replace("`resources.limits.memory`", f"the memory of the role {role}")
    return fault

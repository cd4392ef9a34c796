"""A register step: its input becomes a version."""

from pathlib import PurePosixPath

from pydantic import BaseModel

from myapp.accounts.actors import Actor
from myapp.compute.tasks import PRIVATE_WORKSPACE, SHARED_WORKSPACE
from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError
from myapp.home import Installation
from myapp.rest.fields import Text
from myapp.runs.attending import TaskKey, finish_step, locked_step, once_key, owner_of, parameters_of
from myapp.runs.models import Run, RunNode
from myapp.runs.step_arguments import checked, given_of, json_object, listed, required
from myapp.serving.registry.models import ModelVersion
from myapp.serving.registry.registering import Registration, register_artifact, register_from_workspace

_INPUT = "model"


class _Arguments(BaseModel):
    model: Text
    description: Text
    aliases: list[Text]
    metrics: dict[Text, float]


def advance(installation: Installation, key: TaskKey) -> bool:
    """Says whether it is done with the step."""
    with installation.database.read() as session:
        if (node := session.get(RunNode, key)) is None:
            return True
        run = session.get_one(Run, node.run_id)
        actor, given = owner_of(session, run), given_of(parameters_of(run, node))
        fields = {"model": required(given, "name"), "description": given.get("description", "")}
        arguments = checked(
            _Arguments, {**fields, "aliases": listed(given, "aliases"), "metrics": json_object(given, "metrics")}
        )
        wanted = Registration(run.project.name, **arguments.model_dump(), once_key=once_key(run, node))
    if any(each["name"] == _INPUT for each in node.details["inputs"].get("artifacts", ())):
        version = register_artifact(installation, actor, wanted, run.uid, node.node_id, _INPUT, "inputs")
    else:
        version = _from_path(installation, actor, wanted, run, required(given, _INPUT))
    with installation.database.write() as session:
        if node := locked_step(session, key):
            message = " ".join([f"{node.label} registered {version.reference}.", *version.remarks])
            finish_step(session, node, {"version": version.reference, "number": str(version.number)}, message)
    return True


def _from_path(installation: Installation, actor: Actor, wanted: Registration, run: Run, text: str) -> ModelVersion:
    path = PurePosixPath(text)
    for top in (SHARED_WORKSPACE, PRIVATE_WORKSPACE):
        if path.is_relative_to(top):
            inside, private = "/".join(path.relative_to(top).parts), top == PRIVATE_WORKSPACE
            return register_from_workspace(installation, actor, wanted, inside, private=private, run=run.uid)
    raise InvalidInputError(
        f"Its model, {excerpt(text)!r}, is neither a task's file nor a path below {SHARED_WORKSPACE} or "
        f"{PRIVATE_WORKSPACE}."
    )

"""A register step: its input becomes a version."""

from pydantic import BaseModel

from myapp.home import Installation
from myapp.rest.fields import Text
from myapp.runs.attending import TaskKey, finish_step, locked_step, once_key, owner_of, parameters_of
from myapp.runs.models import Run, RunNode
from myapp.runs.step_arguments import checked, given_of, json_object, listed, required, workspace_path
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
        path, private = workspace_path(given, _INPUT)
        version = register_from_workspace(installation, actor, wanted, path, private=private, run=run.uid)
    with installation.database.write() as session:
        if node := locked_step(session, key):
            message = " ".join([f"{node.label} registered {version.reference}.", *version.remarks])
            finish_step(session, node, {"version": version.reference, "number": str(version.number)}, message)
    return True

"""The steps that wait for us. Nothing is stored of them but their nodes."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.duties import DEPLOY, REGISTER, Duty, duty_of
from myapp.engine.state import NodeType
from myapp.runs.models import Run, RunNode

TOPICS = {REGISTER: "serving.register-steps", DEPLOY: "serving.deploy-steps"}
"""Two background tasks, so that a long copy holds up no deployment."""

_WAITING = (
    select(RunNode)
    .join(Run, Run.id == RunNode.run_id)
    .where(Run.finished_at.is_(None), RunNode.type == str(NodeType.SUSPEND), RunNode.finished_at.is_(None))
    .where(RunNode.resume_with.is_(None), RunNode.replaced.is_(False))
    .order_by(RunNode.run_id, RunNode.number)
)


def steps_waiting_for(session: Session, duty: Duty) -> list[tuple[int, int]]:
    nodes = session.scalars(_WAITING)
    return [(node.run_id, node.number) for node in nodes if duty_of(node.details.get("inputs")) is duty]


def once_key(run: Run, node: RunNode) -> str:
    return f"{run.uid}/{node.number}"

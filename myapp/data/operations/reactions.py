from sqlalchemy.orm import Session

from cubeyard.workflow.duties import duty_of
from myapp.data.operations.topics import DUE, STEPS
from myapp.database import notify_after_commit
from myapp.engine.state import Node


def react_to_task(session: Session, run_id: int, node: Node) -> None:
    if duty_of(node.inputs):
        notify_after_commit(session, DUE if node.finished else STEPS)

"""Notes the tasks that need attending to, in the transaction that stores them."""

from sqlalchemy.orm import Session

from cubeyard.workflow.duties import SEARCH, duty_of
from myapp.database import notify_after_commit
from myapp.engine.state import Node
from myapp.tuning.in_pipelines.models import AttendedTask
from myapp.tuning.topics import ENDED


def react_to_task(session: Session, run_id: int, node: Node) -> None:
    if not (node.gang or duty_of(node.inputs) is SEARCH):
        return
    if session.get(AttendedTask, (run_id, node.number)) is None:
        session.add(AttendedTask(run_id=run_id, node_number=node.number))
    notify_after_commit(session, ENDED)

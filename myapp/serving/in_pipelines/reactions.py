from sqlalchemy.orm import Session

from cubeyard.workflow.duties import duty_of
from myapp.database import notify_after_commit
from myapp.engine.state import Node
from myapp.serving.in_pipelines.topics import TOPICS


def react_to_task(session: Session, run_id: int, node: Node) -> None:
    if not node.finished and (duty := duty_of(node.inputs)) in TOPICS:
        notify_after_commit(session, TOPICS[duty])

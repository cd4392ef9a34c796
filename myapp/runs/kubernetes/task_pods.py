"""The pod behind a task, as it was last seen."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.accounts.actors import Actor
from myapp.projects.access import role_in
from myapp.runs.kubernetes.observing.models import RunPod
from myapp.runs.models import Run, RunNode


def pod_of(session: Session, node: RunNode, rank: int = 0) -> RunPod | None:
    """For a member of a container set, that of the task around it. For a gang, that of the rank, once it has one."""
    pods = select(RunPod).filter_by(run_id=node.run_id)
    if node.type == "Pod" and node.task_id:
        of_member = pods.filter_by(gang_of=node.task_id, member_rank=rank).order_by(RunPod.first_seen_at).limit(1)
        return session.scalar(of_member) or session.scalar(pods.filter_by(uid=node.task_id))
    pods = pods.filter_by(node_id=node.owner_id if node.type == "Container" else node.node_id, attempt=node.attempt)
    is_task = node.type in ("Pod", "Container")
    return session.scalar(pods.order_by(RunPod.first_seen_at.desc()).limit(1)) if is_task else None


def may_enter(session: Session, actor: Actor, run: Run) -> bool:
    """A task has its runner's private workspace, so no other member gets in."""
    is_runner = actor.id == run.creator_id and role_in(session, actor, run.project_id) in ("developer", "owner")
    return actor.is_admin or is_runner

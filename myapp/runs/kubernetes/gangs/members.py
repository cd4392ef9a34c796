"""What the stored pods say of a gang's members."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from cubeyard.workflow.gangs import Gang, Member
from myapp.runs.kubernetes.observing.accounts import Account
from myapp.runs.kubernetes.observing.models import RunPod


@dataclass(frozen=True)
class SeenMember:
    member: Member
    account: Account
    pod: str | None = None
    uid: str = ""
    finished_at: datetime | None = None
    """Of its pod."""

    @property
    def has_failed(self) -> bool:
        return self.account.failure is not None

    @property
    def has_exited_well(self) -> bool:
        return self.account.exit_code == 0 and not self.has_failed

    @property
    def is_at_work(self) -> bool:
        """Its command runs, or its outputs are being saved."""
        account = self.account
        is_busy = account.running_at is not None and (account.exit_code is None or account.is_saving)
        return is_busy and not self.finished_at

    @property
    def ended_at(self) -> datetime | None:
        return self.account.exited_at or self.finished_at


def read_members(session: Session, run_id: int, stand_in_uid: str, gang: Gang) -> list[SeenMember]:
    """By rank. An operator replaces a pod that was deleted, but it is the first that counts."""
    query = select(RunPod.member_rank, RunPod.account, RunPod.name, RunPod.uid, RunPod.finished_at)
    query = query.filter_by(run_id=run_id, gang_of=stand_in_uid)
    newest_first = query.order_by(RunPod.first_seen_at.desc(), RunPod.interrupted)
    pods = {row.member_rank: row for row in session.execute(newest_first)}
    return [
        SeenMember(each, Account.model_validate(row.account or {}), row.name, row.uid, row.finished_at)
        if (row := pods.get(each.rank))
        else SeenMember(each, Account())
        for each in gang.members
    ]


def has_pods_left(session: Session, run_id: int, node_id: str) -> bool:
    """Of any gang that has stood for the task."""
    living = select(RunPod.uid).filter_by(run_id=run_id, node_id=node_id, deleted_at=None)
    return session.scalar(living.where(RunPod.gang_of.is_not(None)).limit(1)) is not None

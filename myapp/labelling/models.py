from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index, Integer, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from myapp.accounts.models import User
from myapp.data.datasets.models import DatasetVersion
from myapp.database import NEVER_REUSE_IDS, Base, ExactString, Id, JsonText, LongText, utc_now
from myapp.labelling.annotations import Annotation, Label, Medium, Task
from myapp.names import NAME_LENGTH
from myapp.projects.models import Project

State = Literal["open", "skipped", "labelled", "returned", "accepted"]
DONE: tuple[State, ...] = ("labelled", "accepted")


class LabellingProject(Base):
    """Whoever changes its labels, items or claims first locks this row."""

    __tablename__ = "labelling_project"
    __table_args__ = (UniqueConstraint("project_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    project_id: Mapped[int] = mapped_column(ForeignKey("project.id"))
    name: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    instructions: Mapped[str] = mapped_column(LongText, default="")
    version_id: Mapped[int] = mapped_column(ForeignKey("dataset_version.id"), index=True)
    task: Mapped[Task] = mapped_column(String(16))
    medium: Mapped[Medium] = mapped_column(String(16))
    text_column: Mapped[str | None] = mapped_column(LongText)
    several: Mapped[bool] = mapped_column(default=False)
    labels: Mapped[list[Label]] = mapped_column(JsonText, default=list)
    last_label_id: Mapped[int] = mapped_column(Integer, default=0)
    item_count: Mapped[int | None] = mapped_column(Integer)
    """None until all its items are listed."""
    listing_uid: Mapped[str | None] = mapped_column(String(20))
    """Of the operation that lists them."""
    left_out: Mapped[list[str]] = mapped_column(JsonText, default=list)
    """Why files or rows became no items, as sentences."""
    creator_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    project: Mapped[Project] = relationship(lazy="joined", innerjoin=True)
    version: Mapped[DatasetVersion] = relationship()
    creator: Mapped[User | None] = relationship()


class Item(Base):
    __tablename__ = "labelling_item"
    __table_args__ = (
        UniqueConstraint("labelling_id", "number"),
        Index("ix_labelling_item_queue", "labelling_id", "state", "number"),
        Index("ix_labelling_item_tally", "labelling_id", "state", "prelabelled", "labeller_id", "reviewer_id"),
        Index("ix_labelling_item_history", "toucher_id", "labelling_id", "touched_at"),
    )

    id: Mapped[Id]
    labelling_id: Mapped[int] = mapped_column(ForeignKey("labelling_project.id", ondelete="CASCADE"))
    number: Mapped[int] = mapped_column(Integer)
    """From 1: the place of its row in the table, or of its file among those of its kind."""
    path: Mapped[str | None] = mapped_column(LongText)
    width: Mapped[int | None] = mapped_column(Integer)
    height: Mapped[int | None] = mapped_column(Integer)
    text: Mapped[str | None] = mapped_column(LongText)
    """Decoded once, so that offsets mean the same for ever."""

    state: Mapped[State] = mapped_column(String(16), default="open")
    annotations: Mapped[list[Annotation]] = mapped_column(JsonText, default=list)
    prelabelled: Mapped[bool] = mapped_column(default=False)
    """Its annotations are a model's answer, which nobody has confirmed."""
    revision: Mapped[int] = mapped_column(Integer, default=0)
    guarded_revision: Mapped[int] = mapped_column(Integer, default=0)
    """That of the last change which was not a model's. Only who has seen it may change the item."""
    labeller_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    reviewer_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"), index=True)
    corrected: Mapped[bool] = mapped_column(default=False)
    comment: Mapped[str] = mapped_column(LongText, default="")
    toucher_id: Mapped[int | None] = mapped_column(ForeignKey("ab_user.id", ondelete="SET NULL"))
    """Who last labelled, skipped or reviewed it."""
    touched_at: Mapped[datetime | None]

    labeller: Mapped[User | None] = relationship(foreign_keys=labeller_id)
    reviewer: Mapped[User | None] = relationship(foreign_keys=reviewer_id)
    toucher: Mapped[User | None] = relationship(foreign_keys=toucher_id)


class LabelUse(Base):
    """How often an item's annotations hold a label. It lets the database count and filter by label."""

    __tablename__ = "labelling_label_use"
    __table_args__ = (Index("ix_labelling_label_use_tally", "labelling_id", "label", "done", "times", "item_id"),)

    item_id: Mapped[int] = mapped_column(ForeignKey("labelling_item.id", ondelete="CASCADE"), primary_key=True)
    label: Mapped[int] = mapped_column(Integer, primary_key=True, autoincrement=False)
    labelling_id: Mapped[int] = mapped_column()
    times: Mapped[int] = mapped_column(Integer)
    done: Mapped[bool]


class Claim(Base):
    """Until it expires, nobody else is handed the item."""

    __tablename__ = "labelling_claim"

    item_id: Mapped[int] = mapped_column(ForeignKey("labelling_item.id", ondelete="CASCADE"), primary_key=True)
    labelling_id: Mapped[int] = mapped_column(index=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("ab_user.id", ondelete="CASCADE"), index=True)
    turn: Mapped[int] = mapped_column(Integer)
    """Keeps a person's items in the order in which they were handed out."""
    expires_at: Mapped[datetime]

    user: Mapped[User] = relationship()

"""What Kubeflow's clients say of a thing beyond what the platform keeps. What the studio made has no such row."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Double, ForeignKey, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from myapp.database import Base, ExactString, JsonText, LongText
from myapp.names import NAME_LENGTH
from myapp.runs.models import DISPLAY_NAME_LENGTH, METRIC_NAME_LENGTH, NODE_ID_LENGTH


def _key(table: str) -> Mapped[int]:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), primary_key=True, autoincrement=False)


class Alias(Base):
    """The client's name for a thing, which may be any text."""

    __abstract__ = True

    name: Mapped[str] = mapped_column(ExactString(DISPLAY_NAME_LENGTH))
    saved_as: Mapped[str] = mapped_column(ExactString(NAME_LENGTH))
    """The platform's name for it. Once it has another, clients get that."""


class KfpExperiment(Alias):
    __tablename__ = "kfp_experiment"

    experiment_id: Mapped[int] = _key("experiment")


class KfpPipeline(Alias):
    __tablename__ = "kfp_pipeline"

    pipeline_id: Mapped[int] = _key("pipeline")
    display_name: Mapped[str | None] = mapped_column(ExactString(DISPLAY_NAME_LENGTH))
    tags: Mapped[dict[str, str] | None] = mapped_column(JsonText)
    default_version_id: Mapped[int | None]
    default_chosen_at: Mapped[datetime | None]
    """A version that is saved later becomes the default."""


class KfpVersion(Base):
    __tablename__ = "kfp_pipeline_version"
    __table_args__ = (UniqueConstraint("pipeline_id", "name"),)

    version_id: Mapped[int] = _key("pipeline_version")
    pipeline_id: Mapped[int]
    name: Mapped[str] = mapped_column(ExactString(DISPLAY_NAME_LENGTH))
    display_name: Mapped[str | None] = mapped_column(ExactString(DISPLAY_NAME_LENGTH))
    description: Mapped[str] = mapped_column(LongText)
    code_source_url: Mapped[str | None] = mapped_column(LongText)
    tags: Mapped[dict[str, str] | None] = mapped_column(JsonText)


class KfpJob(Alias):
    __tablename__ = "kfp_job"

    schedule_id: Mapped[int] = _key("schedule")
    own_pipeline_id: Mapped[int | None]
    """The pipeline that was made for it alone."""


class KfpRun(Base):
    """Of a run that came with its own KFP 2 pipeline."""

    __tablename__ = "kfp_run"

    run_id: Mapped[int] = _key("run")
    pipeline_spec: Mapped[dict[str, Any]] = mapped_column(JsonText)


class KfpMetric(Base):
    """One that a client reported, where a task leaves its own in a file."""

    __tablename__ = "kfp_metric"

    run_id: Mapped[int] = _key("run")
    node_id: Mapped[str] = mapped_column(ExactString(NODE_ID_LENGTH), primary_key=True)
    name: Mapped[str] = mapped_column(ExactString(METRIC_NAME_LENGTH), primary_key=True)
    value: Mapped[float] = mapped_column(Double)
    format: Mapped[Literal["RAW", "PERCENTAGE"]] = mapped_column(String(16))

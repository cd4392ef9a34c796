"""Models and versions as the API shows them."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from cubeyard.serving.signatures import Datatype, Framework
from myapp.rest import View
from myapp.runs.models import Run
from myapp.runs.queries import NOT_DELETED
from myapp.serving.registry.dependants import find_uses
from myapp.serving.registry.finding import aliases_of
from myapp.serving.registry.lineage import Lineage
from myapp.serving.registry.models import ModelAlias, ModelVersion, RegisteredModel


class ModelTensor(View):
    name: str
    datatype: Datatype
    shape: list[int] | None = None
    """With -1 for any size. Null if not even the rank is known."""


class ModelSignature(View):
    inputs: list[ModelTensor]
    outputs: list[ModelTensor]


class ModelAdapter(View):
    base: str | None
    revision: str | None
    rank: int | None


class ModelFileView(View):
    path: str
    size: int
    sha256: str


class ModelUse(View):
    kind: str
    """So far always `service`."""
    name: str
    detail: str


class ModelVersionSummary(View):
    model: str
    number: int
    reference: str
    """NAME@NUMBER"""
    aliases: list[str]
    description: str
    framework: Framework
    metrics: dict[str, float]
    size: int
    checksum: str
    """The SHA-256 of what `sha256sum` prints for its files, in the order of their paths."""
    remarks: list[str]
    """What reading its files found amiss."""
    creator: str | None
    created_at: datetime
    run_id: str | None
    """Of the run that made it, while that exists."""
    run_name: str | None
    used_by: list[ModelUse]


class ModelVersionView(ModelVersionSummary):
    entry: str
    """What the framework opens: one of its files or folders, or "." for all of it."""
    signature: ModelSignature | None
    """Null where only loading the model would tell."""
    adapter: ModelAdapter | None
    files: list[ModelFileView]
    lineage: Lineage


class ModelView(View):
    name: str
    description: str
    version_count: int
    aliases: dict[str, int]
    """The number of the version that each names."""
    latest: ModelVersionSummary | None
    created_at: datetime
    updated_at: datetime


def summaries(session: Session, versions: Sequence[ModelVersion]) -> list[ModelVersionSummary]:
    ids = [version.id for version in versions]
    aliases, uses = aliases_of(session, ids), find_uses(session, ids)
    makers = select(Run.id, Run.uid, Run.name).where(Run.id.in_({each.run_id for each in versions}), NOT_DELETED)
    runs = {row.id: row for row in session.execute(makers)}
    return [
        ModelVersionSummary(
            model=each.model.name,
            number=each.number,
            reference=each.reference,
            aliases=aliases[each.id],
            description=each.description,
            framework=each.framework,
            metrics=each.metrics,
            size=each.size,
            checksum=each.checksum,
            remarks=each.remarks,
            creator=each.creator.username if each.creator else None,
            created_at=each.created_at,
            run_id=runs[each.run_id].uid if each.run_id in runs else None,
            run_name=runs[each.run_id].name if each.run_id in runs else None,
            used_by=[ModelUse.model_validate(use) for use in uses if use.version_id == each.id],
        )
        for each in versions
    ]


def version_view(session: Session, version: ModelVersion) -> ModelVersionView:
    own = {name: getattr(version, name) for name in ("entry", "signature", "adapter", "files")}
    return ModelVersionView(**dict(summaries(session, [version])[0]), **own, lineage=lineage_of(version))


def lineage_of(version: ModelVersion) -> Lineage:
    return Lineage.model_validate(version.lineage or {})


def model_views(session: Session, models: Sequence[RegisteredModel]) -> list[ModelView]:
    ids = [model.id for model in models]
    tallies = select(ModelVersion.model_id, func.count(), func.max(ModelVersion.id)).group_by(ModelVersion.model_id)
    rows = session.execute(tallies.where(ModelVersion.model_id.in_(ids))).all()
    counts = {model_id: count for model_id, count, _ in rows}
    newest = session.scalars(select(ModelVersion).where(ModelVersion.id.in_([row[2] for row in rows]))).all()
    latest = {summary.model: summary for summary in summaries(session, newest)}
    aliases: dict[int, dict[str, int]] = {each: {} for each in ids}
    named = select(ModelAlias.model_id, ModelAlias.name, ModelVersion.number).join_from(ModelAlias, ModelVersion)
    for model_id, name, number in session.execute(named.where(ModelAlias.model_id.in_(ids)).order_by(ModelAlias.name)):
        aliases[model_id][name] = number
    return [
        ModelView(
            name=model.name,
            description=model.description,
            version_count=counts.get(model.id, 0),
            aliases=aliases[model.id],
            latest=latest.get(model.name),
            created_at=model.created_at,
            updated_at=model.updated_at,
        )
        for model in models
    ]

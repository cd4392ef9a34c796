"""Tells datasets which versions are being labelled."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.data.datasets.dependants import DatasetUse
from myapp.labelling.models import LabellingProject


def dataset_uses(session: Session, version_ids: Collection[int]) -> list[DatasetUse]:
    using = select(LabellingProject.version_id, LabellingProject.name).order_by(LabellingProject.name)
    rows = session.execute(using.where(LabellingProject.version_id.in_(version_ids)))
    return [DatasetUse(version_id, "labelling project", name) for version_id, name in rows]

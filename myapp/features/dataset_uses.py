"""A view needs the version that it reads now: the one that it is pinned to, or else the newest."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session, aliased

from myapp.data.datasets.dependants import DatasetUse
from myapp.data.datasets.models import Dataset, DatasetVersion
from myapp.features.models import FeatureView


def dataset_uses(session: Session, version_ids: Collection[int]) -> list[DatasetUse]:
    other = aliased(DatasetVersion)
    is_newest = ~select(other.id).where(other.dataset_id == Dataset.id, other.number > DatasetVersion.number).exists()
    readers = (
        select(DatasetVersion.id, FeatureView.name)
        .join(Dataset, Dataset.id == DatasetVersion.dataset_id)
        .join(FeatureView, (FeatureView.project_id == Dataset.project_id) & (FeatureView.dataset == Dataset.name))
        .where(DatasetVersion.id.in_(version_ids))
        .where(
            (FeatureView.dataset_version == DatasetVersion.number) | FeatureView.dataset_version.is_(None) & is_newest
        )
    )
    return [DatasetUse(version_id, "feature view", name) for version_id, name in session.execute(readers)]

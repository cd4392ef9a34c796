"""A view needs the source that it reads."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from myapp.features.models import FeatureView


def source_uses(session: Session, source_id: int) -> list[str]:
    names = session.scalars(select(FeatureView.name).filter_by(source_id=source_id).order_by(FeatureView.name))
    return [f"feature view {name}" for name in names]

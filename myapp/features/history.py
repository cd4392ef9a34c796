"""The record of a view's materialisations."""

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from myapp.features.models import FeatureView, Materialization

KEPT = 200
"""For each view, besides its last success."""


def newest_first(view: FeatureView) -> Select[Materialization]:
    return select(Materialization).filter_by(view_id=view.id).order_by(Materialization.id.desc())


def last_success(session: Session, view: FeatureView) -> Materialization | None:
    """Of its present definition."""
    return session.scalar(newest_first(view).filter_by(revision=view.revision, failure=None).limit(1))


def record(session: Session, view: FeatureView, ended: Materialization) -> bool:
    """False, and nothing is stored, if the view has been redefined or deleted meanwhile."""
    if session.scalar(select(FeatureView.id).filter_by(online_uid=view.online_uid).with_for_update()) is None:
        return False
    session.add(ended)
    if first_too_old := session.scalar(newest_first(view).offset(KEPT).limit(1)):
        success = last_success(session, view)
        too_old = Materialization.id <= first_too_old.id, Materialization.id != (success.id if success else 0)
        session.execute(delete(Materialization).filter_by(view_id=view.id).where(*too_old))
    return True

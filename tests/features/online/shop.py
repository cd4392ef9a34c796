"""Feature views as bare rows, with no table behind them."""

from sqlalchemy import select

from myapp.features.models import Entity, FeatureView
from myapp.projects.models import Project
from myapp.subjects import subject_modules


def add_view(installation, name, features, keys=None, project="default", **columns):
    """`features` and `keys` map names to types."""
    subject_modules("models")  # for the tables that a view refers to
    keys = keys or {"customer": "integer"}
    with installation.database.write() as session:
        owner = session.scalars(select(Project).filter_by(name=project)).one()
        entity = Entity(project_id=owner.id, name=name, keys=[{"name": key, "type": it} for key, it in keys.items()])
        described = [{"name": feature, "type": kind, "description": ""} for feature, kind in features.items()]
        columns = {"key_columns": list(keys), "time_column": "at", "dataset": "absent", **columns}
        session.add(view := FeatureView(project=owner, name=name, entity=entity, features=described, **columns))
    return view

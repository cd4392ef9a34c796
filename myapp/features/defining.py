"""The operations that read the columns of a view's data: to suggest their types, and to save the view."""

from typing import Any

from sqlalchemy import select

from myapp.data.operations.work import Work
from myapp.features.fetching import find_data, open_duckdb, open_table
from myapp.features.inputs import FeatureDataInput, FeatureViewInput
from myapp.features.keeping import entity_for, save_view
from myapp.features.models import FeatureView
from myapp.features.tables.casting import suited_type
from myapp.features.tables.checking import check_definition

_SOURCE_ROWS_CHECKED = 1000


def suggest_types(work: Work) -> dict[str, Any]:
    with work.installation.database.read() as session:
        data = find_data(session, work.project, FeatureDataInput.model_validate(work.arguments))
    with open_duckdb(work) as db:
        types = open_table(work, db, data, sample=_SOURCE_ROWS_CHECKED).types
        return {"columns": [{"name": name, "type": suited_type(stored)} for name, stored in types.items()]}


def define_view(work: Work) -> dict[str, Any]:
    given, database = FeatureViewInput.model_validate(work.arguments["view"]), work.installation.database
    with database.read() as session:
        view = session.scalar(select(FeatureView).filter_by(project_id=work.project.id, once_key=work.key))
        entity, data = entity_for(session, work.project, given), find_data(session, work.project, given)
    if view is None:
        with open_duckdb(work) as db:
            keys, features = check_definition(open_table(work, db, data, sample=_SOURCE_ROWS_CHECKED), entity, given)
        with database.write() as session:
            view = save_view(session, work.actor, work.project, given, keys, features, is_new=work.arguments["is_new"])
            view.once_key = work.key
    return {"view": view.name, "revision": view.revision}

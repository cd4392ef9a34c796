"""Queries and copies. Their arguments name the source by its id, and hold no credentials."""

import json
from typing import Any

from myapp.data.operations.work import Work, operation_kind
from myapp.data.sources.inputs import SourceCopy, SourceQuery
from myapp.data.sources.models import Source
from myapp.errors import NotFoundError


@operation_kind("sources.query", quick=True, private=True)
def query_source(work: Work) -> dict[str, Any]:
    from myapp.data.sources.querying import run_query

    return run_query(work, _source(work), SourceQuery.model_validate(work.arguments["query"])).model_dump(mode="json")


@operation_kind("sources.copy")
def copy_from_source(work: Work) -> dict[str, Any]:
    from myapp.data.datasets.origins import DatasetOrigin
    from myapp.data.datasets.publishing import Publication, publish, published, result_of
    from myapp.data.sources.copying import Selection, copy_to_parquet

    if earlier := published(work):
        return result_of(earlier)
    source, copy, file = _source(work), SourceCopy.model_validate(work.arguments["copy"]), work.scratch / "rows.parquet"

    def report(rows: int) -> None:
        work.progress("Copying rows", rows, None, "rows")

    report(0)
    selection = Selection(copy.table, copy.sql, copy.parameters, options=copy.options)
    notes = copy_to_parquet(work.installation, source, selection, file, report, work.on_cancel).notes
    if copy.sql and copy.parameters:
        notes = [f"The query's parameters were {json.dumps(copy.parameters, ensure_ascii=False)}.", *notes]
    origin = DatasetOrigin(kind="source", source=source.name, path=copy.table, query=copy.sql)
    return result_of(publish(work, Publication(copy.dataset, origin, copy.description, "table", notes=notes), file))


def _source(work: Work) -> Source:
    with work.installation.database.read() as session:
        if (source := session.get(Source, work.arguments["source_id"])) is None:
            raise NotFoundError("The source has been deleted.")
        return source

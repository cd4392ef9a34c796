"""Brings the rows of a dataset or a source before DuckDB. Only operations import it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import uuid4

import duckdb
from sqlalchemy.orm import Session

from cubeyard.tables.duck import connect
from myapp.data.datasets.fetching import fetch_table
from myapp.data.datasets.finding import require_version
from myapp.data.datasets.models import DatasetVersion
from myapp.data.operations.work import Work
from myapp.data.sources.copying import Selection, copy_to_parquet
from myapp.data.sources.finding import require_source
from myapp.data.sources.limits import COPY_SECONDS, MOST_CONSOLE_SECONDS
from myapp.data.sources.models import Source
from myapp.features.inputs import FeatureDataInput
from myapp.features.models import FeatureView
from myapp.features.tables.reading import Table
from myapp.projects.models import Project

_MEMORY_MB = 1024
"""docs/features.md states it."""
_MOST_THREADS = 4


@dataclass(frozen=True)
class SourceRows:
    source: Source
    table: str | None
    query: str | None


Data = DatasetVersion | SourceRows


def find_data(session: Session, project: Project, given: FeatureDataInput) -> Data:
    if given.source is None:
        return require_version(session, project, given.dataset or "")
    return SourceRows(require_source(session, project.id, given.source), given.table, given.query)


def data_of(session: Session, view: FeatureView) -> Data:
    if view.source is None:
        return require_version(session, view.project, view.dataset_reference or "")
    return SourceRows(view.source, view.source_table, view.source_query)


@contextmanager
def open_duckdb(work: Work) -> Iterator[duckdb.DuckDBPyConnection]:
    threads = min(_MOST_THREADS, os.cpu_count() or 1)
    try:
        with connect(work.scratch, memory_mb=_MEMORY_MB, threads=threads) as db, work.on_cancel(db.interrupt):
            yield db
    except duckdb.OutOfMemoryException as error:
        raise MemoryError from error


def open_table(work: Work, db: duckdb.DuckDBPyConnection, data: Data, *, sample: int | None = None) -> Table:
    """With `sample`, a source gives only so many rows, and in no more time than a quick operation may take."""
    target = work.scratch / f"{uuid4().hex}.parquet"
    if isinstance(data, DatasetVersion):
        work.progress("Reading rows")
        return Table(db, fetch_table(work.installation, data, target), data.reference)
    copy_to_parquet(
        work.installation,
        data.source,
        Selection(table=data.table, query=data.query, limit=sample),
        target,
        lambda rows: work.progress("Reading rows", rows, None, "rows"),
        on_cancel=work.on_cancel,
        seconds=COPY_SECONDS if sample is None else MOST_CONSOLE_SECONDS,
    )
    return Table(db, target, f"{data.table or 'the query'} of the source {data.source.name}")

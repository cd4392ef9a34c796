"""Makes an item of each file or row of the dataset version. A repeated attempt goes on where the last one stopped."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from sqlalchemy import func, insert, select

from myapp.data.datasets.fetching import fetch_table, read_text
from myapp.data.datasets.finding import files_of
from myapp.data.datasets.models import DatasetFile, DatasetVersion
from myapp.data.operations.work import Work
from myapp.labelling.finding import by_id, locked
from myapp.labelling.models import Item, LabellingProject
from myapp.labelling.problems import Problems

MAX_TEXT = 100_000
"""In code points."""
_BATCH = 1000
_NAMED = 20
_Row = dict[str, Any]


def list_items(work: Work, labelling_id: int) -> dict[str, Any]:
    database, problems, count = work.installation.database, Problems(), 0
    with database.read() as session:
        labelling = by_id(session, labelling_id)
        version = labelling.version
    if labelling.item_count is not None:
        return {"items": labelling.item_count}
    column, total = labelling.text_column, version.row_count or version.file_kinds[labelling.medium]
    rows = _files(work, labelling, version) if column is None else _texts(work, version, column)
    fit = (row | {"labelling_id": labelling_id} for row in rows if _is_fit(labelling, row, problems))
    while batch := list(islice(fit, _BATCH)):
        count += len(batch)
        with database.write() as session:
            locked(session, labelling_id)
            last = session.scalar(select(func.max(Item.number)).filter_by(labelling_id=labelling_id)) or 0
            if new := [row for row in batch if row["number"] > last]:
                session.connection().execute(insert(Item), new)
        work.progress("Listing items", batch[-1]["number"], total, "items")
    with database.write() as session:
        labelling = locked(session, labelling_id)
        labelling.item_count, labelling.left_out = count, problems.sentences(_NAMED)
    return {"items": count}


def _files(work: Work, labelling: LabellingProject, version: DatasetVersion) -> Iterator[_Row]:
    number, position = 0, -1
    of_medium = files_of(version).filter_by(kind=labelling.medium).limit(_BATCH)
    while True:
        with work.installation.database.read() as session:
            files = session.scalars(of_medium.where(DatasetFile.position > position)).all()
        if not files:
            return
        for file in files:
            number, position = number + 1, file.position
            text = read_text(work.installation, file, 4 * (MAX_TEXT + 3)) if labelling.medium == "text" else None
            yield {"number": number, "path": file.path, "width": file.width, "height": file.height, "text": text}


def _texts(work: Work, version: DatasetVersion, column: str) -> Iterator[_Row]:
    from cubeyard.tables.duck import connect, identifier, parquet_scan

    table, number = fetch_table(work.installation, version, work.scratch / "table.parquet"), 0
    with connect(work.scratch) as duck:
        duck.execute(f"SELECT {identifier(column)} FROM {parquet_scan(table)}")
        while rows := duck.fetchmany(_BATCH):
            for (text,) in rows:
                number += 1
                yield {"number": number, "path": None, "text": text}


def _is_fit(labelling: LabellingProject, row: _Row, problems: Problems) -> bool:
    text = row["text"] or ""
    if labelling.task == "boxes" and not (row["width"] and row["height"]):
        fault = "The image's size is not known."
    elif labelling.medium == "text" and not text.strip():
        fault = "It has no text."
    elif len(text) > MAX_TEXT:
        fault = f"Its text is longer than {MAX_TEXT:,} characters."
    else:
        return True
    problems.add(row["path"] or f"Row {row['number']}", fault)
    return False

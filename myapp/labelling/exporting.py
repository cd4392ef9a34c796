"""Publishes labels as a dataset version, which shares its items' files with the version that was labelled."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import select

from cubeyard.tables.options import ReadOptions
from myapp.data.datasets.finding import files_of
from myapp.data.datasets.origins import DatasetOrigin
from myapp.data.datasets.publishing import Publication, publish, result_of
from myapp.data.operations.failures import OperationError
from myapp.data.operations.work import Work
from myapp.labelling.finding import by_id
from myapp.labelling.formats import spreadsheet
from myapp.labelling.formats.choosing import FORMAT_MODULES
from myapp.labelling.formats.shapes import Export, Labelled
from myapp.labelling.inputs import LabelExportInput
from myapp.labelling.models import DONE, Item

_INCLUDED = {
    "accepted": Item.state == "accepted",
    "done": Item.state.in_(DONE),
    "all": Item.state.in_(DONE) | Item.prelabelled,
}
_COLUMNS = (Item.number, Item.path, Item.width, Item.height, Item.text, Item.annotations)


def export_labels(work: Work, labelling_id: int, given: LabelExportInput) -> dict[str, Any]:
    database, module, folder = work.installation.database, FORMAT_MODULES[given.format], work.scratch / "export"
    folder.mkdir()
    tally = _Tally(work)
    with database.read() as session:
        labelling = by_id(session, labelling_id)
        version, is_table = labelling.version, labelling.text_column is not None
        # One statement sees one moment on every database, however people go on meanwhile.
        chosen = (
            select(*_COLUMNS, Item.prelabelled).filter_by(labelling_id=labelling_id).where(_INCLUDED[given.include])
        )
        rows = session.execute(chosen.order_by(Item.number).execution_options(yield_per=500))
        with database.read() as later:
            labels = {each["id"]: each for each in (*labelling.labels, *by_id(later, labelling_id).labels)}
        # Where a model found nothing, no mark would be left to tell that from a person's finding nothing.
        items = tally.counted(Labelled(*row[:-1]) for row in rows if row.annotations or not row.prelabelled)
        kinds = (labelling.task, labelling.medium, labelling.several, is_table)
        module.write(export := Export(labelling.name, *kinds, labels, items, folder))
    if not tally.counts["items"]:
        wanted = {"accepted": "accepted", "done": "labelled", "all": "labelled or pre-labelled"}[given.include]
        raise OperationError(f"No item of {labelling.name} is {wanted} yet.", "Label some, or include more.")
    with database.read() as session:
        files = session.scalars(files_of(version)) if tally.paths else ()
        shared = {export.moved.get(each.path, each.path): each for each in files if each.path in tally.paths}
    origin = DatasetOrigin(
        kind="labelling", labelling_project=labelling.name, format=given.format, datasets=[version.reference]
    )
    gives_table = is_table and given.format == "csv"
    wanted_version = Publication(
        given.dataset or "",
        origin,
        description=tally.in_words(),
        kind="table" if gives_table else "media",
        options=spreadsheet.options_of(export) if gives_table else ReadOptions(),
        unpack=False,
    )
    return {**result_of(publish(work, wanted_version, folder, shared)), "file": module.FILE, **tally.counts}


class _Tally:
    def __init__(self, work: Work) -> None:
        self._work = work
        self.counts = Counter(items=0, annotations=0, prelabelled=0)
        self.paths: set[str] = set()

    def counted(self, items: Iterable[Labelled]) -> Iterator[Labelled]:
        for item in items:
            is_models = any(each["source"] == "model" for each in item.annotations)
            self.counts.update(items=1, annotations=len(item.annotations), prelabelled=is_models)
            self.paths.update([item.path] if item.path else ())
            self._work.progress("Writing labels", self.counts["items"], None, "items")
            yield item

    def in_words(self) -> str:
        items, by_model = self.counts["items"], self.counts["prelabelled"]
        unconfirmed = f", {by_model:,} of them by a model and not confirmed" if by_model else ""
        return f"{items:,} labelled item{'s' * (items > 1)}{unconfirmed}."

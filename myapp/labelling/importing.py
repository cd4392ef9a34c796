"""Takes labels from other tools' files. All is read before anything is stored, and repeating it changes nothing."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import select

from myapp.data.datasets.blobs import batches
from myapp.data.datasets.fetching import fetch_files
from myapp.data.datasets.finding import files_of, require_version
from myapp.data.datasets.gathering import gather
from myapp.data.datasets.uploading import assemble, finish_upload
from myapp.data.operations.failures import OperationError, explaining_tables
from myapp.data.operations.work import Work
from myapp.errors import InvalidInputError, RefusedError
from myapp.labelling.annotations import Annotation
from myapp.labelling.checking import fitted, placed
from myapp.labelling.finding import by_id, locked
from myapp.labelling.findings import annotation_of, overshoot
from myapp.labelling.formats.choosing import FORMAT_MODULES
from myapp.labelling.formats.shapes import Entry, Import
from myapp.labelling.inputs import LabelImportInput, LabelInput
from myapp.labelling.labels import add_labels, ids_by_name
from myapp.labelling.matching import Matcher
from myapp.labelling.models import Item, LabellingProject
from myapp.labelling.problems import Problems
from myapp.labelling.storing import change_item, count_labels, suggest, takes_suggestions

_UNNOTED_PIXELS = 1  # rounding, in most tools


def import_labels(work: Work, labelling_id: int, given: LabelImportInput) -> dict[str, Any]:
    database = work.installation.database
    with database.read() as session:
        task = by_id(session, labelling_id).task
        items = select(Item.number, Item.path, Item.text).filter_by(labelling_id=labelling_id)
        matcher = Matcher(session.execute(items.execution_options(yield_per=1000)), by_stem=given.format == "yolo")
    source = Import(task, _files(work, given), given.options)
    work.progress("Reading labels")
    with explaining_tables():
        entries = _matched(FORMAT_MODULES[given.format].read(source), matcher, source.problems)
    if not entries:
        first = " ".join(source.problems.sentences(3)) or "The files name no item."
        advice = "Check the format, and that the labels are for this dataset."
        raise OperationError(f"No labels could be taken. {first}", advice, details=source.problems.as_result())
    added = _add_missing_labels(work, labelling_id, source, entries.values()) if given.add_labels else []
    counts = Counter(items=0, annotations=0, kept=0)
    for numbers in batches(sorted(entries)):
        with database.write() as session:
            labelling = locked(session, labelling_id)
            taker = _Taker(labelling, source.problems, counts, overwrite=given.overwrite)
            rows = session.scalars(select(Item).filter_by(labelling_id=labelling_id).where(Item.number.in_(numbers)))
            count_labels(session, [item for item in rows.all() if taker.take(item, entries[item.number])])
        work.progress("Storing labels", counts["items"] + counts["kept"], len(entries), "items")
    if given.upload:
        finish_upload(work, given.upload)
    return {**counts, "labels_added": added, **source.problems.as_result()}


def _files(work: Work, given: LabelImportInput) -> dict[str, Path]:
    suffixes, below = FORMAT_MODULES[given.format].SUFFIXES, (given.path or "").strip("/")

    def is_wanted(path: str) -> bool:
        return path == below or (path.lower().endswith(suffixes) and (not below or path.startswith(f"{below}/")))

    if given.upload:
        uploaded = gather(assemble(work, given.upload), work.scratch)
        files = {path: place for path, place in uploaded.items() if is_wanted(path) or len(uploaded) == 1}
    else:
        with work.installation.database.read() as session:
            version = require_version(session, work.project, given.dataset or "")
            wanted = [each for each in session.scalars(files_of(version)) if is_wanted(each.path)]
        folder = fetch_files(work.installation, version, work.scratch / "labels", wanted)
        files = {each.path: folder / each.path for each in wanted}
    if not files:
        where = f"{given.dataset or 'The upload'}{f', at {below},' if below else ''}"
        raise OperationError(f"{where} has no file that ends in {suffixes[0]}.", "Check the format and the path.")
    return dict(sorted(files.items()))


def _matched(entries: Iterable[Entry], matcher: Matcher, problems: Problems) -> dict[int, Entry]:
    matched: dict[int, Entry] = {}
    doubtful: set[int] = set()
    for entry in entries:
        try:
            numbers = matcher.numbers_of(entry)
        except InvalidInputError as error:
            problems.add(entry.place, str(error))
            continue
        for number in numbers:
            earlier = matched.setdefault(number, entry)
            if entry.is_spoilt:
                doubtful.add(number)
            elif earlier is not entry and _statements(earlier) != _statements(entry):
                problems.add(entry.place, f"It and {earlier.place} differ on item {number}, which is left as it was.")
                doubtful.add(number)
    return {number: entry for number, entry in matched.items() if number not in doubtful}


def _statements(entry: Entry) -> list[object]:
    return [(each.label, each.box, each.span) for each in entry.findings]


def _add_missing_labels(work: Work, labelling_id: int, source: Import, entries: Iterable[Entry]) -> list[str]:
    names = dict.fromkeys([*source.labels, *(each.label for entry in entries for each in entry.findings)])
    with work.installation.database.write() as session:
        labelling = locked(session, labelling_id)
        known, added = ids_by_name(labelling), []
        for name in (each for each in names if each not in known):
            try:
                add_labels(labelling, [LabelInput.model_construct(name=name)])
                added.append(name)
            except RefusedError as error:
                source.problems.add("Labels", str(error))
    return added


class _Taker:
    def __init__(
        self, labelling: LabellingProject, problems: Problems, counts: Counter[str], *, overwrite: bool
    ) -> None:
        self._labelling, self._problems, self._counts, self._overwrite = labelling, problems, counts, overwrite
        self._label_ids: Mapping[str, int] = ids_by_name(labelling)

    def take(self, item: Item, entry: Entry) -> bool:
        """Whether the item now has what the entry says."""
        place, annotations = entry.place, []
        try:
            if entry.size and item.width and entry.size != (item.width, item.height):
                stated = " by ".join(f"{each:g}" for each in entry.size)
                raise InvalidInputError(f"{item.path} has {item.width} by {item.height} pixels, and not {stated}.")
            for finding in entry.findings:
                place = finding.place
                annotations.append(annotation := annotation_of(finding, item, self._label_ids))
                placed(annotation, item)  # here, where its own place is known
                if "box" in annotation and (beyond := overshoot(annotation["box"], item)) > _UNNOTED_PIXELS:
                    self._problems.add(place, f"The box leaves its image by {beyond:.0f} pixels, and is cut to it.")
            place = entry.place
            annotations = fitted(self._labelling, item, annotations)
        except InvalidInputError as error:
            self._problems.add(place, f"{error} Its item is left as it was.")
            return False
        if not self._store(item, annotations):
            self._counts["kept"] += 1
            return False
        self._counts.update(items=1, annotations=len(annotations))
        return True

    def _store(self, item: Item, annotations: list[Annotation]) -> bool:
        """False where a person's work stays. A model's labels never replace that."""
        is_open = item.state in ("open", "skipped")
        is_suggestion = any(each["source"] == "model" for each in annotations)
        if annotations == item.annotations and is_suggestion == is_open:
            return True
        if is_suggestion and takes_suggestions(item):
            suggest(item, annotations)
            return True
        if is_suggestion or not (takes_suggestions(item) or self._overwrite):
            return False
        change_item(item, "labelled", annotations)
        item.labeller_id = item.reviewer_id = item.toucher_id = None
        item.corrected, item.comment = False, ""
        return True

"""Brings a view's online values up to date.

No time can tell which rows are new: one may arrive late, be corrected in place or be deleted. So each materialisation
finds every key's present row, and writes those that differ from what earlier ones listed in their snapshots. It stores
its own snapshot before it writes, so the next one also knows what a killed one may have written.
"""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from myapp.data.datasets.models import DatasetVersion
from myapp.data.operations.work import Work
from myapp.database import utc_now
from myapp.errors import ConflictError, RefusedError
from myapp.features import history
from myapp.features.fetching import data_of, open_duckdb, open_table
from myapp.features.finding import require_view
from myapp.features.models import FeatureView, Materialization
from myapp.features.online.opening import open_store
from myapp.features.online.rows import Row, from_microseconds, to_microseconds
from myapp.features.online.stores import shelf_of
from myapp.features.tables.changes import Census, Present
from myapp.features.tables.reading import history_of
from myapp.features.wording import rows_text
from myapp.storage import MissingObjectError
from myapp.storage.keys import feature_snapshots_prefix

_MOST_PASSES = 10
_ROWS_BETWEEN_REPORTS = 1000


def materialize(work: Work) -> dict[str, Any]:
    """A pass that another materialisation or a new definition overtakes is made again, on the data as it is then."""
    database = work.installation.database
    for _ in range(_MOST_PASSES):
        with database.read() as session:
            view = require_view(session, work.project, work.arguments["view"])
        ended = Materialization(view_id=view.id, revision=view.revision, started_at=utc_now())
        try:
            superseded = _make_pass(work, view, ended)
        except Exception as error:
            ended.failure = str(error) if isinstance(error, RefusedError) else "The timeline of its run says why."
            _record(work, view, ended)  # which a cancelled one cannot
            raise
        if ended.mark is not None and _record(work, view, ended):
            for key in superseded:
                work.installation.patient_storage.delete(key)
            return {"view": view.name} | {name: getattr(ended, name) for name in ("keys", "keys_written", "notes")}
    raise ConflictError(f"Other materialisations of {view.name} kept overtaking this one. Run it when they have ended.")


def _make_pass(work: Work, view: FeatureView, ended: Materialization) -> list[str]:
    """Fills `ended` in, and gives the keys of the snapshots that it takes the place of."""
    store, shelf, storage = open_store(work.installation), shelf_of(view), work.installation.patient_storage
    begun, folder = store.begin(shelf), feature_snapshots_prefix(view.project_id, view.online_uid)
    ended.started_at = utc_now()  # after `begin`, so that it is later than that of whichever gave the mark
    with work.installation.database.read() as session:
        data, last = data_of(session, view), history.last_success(session, view)
    ended.dataset_version = data.number if isinstance(data, DatasetVersion) else None
    with open_duckdb(work) as db:
        rows = history_of(view, open_table(work, db, data))
        work.progress("Finding the newest values")
        present = Present(db, rows, to_microseconds(ended.started_at))
        (copies := work.scratch / view.online_uid).mkdir(exist_ok=True)
        superseded = _fetch_snapshots(work, folder, copies)
        earlier = list(copies.iterdir())  # with those of its own overtaken passes, which the other may have deleted
        present.save_snapshot(own := copies / f"{uuid4().hex}.parquet")
        ended.snapshot = f"{folder}/{own.name}"
        storage.put_file(ended.snapshot, own)
        ended.full = work.arguments["full"] or not (last and last.mark == begun and last.snapshot in superseded)
        _describe(ended, present.census)
        store.withdraw(shelf, present.withdrawn(earlier))
        store.write(shelf, _counted(work, ended, present.changed([] if ended.full else earlier)))
    work.check()
    ended.mark = store.seal(shelf, begun)
    return superseded


def _fetch_snapshots(work: Work, folder: str, copies: Path) -> list[str]:
    storage, fetched = work.installation.patient_storage, []
    for stored in storage.list(folder):
        with suppress(MissingObjectError), storage.open(stored.key) as content:
            with (copies / Path(stored.key).name).open("wb") as file:
                shutil.copyfileobj(content, file)
            fetched.append(stored.key)
    return fetched


def _describe(ended: Materialization, census: Census) -> None:
    ended.rows_read, ended.rows_unusable, ended.keys = census.rows, census.unusable, census.keys
    ended.newest_event_at = None if census.newest_event is None else from_microseconds(census.newest_event)
    left_out = {"having no key or no time": census.unusable, "lying in the future": census.to_come}
    ended.notes = [f"Left out for {why}: {rows_text(count)}." for why, count in left_out.items() if count]


def _counted(work: Work, ended: Materialization, rows: Iterable[Row]) -> Iterator[Row]:
    ended.keys_written = 0
    for row in rows:
        if ended.keys_written % _ROWS_BETWEEN_REPORTS == 0:
            work.progress("Writing values", ended.keys_written, ended.keys if ended.full else None, "rows")
        ended.keys_written += 1
        yield row


def _record(work: Work, view: FeatureView, ended: Materialization) -> bool:
    ended.finished_at, ended.run_id = utc_now(), work.step[0] if work.step else None
    with work.installation.database.write() as session:
        return history.record(session, view, ended)

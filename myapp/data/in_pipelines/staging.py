"""Puts a version among a run's artifacts, where its tasks can read it and its cleanup removes it.

In a folder's storage these are links. A task gets a copy and the storage only ever replaces, so the version is safe.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from myapp.data.datasets.blobs import batches
from myapp.data.datasets.fetching import fetch_blob, fetch_table
from myapp.data.datasets.finding import files_of, require_version
from myapp.data.datasets.models import DatasetFile
from myapp.data.operations.work import Work
from myapp.storage.keys import artifact_key

_THREADS = 4


def stage(work: Work, reference: str, form: str, key: str) -> None:
    installation, place = work.installation, artifact_key(work.project.id, key)
    with installation.database.read() as session:
        version = require_version(session, work.project, reference)
        files = session.scalars(files_of(version)).all() if form == "files" else []
    if form == "files":
        _stage_files(work, list(files), key)
        return
    work.progress("Writing the table")
    table = fetch_table(installation, version, work.scratch / "table.parquet")
    installation.patient_storage.put_file(place, _as_csv(work, table) if form == "csv" else table, final=True)


def _as_csv(work: Work, table: Path) -> Path:
    from cubeyard.tables.duck import connect, identifier, literal, parquet_scan

    target = work.scratch / "table.csv"
    with connect(work.scratch) as duck, work.on_cancel(duck.interrupt):
        names = duck.sql(f"FROM {parquet_scan(table)}").columns
        # A lone missing value would be an empty line, which readers pass over.
        lone = f"coalesce({identifier(names[0])}::VARCHAR, '') AS {identifier(names[0])}"
        rows = f"SELECT {lone if len(names) == 1 else '*'} FROM {parquet_scan(table)}"
        duck.execute(f"COPY ({rows}) TO {literal(str(target))} (FORMAT csv, HEADER)")
    return target


def _stage_files(work: Work, files: list[DatasetFile], key: str) -> None:
    def put(file: DatasetFile) -> None:
        work.check()
        local = fetch_blob(work.installation, file.blob, work.scratch / str(file.position))
        work.installation.patient_storage.put_file(
            artifact_key(work.project.id, f"{key}/{file.path}"), local, final=True
        )
        local.unlink()

    with ThreadPoolExecutor(_THREADS) as pool:
        for batch in batches(files):
            for file, _ in zip(batch, pool.map(put, batch), strict=True):
                work.progress("Copying files", file.position + 1, len(files), "files")

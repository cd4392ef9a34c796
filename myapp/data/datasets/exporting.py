"""A table as CSV that any program reads, and in which a spreadsheet finds no formula."""

from pathlib import Path

from cubeyard.tables.duck import connect, identifier, literal, parquet_scan
from cubeyard.tables.results import TableColumn
from myapp.data.datasets.blobs import content_of, holding
from myapp.data.datasets.fetching import fetch_table
from myapp.data.datasets.finding import require_version
from myapp.data.operations.work import Work
from myapp.rest.spreadsheets import FORMULA_PATTERN, NUMBER_PATTERN, cell_text


def add_csv(work: Work, reference: str) -> int:
    """It is kept for as long as the version is. Gives its size."""
    with work.installation.database.read() as session:
        version = require_version(session, work.project, reference)
        if version.csv_blob:
            return version.csv_blob.size
    work.progress("Writing rows")
    table, target = fetch_table(work.installation, version, work.scratch / "table.parquet"), work.scratch / "table.csv"
    columns = [TableColumn.model_validate(each) for each in version.columns or ()]
    # As in every CSV of the platform, a byte order mark tells Excel the encoding.
    header = "\ufeff" + ",".join(identifier(cell_text(each.name)) for each in columns) + "\n"
    if version.row_count:
        _write(work, table, columns, header, target)
    else:
        target.write_bytes(header.encode())
    with holding(work) as holder:
        holder.store([content := content_of(target)])
        with work.installation.database.write() as session:
            require_version(session, work.project, reference, hold=True).csv_blob_id = holder.ids[content.sha256]
            holder.hand_over(session)
    return content.size


def _write(work: Work, table: Path, columns: list[TableColumn], header: str, target: Path) -> None:
    """Each text is quoted, so that one holding `;=...` is not split where the semicolon is the separator."""
    texts = ", ".join(identifier(each.name) for each in columns if each.type in ("text", "json", "binary"))
    cells = ", ".join(f"{_cell(each)} AS {identifier(each.name)}" for each in columns)
    options = f"FORMAT csv, HEADER false, PREFIX {literal(header)}, SUFFIX {literal(chr(10))}"
    options += f", FORCE_QUOTE ({texts})" if texts else ""
    with connect(work.scratch) as database, work.on_cancel(database.interrupt):
        database.execute(f"COPY (SELECT {cells} FROM {parquet_scan(table)}) TO {literal(str(target))} ({options})")


def _cell(column: TableColumn) -> str:
    name = identifier(column.name)
    if column.type == "timestamp":
        return f"regexp_replace(replace({name}::VARCHAR, ' ', 'T'), '\\+00$', 'Z')"
    if column.type not in ("text", "json", "binary"):
        return name
    text = {"json": f"to_json({name})::VARCHAR", "binary": f"base64({name})"}.get(column.type, f"{name}::VARCHAR")
    is_formula = f"regexp_matches({text}, {literal(FORMULA_PATTERN)})"
    is_number = f"regexp_full_match({text}, {literal(NUMBER_PATTERN)})"
    return f"CASE WHEN {is_formula} AND NOT {is_number} THEN '''' || {text} ELSE {text} END"

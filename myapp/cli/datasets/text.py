"""A dataset's version, for people."""

from collections.abc import Sequence

from cubeyard.tables.results import ColumnStatistics
from cubeyard.wording import size_text
from myapp.cli.datasets.choices import note_lines
from myapp.cli.datasets.previewing import cell_text
from myapp.cli.runs.text import local_time, table
from myapp.data.datasets.views import DatasetVersionSummary, DatasetVersionView

_BARS = "▁▂▃▄▅▆▇█"
_SHOWN_VALUES = 3


def extent(version: DatasetVersionSummary) -> str:
    count, noun = (version.file_count, "file") if version.row_count is None else (version.row_count, "row")
    return f"{count:,} {noun}{'s' * (count != 1)}"


def version_lines(version: DatasetVersionView) -> list[str]:
    facts = {
        "Version": [version.reference],
        "Description": version.description.splitlines(),
        "Holds": [f"{'a table of ' * (version.kind == 'table')}{extent(version)}, {size_text(version.size)}"],
        "Added": [local_time(version.created_at) + (f" by {version.creator}" if version.creator else "")],
        "From": [", ".join([version.origin.kind.replace("_", " "), *version.origin.datasets])],
        "Used by": [f"{use.kind} {use.name}" for use in version.used_by],
        "Checksum": [version.checksum],
        "Notes": note_lines(version.notes, name_files=version.file_count > 1),
    }
    lines = table([("" if at else name, line) for name, each in facts.items() for at, line in enumerate(each)])
    heads = ("COLUMN", "TYPE", "MISSING", "DISTINCT", "MINIMUM", "MAXIMUM", "MEAN", "VALUES")
    return [*lines, "", *table([heads, *map(_column_row, version.statistics)])] if version.statistics else lines


def _column_row(column: ColumnStatistics) -> Sequence[str]:
    distinct = "" if column.distinct is None else f"{'' if column.distinct_is_exact else '~'}{column.distinct:,}"
    highest = max((each.count for each in column.histogram), default=1)
    bars = "".join(_BARS[each.count * 7 // highest] if each.count else " " for each in column.histogram)
    common = ", ".join(f"{cell_text(each.value)} ({each.count:,})" for each in column.common[:_SHOWN_VALUES])
    amounts = cell_text(column.minimum), cell_text(column.maximum), "" if column.mean is None else f"{column.mean:.6g}"
    return cell_text(column.name), column.type, f"{column.missing:,}", distinct, *amounts, bars or common

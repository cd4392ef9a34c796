"""One sheet of an Excel or OpenDocument workbook."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time, timedelta
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from cubeyard.tables.cells import Row, StoredNumber, batches_of
from cubeyard.tables.grids import Grid
from cubeyard.tables.options import ReadOptions
from cubeyard.tables.problems import Choice, TableError
from cubeyard.wording import first_line, listed, quoted, size_text

LARGEST_WORKBOOK = 512 * 1024 * 1024
"""Unpacked. A sheet is held in memory as a whole."""
_EXACT_BELOW = 2**53


class SheetGrid(Grid):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._sheet, others = _open_sheet(path, options.sheet)
        self._share_read, self._has_rounded = 0.0, False
        super().__init__(
            lambda on_fault: batches_of(self._sheet_rows()), options.header_line, footer_rows=options.footer_rows
        )
        self.found["sheet"] = self._sheet.name
        if others and options.sheet is None:
            self.notes.insert(0, (None, f"The sheet {quoted(self._sheet.name)} is read, and not {listed(others)}."))

    def share_read(self) -> float:
        return self._share_read

    def _sheet_rows(self) -> Iterator[Row]:
        if self._sheet.end is None:
            return
        rows: Iterable[Sequence[object]] = self._sheet.iter_rows(preserve_errors=True)
        for line, values in enumerate(rows, 1):
            self._share_read = line / (self._sheet.end[0] + 1)
            if not self._has_rounded and any(map(_may_be_rounded, values)):
                self._has_rounded = True
                message = f"Line {line} holds a number of 16 digits or more, which a workbook does not keep exactly."
                self.notes.append((line, f"{message} If it is an identifier, store it as text, or export CSV."))
            if any(map(str.strip, cells := list(map(_cell, values)))):
                yield Row(line, cells)


def _open_sheet(path: Path, wanted: str | None) -> tuple[CalamineSheet, list[str]]:
    """The first visible one that holds a table, unless one is wanted, and the names of the others."""
    try:
        if (size := _unpacked_size(path)) > LARGEST_WORKBOOK:
            message = f"The workbook unpacks to {size_text(size)}, and the limit is {size_text(LARGEST_WORKBOOK)}."
            raise TableError(message, "Save the sheet as CSV.")
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            if wanted is not None and wanted not in book.sheet_names:
                choices = [Choice(f"Read the sheet {name}", {"sheet": name}) for name in book.sheet_names[:20]]
                raise TableError(f"The workbook has no sheet {quoted(wanted)}.", choices=choices)
            visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
            sheets = (
                book.get_sheet_by_name(name, load_merged_cells=False)
                for name in (visible if wanted is None else [wanted])
            )
            chosen = None
            for sheet in sheets:
                if sheet.height > 1 and sheet.width > 1:
                    chosen = sheet
                    break
                chosen = chosen or (sheet if sheet.end else None)  # perhaps only a cover or a read-me
            if chosen:
                return chosen, [name for name in visible if name != chosen.name]
    except PasswordError:
        raise TableError("The workbook has a password.", "Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        message = f"The data cannot be read as a workbook: {first_line(error)}."
        raise TableError(message, "Save it again as .xlsx or CSV.") from None
    raise TableError("The table is empty.", "Check that it was saved whole, and on a visible sheet.")


def _unpacked_size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def _may_be_rounded(value: object) -> bool:
    return isinstance(value, float) and abs(value) >= _EXACT_BELOW


def _cell(value: object) -> str:
    if isinstance(value, float):  # as which a workbook stores whole numbers too
        return str(int(value)) if value.is_integer() and abs(value) <= _EXACT_BELOW else StoredNumber(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value.value if isinstance(value, CellError) else str(value)

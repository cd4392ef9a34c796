import zipfile
from datetime import date
from xml.sax.saxutils import escape

import pytest

from cubeyard.tables import reading
from cubeyard.tables.options import ReadOptions, TableFile
from cubeyard.tables.problems import TableError


class Tables:
    """A content is text, bytes, or a dict of either by file name."""

    def __init__(self, folder):
        self.folder, self.target = folder, folder / "table.parquet"

    def files(self, content):
        files = []
        for at, (name, each) in enumerate((content if isinstance(content, dict) else {"data": content}).items()):
            (path := self.folder / f"blob{at}").write_bytes(each.encode() if isinstance(each, str) else each)
            files.append(TableFile(path, name))
        return files

    def preview(self, content, **options):
        return reading.preview(self.files(content), ReadOptions(**options))

    def convert(self, content, **options):
        return reading.convert(self.files(content), self.target, ReadOptions(**options))

    def column(self, cells, delimiter="\t", **options):
        """The type and the values of one column of these cells."""
        found = self.preview("".join(f"k{delimiter}{cell}\n" for cell in ["x", *cells]), header_line=1, **options)
        return found.columns[1].type, [row[1] for row in found.rows]

    def refusal(self, content, **options):
        with pytest.raises(TableError) as refused:
            self.preview(content, **options)
        return refused.value

    def workbook(self, **sheets):
        """The bytes of a least .xlsx file. A cell that is None is left out."""
        main, office = (
            "http://schemas.openxmlformats.org/spreadsheetml/2006/main",
            "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
        )
        numbered = list(enumerate(sheets, 1))
        listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in numbered)
        links = "".join(
            f'<Relationship Id="r{n}" Type="{office}/worksheet" Target="worksheets/sheet{n}.xml"/>' for n, _ in numbered
        )
        with zipfile.ZipFile(path := self.folder / "book", "w") as book:
            top = f'<Relationship Id="r" Type="{office}/officeDocument" Target="xl/workbook.xml"/>'
            book.writestr("_rels/.rels", f"<Relationships>{top}</Relationships>")
            book.writestr(
                "xl/workbook.xml", f'<workbook xmlns="{main}" xmlns:r="{office}"><sheets>{listed}</sheets></workbook>'
            )
            book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
            book.writestr(
                "xl/styles.xml", '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>'
            )
            for n, name in numbered:
                rows = "".join(_row(line, row) for line, row in enumerate(sheets[name], 1))
                book.writestr(
                    f"xl/worksheets/sheet{n}.xml",
                    f'<worksheet xmlns="{main}"><sheetData>{rows}</sheetData></worksheet>',
                )
        return path.read_bytes()


def _row(line, values):
    cells = (f'<c r="{chr(65 + at)}{line}" {_cell(value)}</c>' for at, value in enumerate(values) if value is not None)
    return f'<row r="{line}">{"".join(cells)}</row>'


def _cell(value):
    if isinstance(value, str):
        return f't="inlineStr"><is><t>{escape(value)}</t></is>'
    if isinstance(value, date):
        return f's="1"><v>{(value - date(1899, 12, 30)).days}</v>'
    return f't="b"><v>{value:d}</v>' if isinstance(value, bool) else f"><v>{value}</v>"


@pytest.fixture
def tables(tmp_path):
    return Tables(tmp_path)


def names(found):
    return [column.name for column in found.columns]


def types(found):
    return [column.type for column in found.columns]


def noted(found):
    return "\n".join(note.message for note in found.notes)

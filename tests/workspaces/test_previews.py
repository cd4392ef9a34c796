import base64
import gzip
import io
import random
import tarfile
import zipfile

import pytest

from myapp.workspaces import previews
from myapp.workspaces.previews import preview
from tests.compute.harness import tgz

PNG = base64.b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==")


class Source(io.RawIOBase):
    """Like a bucket's answer: it cannot seek, and gives little at a time. After `start` it repeats `filler`."""

    def __init__(self, start, filler=b""):
        self._pending, self._filler, self.given = io.BytesIO(start), filler, 0

    def read(self, size):
        if not (data := self._pending.read(min(size, 50_000))) and self._filler:
            self._pending = io.BytesIO(self._filler)
            return self.read(size)
        self.given += len(data)
        return data


def shown(data, name="data"):
    return preview(Source(data), name, len(data))


def zipped(*names):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "abc")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[("姓名,城市\n张三,北京\n李四,上海\n", each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "gbk")],
        ("item,price\ntea,5 €\n", "cp1252"),
        ("name;city\nJosé;São Paulo\nMüller;Köln\n", "cp1252"),
        ("這是一個用於訓練模型的資料集，包含使用者的購買記錄。\n", "big5"),
        ("これはモデルを学習するためのデータです。\n", "cp932"),
        ("имя,город\nИван,Москва\nОльга,Казань\n", "cp1251"),
        ("name,count\nfirst,1\nsecond,2\n", "utf-16-le"),
        ("\x1b[31mred\x1b[0m a+AGE-b\r50%\n", "ascii"),
    ],
)
def test_text_is_read_in_its_likeliest_encoding(text, encoding):
    assert shown(text.encode(encoding), "a.txt").text == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'id,note\n007,"1,5"\n\n3544790567247868102\n'),
        ("a.CSV", "id;note\r\n007;1,5\r\n3544790567247868102;\r\n"),
        ("a.csv", "sep=|\rid|note\r007|1,5\r3544790567247868102|"),
        ("a.csv", "Report\n# by day, roughly\nid;note\n007;1,5\n  \n3544790567247868102;\n"),
        ("a.csv", 'id, note\n007, "1,5"\n3544790567247868102, \n'),
        ("a.tsv", "id\tnote\n007\t1,5\n3544790567247868102\t\n"),
        ("data", 'id,note\n007,"1,5"\n3544790567247868102,\n'),
    ],
)
def test_cells_stay_the_text_that_they_are(name, text):
    table = shown(text.encode(), name)
    assert (table.columns, table.rows) == (["id", "note"], [["007", "1,5"], ["3544790567247868102", ""]])


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("a.md", b"# Title", "markdown"),
        ("data", b'{"n": 1%s}' % (b"0" * 5000), "json"),
        ("a.json", b'{"cut": ', "text"),
        ("a.json", b"[" * 100_000, "text"),
        ("a.svg", b"<svg></svg>", "text"),
        ("a.png", b"<html></html>", "text"),
        ("data", b"Hello, world\nand more\nlines\n", "text"),
        ("a.csv", b"", "text"),
        ("a.txt", PNG, "image"),
        ("a.csv", random.Random(1).randbytes(4000), "binary"),
        ("a.bin", bytes(100), "binary"),
        ("a.zip", zipped("a")[:-5], "binary"),
        ("a.gz", b"\x1f\x8b\x08 broken", "binary"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_the_content_has_the_last_word_on_the_kind(name, data, kind):
    assert shown(data, name).kind == kind


def test_an_archive_of_one_file_shows_that_file_and_others_their_entries():
    one = shown(tgz(("scores.csv", b"a,b\n1,2\n")), "out.tgz")
    assert (one.name, one.packed, one.rows) == ("scores.csv", True, [["1", "2"]])
    assert shown(tgz(("plot", PNG))).image == f"data:image/png;base64,{base64.b64encode(PNG).decode()}"
    assert shown(gzip.compress(b"a,b\n1,2\n"), "a.csv.gz").rows == [["1", "2"]]
    for data in (tgz(("a", b"abc"), ("数据/b", b"abc")), zipped("a", "数据/b")):
        listing = shown(data)
        assert [(entry.name, entry.size) for entry in listing.entries] == [("a", 3), ("数据/b", 3)]
        assert not listing.truncated
    for data in (tgz(*((f"{n}", b"") for n in range(501))), zipped(*map(str, range(501)))):
        assert (len(shown(data).entries), shown(data).truncated) == (500, True)


def test_an_endless_stream_is_read_only_at_its_start():
    source = Source(b"a,b\n", "训练,1\n".encode() * 1000)
    table = preview(source, "a.csv")
    assert (table.encoding, table.truncated, table.rows) == ("utf-8", True, [["训练", "1"]] * 200)
    assert "\ufffd" not in table.text
    assert source.given == previews.MAX_TEXT_BYTES + 1
    image = preview(Source(PNG, bytes(100_000)), "a.png")
    assert (image.kind, image.image) == ("image", None)


@pytest.mark.parametrize("kind", [tarfile.REGTYPE, tarfile.GNUTYPE_LONGNAME, tarfile.XHDTYPE])
def test_a_huge_member_or_header_is_not_read_through(kind):
    member = tarfile.TarInfo("huge")
    member.size, member.type = 1 << 32, kind
    source = Source(gzip.compress(member.tobuf()), filler := gzip.compress(b"x" * (1 << 20)))
    assert preview(source, "a.tgz").kind == ("text" if kind == tarfile.REGTYPE else "binary")
    assert source.given < previews.MAX_TEXT_BYTES + 100 * len(filler)


def test_a_damaged_archive_never_fails_the_preview():
    chance, kinds = random.Random(2), set()
    for whole in (zipped("a", "b/c"), tgz(("a", b"abc")), gzip.decompress(tgz(("a" * 120, b"x"), ("b", b"y")))[:3000]):
        for _ in range(100):
            data = bytearray(whole[: chance.choice([len(whole), chance.randrange(4, len(whole))])])
            data[chance.randrange(4, len(data) + 1) - 1] = chance.randrange(256)
            (result := preview(io.BytesIO(data), "a")).model_dump_json()
            kinds.add(result.kind)
    assert {"archive", "binary"} <= kinds

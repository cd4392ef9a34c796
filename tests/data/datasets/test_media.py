import io
import struct
import tarfile
import zipfile

import pytest
from PIL import Image

from myapp.data.datasets import limits, media
from myapp.data.datasets.gathering import gather
from myapp.errors import RefusedError
from tests.data.datasets.store import picture, zip_of
from tests.serving.registry.conftest import tar_of


def hard_link_to(target):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo("link")
        member.type, member.linkname = tarfile.LNKTYPE, target
        archive.addfile(member)
    return packed.getvalue()


def zipped_link_to(target):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        member = zipfile.ZipInfo("link")
        member.external_attr = 0o120777 << 16
        archive.writestr(member, target)
    return packed.getvalue()


@pytest.fixture
def unpacked(tmp_path):
    def unpack(files):
        (folder := tmp_path / "given").mkdir()
        (scratch := tmp_path / "scratch").mkdir()
        for name, content in files.items():
            (folder / name).write_bytes(content)
        return {path: place.read_bytes() for path, place in gather(folder, scratch).items()}

    return unpack


def test_an_archive_becomes_a_gallery(store):
    files = {"cats/1.png": picture((800, 400)), "cut.jpg": picture(kind="JPEG")[:200], "a.wav": b"RIFF0123456789"}
    litter = {"__MACOSX/pets/._a.wav": b"x", "pets/.DS_Store": b"x", "pets/cats/Thumbs.db": b"x"}
    version = store.add({"pets.zip": zip_of({f"pets/{path}": each for path, each in files.items()} | litter)})

    assert (version["kind"], version["file_kinds"]) == ("media", {"audio": 1, "image": 1, "other": 1})
    assert (store.contents(version), version["origin"]["path"]) == (files, "pets.zip")
    assert [note["file"] for note in version["notes"]] == ["cut.jpg"]
    assert list(store.files(version, kind="image")) == ["cats/1.png"]
    assert Image.open(io.BytesIO(store.get(version, "thumbnail", path="cats/1.png").content)).size == (320, 160)
    piece = store.get(version, "file", {"Range": "bytes=4-6"}, path="a.wav")
    assert (piece.status_code, piece.content, piece.headers["content-type"]) == (206, b"012", "audio/wav")

    later = store.add(base="1", remove=["a.wav"])
    store.do("DELETE", "/projects/default/datasets/pets/versions/1")
    assert (len(store.blobs()), store.get(later, "thumbnail", path="cats/1.png").status_code) == (3, 200)


def test_no_file_can_run_as_a_page_of_the_studio(store):
    page = b"<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>"
    version = store.add(dict.fromkeys(["a.svg", "b.html", "c.png", "d.xml"], page))
    for path in store.files(version):
        headers = store.get(version, "file", path=path).headers
        assert headers["content-type"].startswith(("text/plain", "application/octet-stream"))
        assert headers["content-disposition"].startswith("attachment")
        assert headers["content-security-policy"].startswith("sandbox;")


def test_texts_are_read_in_the_encoding_that_they_were_saved_in(store):
    text = "这家餐厅的菜非常好吃，服务也很周到，下次还会再来。"
    version = store.add({f"{each}.txt": text.encode(each) for each in ("gbk", "utf-16", "utf-8-sig")})
    for path in store.files(version):
        assert store.get(version, "text", path=path).json() == {"text": text, "is_whole": True}
    assert store.get(version, "text", path="utf-8-sig.txt", bytes=10).json() == {"text": "这家", "is_whole": False}


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize(("orientation", "size"), [(1, (40, 20)), (3, (40, 20)), (6, (20, 40)), (8, (20, 40))])
def test_an_image_has_the_size_at_which_it_is_displayed(tmp_path, kind, orientation, size):
    (exif := Image.Exif())[0x0112] = orientation
    (file := tmp_path / "given").write_bytes(picture(kind=kind, exif=exif))
    seen = media.describe("named-wrongly.JPG", file, tmp_path / "small")
    assert (seen.media_type, (seen.width, seen.height)) == (f"image/{kind.lower()}", size)
    assert Image.open(seen.thumbnail).size == size


@pytest.mark.parametrize(
    ("mode", "kind"), [("P", "GIF"), ("CMYK", "JPEG"), ("LA", "PNG"), ("I;16", "PNG"), ("1", "BMP")]
)
def test_images_of_any_mode_get_a_thumbnail(tmp_path, mode, kind):
    (file := tmp_path / "given").write_bytes(picture(kind=kind, mode=mode, colour=1))
    assert Image.open(media.describe("a.png", file, tmp_path / "small").thumbnail).size == (40, 20)


def test_an_image_too_large_for_memory_is_measured_and_not_decoded(tmp_path):
    content = bytearray(picture(kind="BMP"))
    content[18:26] = struct.pack("<ii", 60_000, 50_000)
    (file := tmp_path / "given").write_bytes(content)
    seen = media.describe("a.bmp", file, tmp_path / "small")
    assert (seen.kind, seen.width, seen.height, seen.thumbnail) == ("image", 60_000, 50_000, None)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("猫/照片1.txt", "gbk"), ("圖片/貓.txt", "gbk"), ("猫/é.txt", "utf-8"), ("Größe/Müller.txt", "cp850")],
)
def test_names_in_a_zip_are_read_in_the_code_page_of_its_maker(unpacked, name, encoding):
    assert unpacked({"a.zip": zip_of({name.encode(encoding): b"1", "b": b"2"})}) == {name: b"1", "b": b"2"}


def test_several_archives_get_a_folder_each_and_links_inside_one_are_its_files(unpacked):
    archives = {"train.zip": zip_of({"top\\a": b"1", "top\\b\\c": b"2"}), "val.tar.gz": tar_of({"a": b"3", "l": "a"})}
    assert unpacked(archives) == {"train/a": b"1", "train/b/c": b"2", "val/a": b"3", "val/l": b"3"}


def test_an_archive_among_other_files_stays_a_file(unpacked):
    files = {"a.zip": zip_of({"a": b"1"}), "b.txt": b"2"}
    assert unpacked(files) == files


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.zip", lambda _: zip_of({"a/../../../../outside": b"x"})),
        ("a.zip", lambda _: zip_of({"..\\..\\..\\outside": b"x"})),
        ("a.zip", lambda outside: zip_of({outside: b"x"})),
        ("a.zip", zipped_link_to),
        ("a.tgz", lambda _: tar_of({"../../../outside": b"x"})),
        ("a.tgz", lambda outside: tar_of({outside: b"x"})),
        ("a.tgz", lambda _: tar_of({"link": "../../../outside"})),
        ("a.tgz", lambda _: tar_of({"up": "../../..", "up/outside": b"x"})),
        ("a.tgz", lambda _: tar_of({"a/b": "..", "link": "a/b/../../../outside"})),
        ("a.tar", hard_link_to),
        ("a.tar", lambda _: hard_link_to("../../../outside")),
    ],
)
def test_an_archive_that_escapes_its_folder_is_refused(unpacked, tmp_path, name, pack):
    (outside := tmp_path / "outside").write_text("untouched")
    with pytest.raises(RefusedError, match=r"leads out of|link to no file|both a link and"):
        unpacked({name: pack(str(outside))})
    assert outside.read_text() == "untouched"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.zip", zip_of({"a": bytes(2**21)}), "unpacks to more than 1,048,576 bytes"),
        ("a.tgz", tar_of({"a": bytes(2**21)}), "unpacks to more than 1,048,576 bytes"),
        ("a.zip", zip_of(dict.fromkeys("abcd", b"")), "may have 3 files"),
        ("a.tgz", tar_of(dict.fromkeys("abcdefghij", b"")), "more than 9 entries"),
        ("a.zip", zip_of({"a": b"1"}, zipfile.ZIP_BZIP2), "other than Deflate"),
        ("a.zip", zip_of({"a": b"1"})[:-30], "not a sound zip"),
        ("a.tgz", tar_of({"n" * 300: b""}), "too long"),
        ("a.7z", b"7z", "is no zip, tar or tar.gz"),
    ],
    ids=range(8),
)
def test_an_archive_that_is_past_a_limit_or_unsound_is_refused(unpacked, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 2**20)
    monkeypatch.setattr(limits, "MOST_FILES", 3)
    with pytest.raises(RefusedError, match=message):
        unpacked({name: content})


def test_a_refused_archive_makes_no_dataset(store):
    failure = store.failure({"a.zip": zip_of({"fine.txt": b"1", "../evil": b"2"})})
    assert failure["message"] == "The archive a.zip cannot be unpacked: its entry '../evil' leads out of the archive."

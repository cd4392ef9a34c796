"""What is made of a container that answers wrongly, and of files that a layer cannot hold."""

import base64
import io
import tarfile
from contextlib import nullcontext
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from myapp.errors import DiskFullError, RefusedError
from myapp.images.layers.capturing import capture
from myapp.images.layers.comparing import compare, marks_of
from myapp.images.layers.containers import Container
from myapp.images.layers.files import pack_marks, read_listing, unpack_marks
from myapp.images.layers.omissions import unseen_paths
from myapp.images.layers.scanning import Scanner

FILE, FOLDER, LINK, DEVICE, SOCKET = 0o100644, 0o40755, 0o120777, 0o60660, 0o140755
QUIET = SimpleNamespace(say=lambda line: None, step=lambda *_: None)


def listing(files):
    """Each file has 4 bytes."""
    records = (b"//%x|0|0|4|%d|1|0|00:00:00.1|%s\n" % (mode, hash(path) % 999, path) for path, mode in files.items())
    return b"".join(records) + b"//end\n"


def archive(name, data=b"data", **facts):
    header = tarfile.TarInfo(name)
    for fact, value in ({"size": len(data)} | facts).items():
        setattr(header, fact, value)
    return header.tobuf(tarfile.PAX_FORMAT) + data + bytes(-len(data) % 512 + 1024)


@dataclass
class Answer:
    data: bytes
    exit_code: int = 0
    errors: str = ""

    def output(self):
        return (self.data[start : start + 100] for start in range(0, len(self.data), 100))


def layer_from(listed, archived=b"", file=None):
    def shell(command, given=b""):
        answer = archived if given else listed if "-xdev" in command[2] else b"\nx86_64\n"
        return answer if isinstance(answer, Answer) else Answer(answer)

    _, layer = capture(Container(shell), {}, [], Scanner([]), file or io.BytesIO(), QUIET)
    return layer and tarfile.open(fileobj=io.BytesIO(b"".join(layer.blocks())))


ONE = listing({b"/a": FILE})


@pytest.mark.parametrize("path", [b"/a/../b", b"/..", b"/a//b", b"/a/", b"a", b"/a\0b", b"/" + b"a" * 5000], ids=len)
def test_a_path_that_is_not_plain_is_refused(path):
    with pytest.raises(RefusedError, match="cannot be read"):
        layer_from(listing({path: FILE}))


@pytest.mark.parametrize(
    "listed", [Answer(ONE.removesuffix(b"//end\n")), Answer(ONE, 1, "find: 'stat' terminated by signal 9")]
)
def test_a_listing_that_broke_off_is_not_taken_for_deletions(listed):
    with pytest.raises(RefusedError, match=r"cannot be read|could not list its files"):
        layer_from(listed, archive("./a"))


@pytest.mark.parametrize(
    "archived",
    [
        b"",
        b"not an archive" * 100,
        archive("./a")[:514],
        archive("./a", b"longer than listed"),
        archive("./a", b"", type=tarfile.SYMTYPE, linkname="/etc/shadow"),
        archive("./a", pax_headers={"comment": "x" * 200_000}),
        archive("./a") + archive("../outside"),
        Answer(archive("./a"), 2, "tar: ./a: Read error"),
    ],
    ids=["empty", "garbage", "cut", "size", "type", "huge header", "unasked", "failed"],
)
def test_an_archive_that_is_not_what_was_listed_makes_no_layer(archived):
    with pytest.raises(RefusedError, match=r"could not read|keeps changing"):
        layer_from(ONE, archived)


def test_only_contents_and_capabilities_are_taken_from_the_archives():
    facts = {"SCHILY.xattr.security.capability": "\x01\x00\udc80", "SCHILY.xattr.trusted.overlay.opaque": "y"}
    archived = archive("./a", mode=0o4777, uid=5, pax_headers=facts) + archive("./b", b"more")
    layer = layer_from(listing({b"/a": FILE, b"/b": FILE, b"/disk": DEVICE, b"/socket": SOCKET}), archived)
    first, second = layer.getmembers()
    assert (first.mode, first.uid, layer.extractfile(second).read()) == (0o644, 0, b"more")
    assert [key for key in first.pax_headers if "xattr" in key] == ["SCHILY.xattr.security.capability"]
    assert first.pax_headers["SCHILY.xattr.security.capability"] == "\x01\x00\udc80"


def test_nothing_is_written_below_a_link():
    layer = layer_from(
        listing({b"/a": LINK, b"/a/b": FILE}), archive("./a", b"", type=tarfile.SYMTYPE, linkname="/etc")
    )
    assert layer.getnames() == ["a"]


def test_a_name_that_would_mean_a_deletion_is_refused():
    with pytest.raises(RefusedError, match=r"/\.wh\.etc cannot be saved"):
        layer_from(listing({b"/.wh.etc": FILE}))


def test_a_closed_folder_is_not_taken_for_an_empty_one():
    with pytest.raises(RefusedError, match="The folder /a cannot be read"):
        layer_from(Answer(listing({b"/a": 0o40000}), 1, "find: /a: Permission denied"))


def test_a_full_disk_is_named():
    with open("/dev/full", "wb", buffering=0) as full, pytest.raises(DiskFullError, match="worker is full"):
        layer_from(ONE, archive("./a"), SimpleNamespace(write=full.write, seek=full.seek, truncate=lambda: None))


def test_mounts_and_the_links_to_a_mounted_driver_are_left_out():
    unseen = unseen_paths(b"1 0 0:1 / / rw\n2 1 8:1 /x /lib/libcuda.so.550.54 ro\n3 1 8:1 /y /my\\040data rw\n")
    before = marks_of(read_listing([listing({b"/lib": FOLDER, b"/my data": FOLDER, b"/my data/old": FILE})]))
    assert unpack_marks(pack_marks(before)) == before
    now = {b"/lib": FOLDER, b"/lib/libcuda.so.1": LINK, b"/lib/libcudart.so.12": LINK, b"/my data2": FILE}
    changes = compare(before, read_listing([listing(now | {b"/my data": FOLDER, b"/my data/new": FILE})]), unseen)
    assert [path for path, _, _ in changes.listed()] == [b"/lib/libcudart.so.12", b"/my data2"]


KEY = b"-----BEGIN PRIVATE KEY-----\n" + base64.b64encode(bytes(range(48))) + b"\n-----END PRIVATE KEY-----\n"


@pytest.mark.parametrize(
    ("value", "content", "is_found"),
    [
        (KEY, b"  " + KEY.replace(b"\n", b"\r\n  "), True),
        (KEY, b'PEM_START = "-----BEGIN PRIVATE KEY-----"', False),
        (b"p@ss/word", b"https://user:p%40ss%2Fword@example.org", True),
        (b"true", b"is_true = true", False),
    ],
)
def test_a_secret_is_found_in_its_spellings_and_not_in_innocent_text(value, content, is_found):
    with pytest.raises(RefusedError, match="/file holds it") if is_found else nullcontext():
        assert Scanner([("it", value)]).check("/file", content) in content

"""Every reader of archives, on ones that a faulty tool or a cut transfer leaves."""

import gzip
import io
import tarfile
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from myapp.errors import NotFoundError, RefusedError
from myapp.pipelines.archives import pipeline_file
from myapp.results.artifact_files import preview_artifact
from myapp.runs.unpacking import UnreadableError, unpacked
from myapp.workspaces.previews import preview
from tests.results.samples import tgz, zipped

FILES = {"a.yaml": b"a: 1\n"}
WHOLE = [tgz(FILES), gzip.decompress(tgz(FILES))[:2048], zipped(FILES)]


def test_an_entry_that_points_back_at_itself_ends_the_reading():
    first, looping = tarfile.TarInfo("a"), tarfile.TarInfo("b")
    looping.size = -tarfile.BLOCKSIZE
    data = first.tobuf() + looping.tobuf(tarfile.GNU_FORMAT) + bytes(1024)
    with pytest.raises(UnreadableError, match=r"entries|damaged|archive of"):
        unpacked(data, 1 << 20)
    assert preview(io.BytesIO(data), "x").name == "a"


def test_text_with_the_mark_of_tar_in_its_place_stays_text():
    text = b"#" * 256 + b"mustard\n"
    assert preview(io.BytesIO(text), "menu.txt").text == text.decode()
    assert pipeline_file(text, "menu.yaml") == (text, "menu.yaml")


def test_a_zip_whose_index_is_too_large_to_list_gives_no_member(storage):
    storage.put_stream("wide", io.BytesIO(zipped({**FILES, **{f"{n:060000}": b"" for n in range(80)}})))
    assert preview_artifact(storage, "wide", "wide", None).kind == "binary"
    with pytest.raises(NotFoundError):
        preview_artifact(storage, "wide", "wide", "a.yaml")


@settings(derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(WHOLE), st.dictionaries(st.integers(4, 2047), st.sampled_from([0, 1, 128, 255]), max_size=4))
def test_damage_is_refused_and_never_crashes(storage, whole, changes):
    data = bytearray(whole)
    for place, byte in changes.items():
        data[place % len(data)] = byte
    storage.put_stream("a", io.BytesIO(data))
    assert preview_artifact(storage, "a", "a", None).kind in ("text", "archive", "binary")
    with suppress(RefusedError):
        assert preview_artifact(storage, "a", "a", "a.yaml").name == "a.yaml"
    with suppress(RefusedError):
        assert len(pipeline_file(bytes(data), "a")[0]) <= len(data)
    with suppress(UnreadableError):
        assert len(unpacked(bytes(data), 1 << 20)) <= len(data)

import io

import pytest

from myapp.storage import FolderStorage, InvalidKeyError, MissingObjectError, StorageError
from myapp.storage.keys import artifact_key, log_key


@pytest.fixture
def storage(tmp_path):
    return FolderStorage(tmp_path / "store")


def put(storage, *keys, content=b"abc"):
    for key in keys:
        storage.put_stream(key, io.BytesIO(content))


def read(storage, key, offset=0):
    with storage.open(key, offset) as stream:
        return stream.read()


def keys(storage, prefix):
    return [stored.key for stored in storage.list(prefix)]


def test_an_object_is_read_from_any_offset(storage):
    put(storage, "训练/a b")
    assert [read(storage, "训练/a b", offset) for offset in (0, 2, 9)] == [b"abc", b"c", b""]
    assert storage.stat("训练/a b").size == 3


@pytest.mark.parametrize("key", ["absent", "folder", "folder/file/below"])
def test_only_files_are_objects(storage, key):
    put(storage, "folder/file")
    assert not storage.exists(key)
    with pytest.raises(MissingObjectError):
        storage.open(key)


def test_a_prefix_covers_whole_names_in_key_order(storage):
    put(storage, "a/b/c", "a/b.txt", "a/b0", "ab", "a/b/d/e")
    assert keys(storage, "a") == ["a/b.txt", "a/b/c", "a/b/d/e", "a/b0"]
    assert (keys(storage, "ab"), keys(storage, "none")) == (["ab"], [])
    for prefix in ("a/b", "a/b0", "none"):
        storage.delete(prefix)
    assert keys(storage, "a") == ["a/b.txt"]


def test_a_write_that_breaks_off_leaves_the_old_object(storage, tmp_path):
    class Broken(io.BytesIO):
        def read(self, size=-1):
            assert read(storage, "k") == b"abc"
            if data := super().read(size):
                return data
            raise ConnectionError

    put(storage, "k")
    with pytest.raises(ConnectionError):
        storage.put_stream("k", Broken(b"new"))
    assert [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()] == [b"abc"]


def test_a_file_is_copied_unless_it_is_final(storage, tmp_path):
    source = tmp_path / "source"
    source.write_bytes(b"one")
    storage.put_file("copy", source)
    source.write_bytes(b"two")
    for _ in range(2):
        storage.put_file("final", source, final=True)
    assert source.stat().st_nlink == 2
    source.unlink()
    assert (read(storage, "copy"), read(storage, "final")) == (b"one", b"two")


@pytest.mark.parametrize("key", ["a", "a/b/c"])
def test_a_name_cannot_be_both_a_file_and_a_folder(storage, key):
    put(storage, "a/b")
    with pytest.raises(StorageError, match="both a file and a folder"):
        put(storage, key)
    assert keys(storage, "a") == ["a/b"]


@pytest.mark.parametrize(
    "key", ["", "../x", "a/../../x", "a//b", "a/", "a\0", "\udcff", "n" * 256, "a/" * 600 + "a", ".incoming/x"]
)
def test_a_bad_key_is_refused_by_every_method(storage, key):
    for method in (
        storage.open,
        storage.stat,
        storage.delete,
        lambda key: keys(storage, key),
        lambda key: put(storage, key),
    ):
        with pytest.raises(InvalidKeyError):
            method(key)


def test_an_absolute_key_is_refused(storage, tmp_path):
    with pytest.raises(InvalidKeyError):
        put(storage, str(tmp_path / "outside"))


def test_keys_stay_under_their_project():
    assert artifact_key(7, "/wf//./a.tgz/") == "projects/7/artifacts/wf/a.tgz"
    assert log_key(7, "run", "task", "main") == "projects/7/logs/run/task/main.log"
    for key in ("../8/x", "/", ""):
        with pytest.raises(InvalidKeyError):
            artifact_key(7, key)
    with pytest.raises(InvalidKeyError):
        log_key(7, "run", "task", "a/b")

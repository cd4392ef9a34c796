import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from threading import Barrier

import pytest

from myapp.accounts.actors import home_admin
from myapp.data.datasets import blobs, changing, recording
from myapp.data.datasets.dependants import DatasetUse
from myapp.data.datasets.origins import DatasetOrigin
from myapp.data.datasets.publishing import Publication, publish
from myapp.data.operations.work import Work
from myapp.database import utc_now
from myapp.errors import ConflictError
from myapp.projects.access import require_project
from tests.data.datasets.store import DATASETS

PETS = f"{DATASETS}/pets"
FILES = {"cats/a.txt": b"miaow", "cats/b.txt": b"purr", "dogs/猫.txt": b"woof", "dogs.txt": b"woof"}


@pytest.fixture
def publishing(installation, tmp_path):
    """Publishes as another subject's operation does."""
    with installation.database.read() as session:
        project = require_project(session, actor := home_admin(session), "default")
    keys = count()

    def publish_text(text, key=None):
        work = Work(installation, actor, project, {}, key or str(next(keys)), Path(mkdtemp(dir=tmp_path)))
        (file := Path(mkdtemp(dir=tmp_path)) / "a.txt").write_text(text)
        version = publish(work, Publication("pets", DatasetOrigin(kind="run")), file)
        file.write_text("changed afterwards")
        return version

    return publish_text


def before_each_call(monkeypatch, owner, name, interruption):
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: (interruption(), original(*given, **named))[1])


def test_versions_share_unchanged_files_and_a_file_goes_with_its_last_version(store):
    first = store.add(FILES)
    second = store.add(FILES | {"cats/b.txt": b"hiss!!"})
    copy = store.add(name="copy", base="pets@2")
    assert [(each["size"], each["new_size"]) for each in (first, second, copy)] == [(17, 13), (19, 6), (19, 0)]
    assert (len(store.blobs()), store.contents(first)) == (4, FILES)

    store.do("DELETE", PETS)
    assert (len(store.blobs()), store.contents(copy)) == (3, FILES | {"cats/b.txt": b"hiss!!"})
    store.do("DELETE", f"{DATASETS}/copy/versions/latest")
    assert (store.blobs(), store.do("GET", f"{DATASETS}/copy")["latest"]) == ([], None)


def test_a_version_is_its_base_with_files_added_replaced_and_removed(store):
    store.add(FILES)
    version = store.add({"a.txt": b"new", "c.txt": b"more"}, base="latest", folder="cats/", remove=["dogs"])
    assert store.contents(version) == {
        "cats/a.txt": b"new",
        "cats/b.txt": b"purr",
        "cats/c.txt": b"more",
        "dogs.txt": b"woof",
    }
    assert version["origin"]["datasets"] == ["pets@1"]
    assert "no file or folder 'cat' to remove" in store.failure(None, base="1", remove=["cat"])["message"]
    assert "both a file and a folder" in store.failure({"cats": b"x"}, base="1")["message"]
    assert "would have no files" in store.failure(None, base="2", remove=["cats", "dogs.txt"])["message"]


def test_a_number_is_never_used_again_even_by_a_new_dataset_of_that_name(store):
    store.add(FILES)
    store.add(FILES)
    store.do("DELETE", f"{PETS}/versions/2")
    assert store.version("latest")["number"] == 1
    assert "has no version 2. Its newest is 1" in store.refusal("GET", f"{PETS}/versions/2", 404)["message"]
    assert store.add(FILES)["number"] == 3
    store.refusal("POST", f"{PETS}/versions", 409, json={"base": "3", "kind": "table"})

    store.do("PATCH", PETS, json={"description": "old"})
    store.do("DELETE", PETS)
    assert store.do("GET", DATASETS)["items"] == []
    assert store.add({"pets.csv": b"a,b\n1,2\n"})["reference"] == "pets@4"
    assert [store.do("GET", PETS)[key] for key in ("kind", "description", "version_count")] == ["table", "", 1]


def test_the_checksum_is_what_sha256sum_gives_and_files_come_in_pages(store, tmp_path):
    version = store.add(FILES)
    for path, content in FILES.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(content)
    command = "find cats dogs dogs.txt -type f | LC_ALL=C sort | xargs sha256sum | sha256sum"
    assert subprocess.check_output(["sh", "-c", command], cwd=tmp_path, text=True).split()[0] == version["checksum"]

    cursor = store.get(version, "files", limit=1).json()["next_cursor"]
    assert list(store.files(version, cursor=cursor, limit=2)) == ["cats/b.txt", "dogs.txt"]
    assert (list(store.files(version, search="猫")), store.files(version, search="%")) == (["dogs/猫.txt"], {})


def test_what_something_depends_on_is_not_deleted(store, monkeypatch):
    store.add(FILES)
    monkeypatch.setattr(
        changing, "find_uses", lambda _, ids: [DatasetUse(each, "feature view", "ages") for each in ids]
    )
    for address in (PETS, f"{PETS}/versions/1"):
        assert "the feature view ages uses version 1" in store.refusal("DELETE", address, 409)["message"]
    assert store.contents(store.version(1)) == FILES


def test_a_repeated_operation_makes_one_version_of_the_file_as_it_was(store, publishing):
    assert publishing("first", key="once").id == publishing("second", key="once").id
    assert store.contents(store.version("latest")) == {"a.txt": b"first"}


def test_versions_that_are_published_at_once_get_numbers_of_their_own(store, publishing):
    together = Barrier(4)
    with ThreadPoolExecutor(4) as pool:
        versions = list(pool.map(lambda _: (together.wait(60), publishing("same"))[1], range(4)))
    assert (sorted(each.number for each in versions), len(store.blobs())) == ([1, 2, 3, 4], 1)


def test_additions_to_the_latest_that_wait_or_run_at_once_all_count(store, monkeypatch):
    def addition(name):
        return store.do("POST", f"{PETS}/versions", json={"upload": store.uploaded({name: b"new"}), "base": "latest"})

    def overtake():
        monkeypatch.setattr(recording, "_ensure_row", ensure_row)
        store.ended(waiting)

    ensure_row = recording._ensure_row
    store.add({"a.txt": b"old"})
    _, waiting = addition("b.txt"), addition("c.txt")
    before_each_call(monkeypatch, recording, "_ensure_row", overtake)

    store.ended(addition("d.txt"))

    assert store.contents(store.version(4)) == {"a.txt": b"old", "b.txt": b"new", "c.txt": b"new", "d.txt": b"new"}
    assert [store.version(number)["origin"]["path"] for number in (2, 3, 4)] == ["c.txt", "d.txt", "b.txt"]


def test_a_sweep_spares_the_files_of_a_version_in_the_making(store, publishing, monkeypatch):
    publishing("shared")

    def delete_the_only_other_user():
        store.do("DELETE", PETS)
        assert len(store.blobs()) == 1

    before_each_call(monkeypatch, recording, "_ensure_row", delete_the_only_other_user)
    publishing("shared")
    assert (len(store.blobs()), store.contents(store.version(2))) == (1, {"a.txt": b"shared"})


def test_a_slow_sweep_does_not_remove_a_content_that_has_come_again(store, publishing, monkeypatch):
    publishing("again")
    store.do("DELETE", PETS)
    before_each_call(monkeypatch, type(store.storage), "delete", lambda: publishing("again", key="once"))
    assert (len(store.blobs()), store.contents(store.version(2))) == (1, {"a.txt": b"again"})


def test_a_publication_that_outlasts_its_hold_fails_and_leaves_nothing(store, publishing, monkeypatch):
    much_later = utc_now() + timedelta(days=2)
    before_each_call(monkeypatch, recording, "_ensure_row", lambda: blobs.sweep_blobs(store.installation, much_later))
    with pytest.raises(ConflictError, match="took so long"):
        publishing("late")
    assert (store.blobs(), store.do("GET", DATASETS)["items"]) == ([], [])

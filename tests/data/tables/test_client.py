"""`Client.datasets` and the verbs of `cubeyard dataset` that keep versions."""

import json
import re
import uuid
from pathlib import Path

import pytest

from cubeyard.client import InvalidInputError, NotFoundError, OperationFailedError
from cubeyard.client.dataset_files import LocalFiles
from cubeyard.tables.parquet import read_rows
from tests.client.conftest import client, relay, relayed

__all__ = ["client", "relay", "relayed"]

AMBIGUOUS = "code;price;day\n007;1,5;03/04/2024\n008;2;05/04/2024\n"
ROWS = [["007", 1.5, "2024-04-03"], ["008", 2, "2024-04-05"]]


@pytest.fixture
def name():
    return f"销量-{uuid.uuid4().hex[:8]}"


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def contents(folder):
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in folder.rglob("*") if each.is_file()}


def test_a_table_is_sent_once_even_if_its_import_needs_a_choice(relayed, relay, name, tmp_path):
    path = write(tmp_path, {"sales.csv": AMBIGUOUS}) / "sales.csv"
    with pytest.raises(OperationFailedError, match="line 2 is ambiguous") as failure:
        relayed.datasets.upload(name, path)
    version = relayed.datasets.upload(name, path, options=failure.value.choices[0]["options"])
    assert (str(version), relay.count("/parts/")) == (f"{name}@1", 1)
    assert version.rows[0] == {"code": "007", "price": 1.5, "day": "2024-04-03"}
    assert (version.statistics["price"]["mean"], "stay intact" in version.notes[0]["message"]) == (1.75, True)

    assert read_rows(version.download_table(tmp_path / "rows")) == ROWS
    assert ",1.5,2024-04-03" in version.download_table(tmp_path / "rows.csv").read_text()
    assert contents(version.download(tmp_path / "files")) == {"sales.csv": AMBIGUOUS.encode()}
    (dataset,) = relayed.datasets.list(search=name)
    assert (list(dataset.versions()), dataset.versions()[0].row_count) == ([version], 2)
    dataset.delete()
    with pytest.raises(NotFoundError):
        relayed.datasets.version(name)


def test_a_folder_resumes_and_later_sends_only_what_changed(relayed, relay, name, tmp_path):
    files = {"a/empty.txt": b"", "a/large.bin": bytes(range(256)) * 40_000, "b/猫.txt": b"cat", "old.txt": b"old"}
    folder, sent = write(tmp_path / "in", files), []

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        relayed.datasets.upload(name, folder, progress=interrupt)
    relay.cut("/parts/1")
    first = relayed.datasets.upload(name, folder, progress=lambda done, total: sent.append(done))
    assert (sent, relay.count("/parts/0"), relay.count("/parts/1")) == ([8 * 2**20, first.size], 1, 2)

    (folder / "old.txt").unlink()
    write(folder, {"b/猫.txt": b"CAT", "new.zip": b"no archive"})
    second = relayed.datasets.upload(name, folder, progress=lambda done, total: sent.append(done))
    assert sent[2:] == [0, len(b"CAT") + len(b"no archive")]
    assert (contents(first.download(tmp_path / "1")), contents(second.download(tmp_path / "2"))) == (
        files,
        contents(folder),
    )

    third = relayed.datasets.upload(name, base=second, remove=["a"])
    assert [file["path"] for file in third.files()] == ["b/猫.txt", "new.zip"]


def test_a_table_of_several_files_keeps_its_order_when_one_changes(client, name, tmp_path):
    client.datasets.upload(name, write(tmp_path, {"1.csv": "n\n1\n", "2.csv": "n\n2\n", "3.csv": "n\n3\n"}))
    assert [row["n"] for row in client.datasets.upload(name, write(tmp_path, {"2.csv": "n\n9\n"})).rows] == [1, 9, 3]


def test_a_file_that_changes_while_it_is_sent_is_refused(tmp_path):
    local = LocalFiles(write(tmp_path, {"a.csv": "n\n1\n"}))
    write(tmp_path, {"a.csv": "n\n1\n2\n"})
    with pytest.raises(InvalidInputError, match=r"a\.csv changed while it was sent"):
        local.send({"part_size": 4, "size": 4, "part_count": 1, "parts": []}, print, print)


def test_the_example_of_the_docs_runs(shared_server, tmp_path, monkeypatch):
    page = (Path(__file__).parents[3] / "docs" / "datasets-client.md").read_text()
    monkeypatch.chdir(write(tmp_path, {"sales.csv": AMBIGUOUS}))
    monkeypatch.setenv("CUBEYARD_URL", shared_server.url)
    monkeypatch.setenv("CUBEYARD_TOKEN", shared_server.token)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert read_rows(tmp_path / "sales.parquet") == ROWS


@pytest.mark.parametrize("place", ["home", "server"])
def test_the_verbs(cli, request, place, name, tmp_path):
    if place == "server":
        server = request.getfixturevalue("shared_server")
        cli.env |= {"CUBEYARD_URL": server.url, "CUBEYARD_TOKEN": server.token}
    else:
        request.getfixturevalue("installation")

    def dataset(*arguments, code=0):
        done = cli("dataset", *arguments)
        assert done.returncode == code, done.stderr
        return done

    path = write(tmp_path, {"sales.csv": AMBIGUOUS}) / "sales.csv"
    assert "--date-order dmy" in dataset("upload", name, path, code=2).stderr
    assert json.loads(dataset("upload", name, path, "--date-order", "dmy", "--json").stdout)["rows"] == ROWS
    dataset("download", name, "-o", tmp_path / "files")
    dataset("download", f"{name}@1", "--table", "csv")
    assert contents(tmp_path / "files") == {"sales.csv": AMBIGUOUS.encode()}
    assert ",1.5,2024-04-03" in (tmp_path / f"{name}-1.csv").read_text()
    if place == "home":  # the others only call a route, which is the same in both places
        assert f"Added {name}@2: 2 rows" in dataset("upload", name, path).stderr
        assert json.loads(dataset("rows", name, "--json").stdout)["rows"] == ROWS
        assert re.search(r"price +float +0 +2 +1\.5 +2\.0 +1\.75", dataset("show", name).stdout)
        assert "sales.csv" in dataset("files", name).stdout
        dataset("delete", f"{name}@1")
        assert [each["number"] for each in json.loads(dataset("versions", name, "--json").stdout)] == [2]
        assert re.search(rf"{name} +table +2 +2 rows", dataset("list").stdout)

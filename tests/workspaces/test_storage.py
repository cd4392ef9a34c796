import io
import zipfile

import pytest

from myapp.storage.keys import artifact_key, log_key
from tests.workspaces.conftest import Files, refusal


@pytest.fixture
def storage(api, project):
    files = Files(api, f"{project}/storage")
    files.project_id = api.get(project).json()["id"]
    return files


def test_objects_are_browsed_level_by_level_in_the_order_of_their_keys(storage, served):
    for key in ("a/1", "a/deep/2", "a.txt", "a0", "b/3", "gone/4"):
        storage.put(f"artifacts/{key}", key.encode()).raise_for_status()
    storage.delete("artifacts/gone/4").raise_for_status()
    assert storage.names() == ["artifacts", "logs"]
    assert storage.names("artifacts", limit=1) == ["a.txt", "a", "a0", "b"]
    assert storage.names("artifacts", search="a.") == ["a.txt"]
    assert [entry["path"] for entry in storage.entries("artifacts/a")] == ["artifacts/a/1", "artifacts/a/deep"]
    assert storage.get("/content", "artifacts/a/deep/2", {"Range": "bytes=2-5"}).content == b"deep"
    assert storage.get("/preview", "artifacts/a.txt").json()["text"] == "a.txt"
    assert zipfile.ZipFile(io.BytesIO(storage.get("/archive", "artifacts/a").content)).namelist() == ["a/1", "a/deep/2"]
    assert served.storage.exists(artifact_key(storage.project_id, "b/3"))
    storage.put("artifacts/gone", b"now a file").raise_for_status()
    storage.delete("artifacts/a").raise_for_status()
    assert storage.names("artifacts") == ["a.txt", "a0", "b", "gone"]
    assert storage.delete("artifacts/a").status_code == storage.get("/archive", "artifacts/a").status_code == 404


def test_only_developers_change_and_only_artifacts(storage, served, member, new_user):
    served.storage.put_stream(log_key(storage.project_id, "run", "task", "main"), io.BytesIO(b"line\n"))
    storage.put("artifacts/folder/file", b"old")
    viewer, outsider = Files(member("viewer").api, storage.base), Files(new_user().api, storage.base)
    assert viewer.read("logs/run/task/main.log") == b"line\n"
    assert viewer.put("artifacts/new").status_code == viewer.delete("artifacts/folder").status_code == 403
    assert outsider.get("", "").status_code == outsider.get("/content", "artifacts/folder/file").status_code == 404
    for refused in (storage.put("logs/new"), storage.delete("logs/run"), storage.delete("artifacts")):
        assert "inside `artifacts`" in refusal(refused)[1]
    assert storage.get("", "artifacts/../../1").status_code == 400
    assert storage.get("", "other").status_code == 404
    for path in ("artifacts/folder/file", "artifacts/folder", "artifacts/folder/file/below"):
        assert storage.put(path).status_code == 409
    storage.put("artifacts/folder/file", b"new", overwrite=True).raise_for_status()
    assert storage.read("artifacts/folder/file") == b"new"

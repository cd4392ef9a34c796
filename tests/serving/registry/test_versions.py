import hashlib
import io
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest

from myapp.accounts.actors import home_admin
from myapp.database import utc_now
from myapp.errors import ConflictError
from myapp.serving.registry import contents, registering, storing
from myapp.serving.registry.registering import Registration, register_upload
from tests.routes import PROJECT
from tests.serving.registry.conftest import CHURN, MODELS, tar_of
from tests.serving.samples import linear_onnx

FOLDER = {"b.txt": b"second", "a/权重.bin": b"first", "Z": b""}


def zip_of(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def register_directly(installation, content, **fields):
    with installation.database.read() as session:
        actor = home_admin(session)
    wanted = Registration("default", "churn", **fields)
    return register_upload(installation, actor, wanted, "weights", io.BytesIO(content), None)


def test_an_upload_becomes_a_version_with_what_its_file_declares(shelf, tmp_path):
    content = linear_onnx(tmp_path / "m.onnx").read_bytes()
    version = shelf.register(content, file_name="m.onnx", alias="production", metric="f1=a=0.5", description="first")

    assert version == shelf.version(1) == shelf.version("production") == shelf.version("latest")
    assert (version["reference"], version["framework"], version["entry"]) == ("churn@1", "onnx", "m.onnx")
    assert version["signature"]["inputs"] == [{"name": "x", "datatype": "FP32", "shape": [-1, 4]}]
    assert version["files"] == [{"path": "m.onnx", "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}]
    assert (version["metrics"], version["creator"], version["lineage"]["path"]) == ({"f1=a": 0.5}, "admin", "m.onnx")
    assert shelf.content(1, "m.onnx") == content


def test_the_checksum_is_what_sha256sum_gives_however_the_files_were_packed(shelf, tmp_path):
    littered = {f"top/{name}": content for name, content in FOLDER.items()} | {"__MACOSX/top/._Z": b"x"}
    packings = {"m.tgz": tar_of(FOLDER), "m.tar": tar_of(littered, "w"), "m.zip": zip_of(littered)}
    checksums = {shelf.register(content, file_name=name)["checksum"] for name, content in packings.items()}

    zipfile.ZipFile(io.BytesIO(shelf.request("GET", f"{CHURN}/versions/3/archive").content)).extractall(tmp_path)
    as_documented = "find . -type f | cut -c3- | LC_ALL=C sort | tr '\\n' '\\0' | xargs -0 sha256sum -- | sha256sum"
    printed = subprocess.check_output(["sh", "-c", as_documented], cwd=tmp_path / "churn-3", text=True)
    assert checksums == {printed.split()[0]}
    assert shelf.register(tar_of(FOLDER | {"Z": b"!"}), file_name="m.tgz")["checksum"] not in checksums


def test_an_archive_stays_whole_when_asked(shelf):
    assert [each["path"] for each in shelf.register(tar_of(FOLDER), file_name="m.tgz", unpack=False)["files"]] == [
        "m.tgz"
    ]


def test_only_the_description_of_a_version_can_change(shelf):
    workspace = {"method": "PUT", "path": f"{PROJECT}/files/content", "params": {"path": "m/w", "overwrite": True}}
    shelf.do(**workspace, content=b"before")
    before = shelf.do("POST", f"{CHURN}/versions", json={"path": "m", "metrics": {"loss": 1}})
    shelf.do(**workspace, content=b"after")

    for change in ({"metrics": {"loss": 0}}, {"checksum": "0"}, {"files": []}):
        shelf.refusal("PATCH", f"{CHURN}/versions/1", json={"description": "", **change})
    shelf.do("PATCH", f"{CHURN}/versions/1", json={"description": "better"})

    assert shelf.version(1) == before | {"description": "better"}
    assert shelf.content(1, "w") == b"before"
    assert (before["lineage"]["source"], before["lineage"]["path"]) == ("workspace", "m")


def test_an_alias_moves_and_a_missing_one_names_those_there_are(shelf):
    shelf.register(alias=["production", "稳定"])
    shelf.register(alias="production")
    assert (shelf.version(1)["aliases"], shelf.version(2)["aliases"]) == (["稳定"], ["production"])

    moved = shelf.do("PUT", f"{CHURN}/aliases/production", json={"version": "稳定"})
    assert moved["aliases"] == {"production": 1, "稳定": 1}
    shelf.do("DELETE", f"{CHURN}/aliases/稳定")
    assert shelf.refusal("GET", f"{CHURN}/versions/稳定", 404)["message"].endswith("It has: production.")
    assert "Its newest is 2" in shelf.refusal("GET", f"{CHURN}/versions/{10**30}", 404)["message"]


def test_bad_registrations_name_their_cause_and_leave_nothing(shelf, monkeypatch):
    cases = [
        ({"model": "a@b"}, "cannot hold an @"),
        ({"alias": "latest"}, "cannot be a number or `latest`"),
        ({"alias": "7"}, "cannot be a number"),
        ({"metric": "loss"}, "is not NAME=NUMBER"),
        ({"metric": "loss=nan"}, "cannot be compared"),
        ({"file_name": ".."}, "empty, . or .."),
        ({"content": b""}, "'model' is empty"),
        ({"content": tar_of(FOLDER)[:-30], "file_name": "m.tgz"}, "m.tgz cannot be unpacked"),
        ({"content": tar_of({"../out": b"x"}), "file_name": "m.tgz"}, "m.tgz cannot be unpacked"),
        ({"content": tar_of({"a": b"x", "link": "missing"}), "file_name": "m.tgz"}, "link"),
        ({"content": tar_of({"line\nbreak": b"x"}), "file_name": "m.tgz"}, "control character"),
        ({"content": tar_of({".DS_Store": b"x"}), "file_name": "m.tgz"}, "no files to register"),
    ]
    for request, cause in cases:
        assert cause in shelf.refused(**request), request
    monkeypatch.setattr(contents, "MOST_FILES", 2)
    assert "may have 2 files" in shelf.refused(tar_of(FOLDER), status=413, file_name="m.tgz")


def test_a_link_inside_an_archive_becomes_its_file(shelf):
    shelf.register(tar_of({"blob": b"weights", "model.bin": "blob"}), file_name="m.tgz")
    assert shelf.content(1, "model.bin") == b"weights"


def test_registrations_at_the_same_moment_each_get_a_number_of_their_own(shelf, monkeypatch):
    together, add = Barrier(6), registering._add
    waited = set()

    def add_together(installation, actor, wanted, version):
        if version.uid not in waited:
            waited.add(version.uid)
            together.wait(120)
        return add(installation, actor, wanted, version)

    monkeypatch.setattr(registering, "_add", add_together)
    sent = [b"%d" % each for each in range(6)]
    with ThreadPoolExecutor(6) as pool:
        numbers = list(pool.map(lambda each: register_directly(shelf.installation, each, aliases=["new"]).number, sent))

    assert sorted(numbers) == [1, 2, 3, 4, 5, 6]
    assert [shelf.content(number, "weights") for number in numbers] == sent
    assert shelf.do("GET", CHURN)["aliases"] == {"new": 6}


def test_a_repeated_step_makes_no_second_version(shelf):
    assert [register_directly(shelf.installation, b"x", once_key="step").number for _ in range(2)] == [1, 1]
    assert len(shelf.stored()) == 1


def test_the_files_of_a_registration_that_never_ends_are_swept_and_cannot_be_adopted(shelf, tmp_path):
    shelf.register()
    (folder := tmp_path / "late").mkdir()
    (folder / "w").write_bytes(b"x")
    with storing.stored(shelf.installation, 1, folder, contents.settle(folder)) as uid:
        storing.sweep(shelf.installation, utc_now())
        assert len(shelf.stored()) == 2
        storing.sweep(shelf.installation, utc_now() + timedelta(days=1))
        assert len(shelf.stored()) == 1
        with pytest.raises(ConflictError, match="given up"), shelf.database.write() as session:
            storing.adopt(session, uid)
    assert shelf.content(1, "weights") == b"weights"


def test_a_version_is_kept_while_an_alias_or_a_service_needs_it(shelf, tmp_path):
    shelf.register(linear_onnx(tmp_path / "m.onnx").read_bytes(), file_name="m.onnx", alias="production")
    shelf.do("POST", f"{PROJECT}/services", json={"name": "api", "model": "churn@production"})
    assert shelf.version(1)["used_by"] == [{"kind": "service", "name": "api", "detail": "revision 1"}]

    for path in (CHURN, f"{CHURN}/versions/1"):
        message = shelf.refusal("DELETE", path, 409)["message"]
        assert "the service api (revision 1) uses version 1; the alias production names version 1" in message
    shelf.do("DELETE", f"{CHURN}/aliases/production")
    assert "alias" not in shelf.refusal("DELETE", CHURN, 409)["message"]
    assert len(shelf.stored()) == 1

    shelf.do("DELETE", f"{PROJECT}/services/api")
    shelf.do("DELETE", CHURN)
    assert (shelf.stored(), shelf.do("GET", MODELS)["items"]) == ([], [])


def test_a_deleted_version_loses_its_files_and_its_number_is_not_given_again(shelf):
    shelf.register(b"one")
    shelf.register(b"two")
    shelf.do("DELETE", f"{CHURN}/versions/2")
    assert (len(shelf.stored()), shelf.version("latest")["number"]) == (1, 1)
    assert shelf.register(b"three")["number"] == 3


def test_a_file_that_the_storage_lost_is_named(shelf):
    shelf.register(tar_of(FOLDER), file_name="m.tgz")
    shelf.storage.delete(next(key for key in shelf.stored() if key.endswith("/b.txt")))
    for route, query in (("file", {"path": "b.txt"}), ("archive", {})):
        assert "has lost 'b.txt'" in shelf.refusal("GET", f"{CHURN}/versions/1/{route}", 404, params=query)["message"]


def test_versions_are_compared_also_across_models(shelf, tmp_path):
    for model, width, metrics in (
        ("churn", 4, ["f1=0.5", "rows=9"]),
        ("churn", 8, ["f1=0.75", "rows=9"]),
        ("rival", 4, []),
    ):
        shelf.register(linear_onnx(tmp_path / "m.onnx", width=width).read_bytes(), model, "m.onnx", metric=metrics)

    def compared(*versions):
        return shelf.do("GET", f"{CHURN}/comparison", params={"version": versions})

    own, across = compared("latest", 1), compared(1, "rival@1")
    assert own["metrics"] == [
        {"name": "f1", "values": [0.75, 0.5], "differs": True},
        {"name": "rows", "values": [9, 9], "differs": False},
    ]
    assert [each["shape"] for each in own["inputs"][0]["values"]] == [[-1, 8], [-1, 4]]
    assert (own["files"][0]["differs"], across["files"][0]["differs"]) == (True, False)
    assert across["metrics"][0]["values"] == [0.5, None]


def test_models_are_searched_by_plain_text(shelf):
    for name in ("a_b", "axb", "other"):
        shelf.register(model=name)
    shelf.do("PATCH", f"{MODELS}/other", json={"description": "after A_B"})
    assert [each["name"] for each in shelf.do("GET", MODELS, params={"search": "a_b"})["items"]] == ["other", "a_b"]


def test_a_version_and_its_lineage_outlive_the_cleanup_of_its_run(shelf):
    run = shelf.ended("trained", details={"inputs": {"parameters": [{"name": "rate", "value": "0.1"}]}})
    before = shelf.do("POST", f"{CHURN}/versions", json={"run": run})
    assert (before["run_id"], before["lineage"]["tasks"][0]["parameters"]) == (run, {"rate": "0.1"})

    shelf.keep(artifact_days=30)
    shelf.sweep()
    assert shelf.files() == []
    assert "Resubmit the run" in shelf.request("POST", f"{CHURN}/versions", json={"run": run}).text
    assert shelf.version(1) == before
    shelf.do("DELETE", f"/runs/{run}")

    shelf.refusal("GET", f"/runs/{run}", 404)
    assert shelf.version(1) == before | {"run_id": None, "run_name": None}
    assert shelf.content(1, "model") == b"12345"


def test_lineage_keeps_no_credentials_of_an_input(shelf):
    address = {"name": "data", "http": {"url": "https://me:secret@data.example/rows.csv?token=secret"}}
    run = shelf.ended("trained", details={"inputs": {"artifacts": [address]}})
    lineage = shelf.do("POST", f"{CHURN}/versions", json={"run": run})["lineage"]
    assert lineage["tasks"][0]["inputs"][0]["location"] == "https://data.example/rows.csv"

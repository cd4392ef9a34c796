import io
import os
import random
import tarfile

import pytest

from cubeyard.client import ConflictError, InvalidInputError, NotFoundError
from tests.api.workflows import shell, steps, with_artifacts, workflow
from tests.client.conftest import ended


def tree(folder):
    return {str(each.relative_to(folder)): each.is_file() and each.read_bytes() for each in folder.rglob("*")}


def saving(script, **artifacts):
    outputs = [{"name": name, "path": path, **more} for name, (path, more) in artifacts.items()]
    return workflow(steps("make"), shell(script, "make", outputs={"artifacts": outputs}))


def test_artifacts_come_back_as_the_task_wrote_them(client, tmp_path):
    run = ended(client, with_artifacts())
    assert [(each.name, each.task) for each in run.artifacts()] == [
        (name, "make") for name in ("page", "folder", "packed")
    ]
    assert [run.artifact(name).read_text() for name in ("page", "report", "packed")] == ["<script>", "<script>", "bee"]
    saved = run.artifact("folder").download(tmp_path / "new")
    assert (saved, tree(saved)) == (
        tmp_path / "new/folder",
        {'训"练.html': b"<script>", "deep": False, "deep/b": b"bee"},
    )
    assert tarfile.is_tarfile(run.artifact("packed", "make").download(tmp_path, unpack=False))
    with pytest.raises(IsADirectoryError):
        run.artifact("folder").read_bytes()
    with pytest.raises(NotFoundError, match="They have: page, folder, packed"):
        run.artifact("absent")

    (saved / "mine").touch()
    with pytest.raises(FileExistsError, match="overwrite=True"):
        run.artifact("folder").download(tmp_path / "new")
    assert "mine" in tree(saved)
    assert "mine" not in tree(run.artifact("folder").download(tmp_path / "new", overwrite=True))
    assert os.listdir(tmp_path / "new") == ["folder"]


def test_only_the_platforms_own_packing_is_undone(client, tmp_path):
    script = "mkdir /tmp/d; echo one > /tmp/d/only; tar -czf /tmp/own.tgz -C /tmp d; tar -cf /tmp/own.tar -C /tmp d"
    plain, zipped = {"archive": {"none": {}}}, {"archive": {"zip": {}}}
    own = {"tgz": ("/tmp/own.tgz", plain), "tar": ("/tmp/own.tar", plain), "twice": ("/tmp/own.tgz", {})}
    run = ended(client, saving(script, packed=("/tmp/d", {}), zipped=("/tmp/d", zipped), **own))
    assert [tree(run.artifact(name).download(tmp_path)) for name in ("packed", "zipped")] == [{"only": b"one\n"}] * 2
    for name in own:
        with tarfile.open(fileobj=io.BytesIO(run.artifact(name).read_bytes())) as archive:
            assert archive.getnames() == ["d", "d/only"]


def test_no_artifact_reaches_outside_its_folder(client, tmp_path):
    (tmp_path / "mine").write_text("mine")
    script = f"mkdir /tmp/d; cd /tmp/d; echo a > a; ln -s a near; ln -s ../mine up; ln -s {tmp_path}/mine far"
    artifact = ended(client, saving(script, links=("/tmp/d", {}))).artifact("links")
    with pytest.warns(UserWarning, match="left out: 'far', 'up'"):
        assert tree(artifact.download(tmp_path)) == {"a": b"a\n", "near": b"a\n"}

    before = tree(tmp_path)
    for entry, link, cause in (
        ("../../mine", "", "leads out"),
        ("links", str(tmp_path / "mine"), "only a symbolic link"),
    ):
        member, packed = tarfile.TarInfo(entry), io.BytesIO()
        member.type, member.linkname = tarfile.SYMTYPE if link else tarfile.REGTYPE, link
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            archive.addfile(member)
        query = {"path": f"artifacts/{artifact.key}", "overwrite": True}
        client.request("PUT", "/projects/default/storage/content", query=query, body=packed.getvalue())
        with pytest.raises(OSError, match=cause):
            artifact.download(tmp_path, overwrite=True)
        assert tree(tmp_path) == before


def test_transfers_outlast_cuts(relay, relayed, name, tmp_path):
    data = random.Random(1).randbytes(1_000_000)
    (tmp_path / "data").write_bytes(data)
    relay.cut("PUT")
    path = relayed.files.upload(tmp_path / "data", f"{name}/", overwrite=True)
    assert path == f"/workspaces/shared/{name}/data"
    relay.cut("GET /api/v1/projects/default/files/content", after=400_000, times=2)
    assert relayed.files.download(path, tmp_path / "back").read_bytes() == data
    assert relay.count("Range: bytes=") == 2

    artifact = ended(relayed, saving(f"cp '{path}' /tmp/copy", copy=("/tmp/copy", {}))).artifact("copy")
    relay.cut("/artifacts/copy", after=400_000)
    assert (artifact.read_bytes() == data, relay.count("/artifacts/copy")) == (True, 2)


@pytest.mark.parametrize("area", ["files", "private_files"])
def test_a_folder_goes_to_a_workspace_and_back(client, area, name, tmp_path):
    files, local = getattr(client, area), tmp_path / name
    (local / "deep/empty").mkdir(parents=True)
    (local / "deep/训 练.csv").write_text("a,b\n")
    (local / "nothing").touch()
    expected = tree(local)
    (local / "circle").symlink_to(".")
    with pytest.warns(UserWarning, match="circle"):
        path = files.upload(local)
    (local / "circle").unlink()
    assert tree(files.download(path, tmp_path / "back")) == expected
    assert [(each.name, each.kind) for each in files.list(name)] == [("deep", "folder"), ("nothing", "file")]

    for repeat in (lambda: files.upload(local), lambda: files.write(f"{name}/nothing", "new")):
        with pytest.raises(ConflictError):
            repeat()
    assert files.download(files.write(f"{name}/nothing", "新", overwrite=True), tmp_path).read_text() == "新"
    assert files.download(files.upload(local, overwrite=True) + "/nothing", tmp_path, overwrite=True).read_text() == ""
    for outside in ("/etc/hosts", "../1/a"):
        with pytest.raises(InvalidInputError):
            files.write(outside, "")
    with pytest.raises(FileNotFoundError):
        files.upload(tmp_path / "missing")
    files.delete(path)
    with pytest.raises(NotFoundError):
        files.download(path, tmp_path)

import gzip
import io
import os
import tarfile
import zipfile

import pytest

from cubeyard.archives import ArchiveError, UnpackLimits, unpack
from myapp.engine.events import InputsStaged
from myapp.storage.keys import artifact_key
from tests.compute.harness import sh, tgz

TREE = "mkdir -p /tmp/d/sub /tmp/d/empty; cd /tmp/d; echo 1 > .a; echo 2 > 'sub/训 b'; echo x > run; chmod 755 run"
LISTING = "cd /data/in; find . | LC_ALL=C sort | tr '\\n' ' '"


def producing(script, **artifact):
    return {"container": sh(script), "outputs": {"artifacts": [{"name": "out", **artifact}]}}


def consuming(script, **artifact):
    return {"container": sh(script), "inputs": {"artifacts": [{"name": "in", "path": "/data/in", **artifact}]}}


def link(name, target, kind=tarfile.SYMTYPE):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, target
    return info


@pytest.mark.parametrize(
    ("archive", "suffix"), [({}, "tgz"), ({"tar": {"compressionLevel": 0}}, "tgz"), ({"zip": {}}, "zip")]
)
def test_a_folder_passes_with_its_modes_and_links(machine, archive, suffix):
    task = machine.start(producing(f"{TREE}; ln -s run link", path="/tmp/d", archive=archive, globalName="g"))
    (saved,) = machine.wait(task).outputs["artifacts"]
    assert (saved["s3"], saved["globalName"]) == ({"key": f"wf/{task.pod_name}/out.{suffix}"}, "g")
    template = consuming(f"{LISTING}; test -x run; readlink link", s3=saved["s3"], archive=archive)
    assert machine.result(template) == ". ./.a ./empty ./link ./run ./sub ./sub/训 b run"


def test_an_unpacked_folder_is_stored_by_prefix(machine):
    ended = machine.run(producing(TREE, path="/tmp/d/", archive={"none": {}}, gcs={"key": "/own//folder/"}))
    assert ended.outputs["artifacts"][0]["s3"] == {"key": "/own//folder/"}
    machine.put("own/folder-two", b"not part of it")
    assert machine.result(consuming(LISTING, oss={"key": "own/folder"})) == ". ./.a ./run ./sub ./sub/训 b "
    assert machine.result(consuming("cat /data/in", azure={"blob": "own/folder"}, subPath="sub/训 b")) == "2"


def test_staging_is_reported_and_an_input_is_a_copy(machine):
    machine.put("plain", b"12345")
    for _ in range(2):
        task = machine.start(consuming("cat /data/in; echo changed > /data/in", s3={"key": "plain"}))
        assert machine.wait(task).outputs["result"] == "12345"
    staged = machine.reports_of(task)[0]
    assert (type(staged), staged.artifacts, staged.size) == (InputsStaged, 1, 5)


def test_only_a_gzipped_tar_is_unpacked_unasked(machine):
    for content, archive in ((gzip.compress(b"a,b\n" * 500), {}), (b"", {}), (tgz(("f", b"x")), {"none": {}})):
        machine.put("opaque", content)
        assert int(machine.result(consuming("wc -c < /data/in", s3={"key": "opaque"}, archive=archive))) == len(content)


def test_several_top_level_entries_fill_the_path_and_take_the_mode(machine):
    machine.put("two", tgz(("a", b"1"), ("d/b", b"2")))
    template = consuming("test -x /tmp/d/b; cat /tmp/a", path="/tmp", s3={"key": "two"}, mode=0o750, recurseMode=True)
    assert machine.result(template) == "1"


def test_inputs_and_outputs_meet_on_a_volume(machine):
    template = consuming("echo more >> /mnt/v/f", path="/mnt/v/f", raw={"data": "raw\n"})
    template["container"]["volumeMounts"] = [{"name": "v", "mountPath": "/mnt/v"}]
    template["outputs"] = {"artifacts": [{"name": "out", "path": "/mnt"}]}
    saved = machine.run(template, volumes=[{"name": "v", "emptyDir": {}}]).outputs["artifacts"][0]
    assert machine.result(consuming("cat /data/in/v/f", s3=saved["s3"])) == "raw\nmore"


@pytest.mark.parametrize("location", [{}, {"s3": {"key": "absent"}}])
def test_an_absent_input_is_an_error_unless_optional(machine, location):
    assert machine.result(consuming("test ! -e /data/in", optional=True, **location)) == ""
    ended = machine.run(consuming("true", **location))
    assert (ended.phase, ended.diagnosis.reason, ended.outputs) == ("Error", "InputNotFound", None)


def test_a_key_cannot_leave_its_project(machine):
    machine.storage.put_stream(artifact_key(2, "theirs"), io.BytesIO(b"x"))
    key = {"key": "../../2/artifacts/theirs"}
    assert machine.run(consuming("true", s3=key)).diagnosis.reason == "InputUnreadable"
    assert machine.run(producing("touch /tmp/f", path="/tmp/f", s3=key)).diagnosis.reason == "OutputNotSaved"


def test_an_absent_output_is_an_error_unless_optional(machine):
    assert "artifacts" not in machine.run(producing("true", path="/tmp/f", optional=True)).outputs
    ended = machine.run(producing("true", path="/tmp/f"))
    assert (ended.phase, ended.diagnosis.reason, ended.outputs["exitCode"]) == ("Error", "OutputNotFound", "0")


def test_a_failed_task_keeps_its_outputs_and_its_own_failure(machine):
    parameters = [
        {"name": "missing", "valueFrom": {"path": "/tmp/no"}},
        {"name": "written", "valueFrom": {"path": "/tmp/v"}, "globalName": "g"},
        {"name": "defaulted", "valueFrom": {"path": "/tmp/no", "default": "d"}},
    ]
    template = {"container": sh("printf 'x\\n\\n' > /tmp/v; exit 4"), "outputs": {"parameters": parameters}}
    ended = machine.run(template)
    assert (ended.phase, ended.message) == ("Failed", "main: Error (exit code 4)")
    assert ended.outputs["parameters"] == [{**parameters[1], "value": "x\n"}, {**parameters[2], "value": "d"}]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("head -c 1048577 /dev/zero > /tmp/v", "OutputTooLarge"),
        ("mkfifo /tmp/v", "OutputNotFound"),
        ("mkdir /tmp/v", "OutputNotFound"),
        ("ln -s v /tmp/v", "OutputNotFound"),
    ],
)
def test_an_unusable_parameter_is_a_clear_error(machine, script, reason):
    ended = machine.run(
        {"container": sh(script), "outputs": {"parameters": [{"name": "v", "valueFrom": {"path": "/tmp/v"}}]}}
    )
    assert (ended.phase, ended.diagnosis.reason) == ("Error", reason)


def test_an_output_link_is_resolved_inside_the_task(machine, tmp_path):
    (tmp_path / "host").write_text("the host's")
    saved = machine.run(producing("echo own > /tmp/real; ln -s /tmp/real /tmp/l", path="/tmp/l")).outputs["artifacts"][
        0
    ]
    assert machine.result(consuming("cat /data/in", s3=saved["s3"])) == "own"
    spelled = f"/''{str(tmp_path)[1:]}/host"  # the quotes keep it from being rewritten
    for target in (spelled, "../" * 20 + spelled):
        assert machine.run(producing(f"ln -s {target} /tmp/l", path="/tmp/l")).diagnosis.reason == "OutputNotFound"
    script = f"mkdir /tmp/d; ln -s {spelled} /tmp/d/l; touch /tmp/d/f"
    key = machine.run(producing(script, path="/tmp/d", archive={"none": {}})).outputs["artifacts"][0]["s3"]["key"]
    assert [stored.key.rpartition("/")[2] for stored in machine.storage.list(artifact_key(1, key))] == ["f"]


def test_an_input_is_not_placed_through_a_link_to_the_host(machine, tmp_path):
    machine.put("linked", tgz(("keep", b""), link("out", str(tmp_path))))
    template = consuming("true", s3={"key": "linked"})
    template["inputs"]["artifacts"].append({"name": "second", "path": "/data/in/out/f", "raw": {"data": "x"}})
    assert machine.run(template).phase == "Succeeded"
    assert os.listdir(tmp_path) == []


def test_logs_become_artifacts_when_asked(machine):
    task = machine.start({"container": sh("echo hi")}, archive_logs=True)
    key = f"wf/{task.pod_name}/main.log"
    assert machine.wait(task).outputs["artifacts"] == [{"name": "main-logs", "s3": {"key": key}}]
    assert machine.result(consuming("cat /data/in", s3={"key": key})) == "hi"


def unpacked(tmp_path, content, kind="tar", **limits):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/archive").write_bytes(content)
    unpack(str(tmp_path / "work/archive"), str(tmp_path / "work/target"), kind, UnpackLimits(**limits))
    return tmp_path / "work/target"


def zipped(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, "x")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("tar", tgz(("../../escaped", b"x"))),
        ("tar", tgz(link("up", "../.."), ("up/escaped", b"x"))),
        ("tar", tgz(link("up", "../.."), link("up/escaped", "x"))),
        ("tar", tgz(link("f", "../../escaped"), ("f", b"x"))),
        ("tar", tgz(link("f", "../archive", tarfile.LNKTYPE), ("f", b"x"))),
        ("zip", zipped("../../escaped")),
    ],
    ids=["dots", "file-through-link", "link-through-link", "file-over-link", "hard-link", "zip"],
)
def test_an_archive_cannot_write_outside_its_target(tmp_path, kind, content):
    with pytest.raises(ArchiveError):
        unpacked(tmp_path, content, kind)
    assert os.listdir(tmp_path) == ["work"]


def test_an_absolute_entry_lands_inside(tmp_path):
    target = unpacked(tmp_path, tgz((f"{tmp_path}/escaped", b"x"), ("other", b"")))
    assert (target / str(tmp_path)[1:] / "escaped").exists()
    assert os.listdir(tmp_path) == ["work"]


@pytest.mark.parametrize(
    ("content", "limits", "words"),
    [
        (tgz(("a", b"0" * 600), ("b", b"0" * 600)), {"size": 1000}, "more than 1,000 bytes"),
        (tgz(("a", b""), ("b", b""), ("c", b"")), {"entries": 2}, "more than 2 entries"),
        (tgz(("a", b""), ("n" * 3_000_000, b"")), {}, "headers is larger"),
        (tgz(("a", bytes(range(256)) * 999))[:-400], {}, "not a sound tar"),
        (b"text", {}, "not a sound tar"),
    ],
    ids=["size", "entries", "header", "cut", "text"],
)
def test_an_oversized_or_damaged_archive_is_refused(tmp_path, content, limits, words):
    with pytest.raises(ArchiveError, match=words):
        unpacked(tmp_path, content, **limits)

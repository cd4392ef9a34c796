import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from myapp.compute.local.runner.rewriting import Rewriter
from tests.compute.harness import sh, until

only_namespaces = pytest.mark.parametrize("way", ["namespaces"], indirect=True)


def parameter(path):
    return {"parameters": [{"name": "v", "valueFrom": {"path": path}}]}


def value(ended):
    assert ended.phase == "Succeeded", ended
    return ended.outputs["parameters"][0]["value"]


def mounting(script, *mounts, **fields):
    return {"container": sh(script, volumeMounts=list(mounts)), **fields}


@pytest.mark.parametrize(
    "folder",
    ["", "/tmp", "/mnt/out", "/data", "/src", "/home/x", "/etc", "/usr/local/share", "/var/log/app", "/opt/ml"],
)
def test_tasks_side_by_side_each_have_their_own_path(machine, folder):
    path = f"{folder}/{uuid.uuid4().hex}"
    script = f'mkdir -p "$(dirname {path})"; test ! -e {path}; echo $0 > {path}'
    containers = [{"command": ["sh", "-ec", script, str(number)]} for number in range(3)]
    tasks = [machine.start({"container": container, "outputs": parameter(path)}) for container in containers]
    assert [value(machine.wait(task)) for task in tasks] == ["0", "1", "2"]
    assert not os.path.exists(path)


def test_a_task_finds_nothing_of_the_one_before(new_machine):
    machine = new_machine()
    name = uuid.uuid4().hex
    for place in (f"/tmp/{name}", name, f"$HOME/{name}", f"/var/tmp/{name}"):
        for script in ("true", f"test ! -e {place}; touch {place}", f"test ! -e {place}"):
            machine.result({"container": sh(script)})
    machine.result({"script": {"command": ["sh"], "source": "# private"}})
    machine.result({"container": sh("test ! -e /argo/staging/script")})


def test_the_default_working_directory_is_the_root(machine):
    assert value(machine.run({"container": sh("pwd > result.txt"), "outputs": parameter("/result.txt")})) == "/"


@pytest.mark.parametrize("folder", ["/tmp/made/here", "/app", "/usr/src/app"])
def test_a_working_directory_is_made_and_keeps_its_name(machine, folder):
    ended = machine.run({"container": sh("echo $PWD | tee out", workingDir=folder), "outputs": parameter("out")})
    assert (value(ended), ended.outputs["result"]) == (folder, folder)


def test_the_parent_of_an_output_is_left_for_the_task_to_make(machine):
    source = "import os\nos.mkdir('/mnt/out')\nopen('/mnt/out/' + 'part', 'w').write('x')"
    script = {"command": ["python"], "source": source}
    assert value(machine.run({"script": script, "outputs": parameter("/mnt/out/part")})) == "x"


@pytest.mark.parametrize("path", ["/bin/cubeyard-tool", "/usr/local/bin/cubeyard-tool"])
def test_a_program_can_be_placed_among_the_systems(machine, path):
    artifact = {"name": "tool", "path": path, "mode": 0o755, "raw": {"data": "#!/bin/sh\necho ran | cat"}}
    template = {"container": sh(f"{path}; cubeyard-tool"), "inputs": {"artifacts": [artifact]}}
    assert machine.result(template) == "ran\nran"
    assert not os.path.exists(path)


def test_a_host_file_can_be_an_output_without_being_changed(new_machine, tmp_path):
    (tmp_path / "seen").mkdir()
    (file := tmp_path / "seen/file").write_text("host ")
    machine = new_machine(visible=[file.parent])
    ended = machine.run({"container": sh(f"echo task >> {file}"), "outputs": parameter(str(file))})
    assert (value(ended), file.read_text()) == ("host task", "host ")


@only_namespaces
@pytest.mark.parametrize(("isolation", "phase"), [("auto", "Succeeded"), ("namespaces", "Error")])
def test_where_namespaces_are_forbidden_only_auto_falls_back(way, tmp_path, isolation, phase):
    tasks = [{"template": {"container": sh("echo 1 > /tmp/v"), "outputs": parameter("/tmp/v")}}]
    (tmp_path / "tasks.json").write_text(json.dumps(tasks))
    # The limit belongs to the new user namespace, so it leaves the machine's alone.
    forbid = ["unshare", "-Ur", "sh", "-ec", 'echo 0 > /proc/sys/user/max_mnt_namespaces; exec "$@"', "sh"]
    driver = [sys.executable, "-m", "tests.compute.driver", tmp_path / "home", isolation, tmp_path / "tasks.json"]
    assert subprocess.check_output(forbid + driver, cwd=Path(__file__).parents[2], text=True).split()[1:] == [phase]


def test_a_home_with_spaces_and_quotes_does_not_break_scripts(new_machine, tmp_path):
    machine = new_machine(tmp_path / "My Files" / "it's $here")
    script = "echo /tmp/a > /data/f; find /data -type f > /tmp/v; cat /data/f >> /tmp/v"
    template = mounting(script, {"name": "v", "mountPath": "/data"}, outputs=parameter("/tmp/v"))
    volumes = [{"name": "v", "persistentVolumeClaim": {"claimName": "c"}}]
    assert value(machine.run(template, volumes=volumes, claims={"c": "claim"})) == "/data/f\n/tmp/a"


def test_a_program_on_path_under_a_private_folder_stays_visible(new_machine, tmp_path, monkeypatch):
    tools = tmp_path / "tools"
    (tools / "bin").mkdir(parents=True)
    (tools / "greeting").write_text("hello")
    (tools / "bin/greet").write_text('#!/bin/sh\ncat "$(dirname "$0")/../greeting"')
    (tools / "bin/greet").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tools}/bin:{os.environ['PATH']}")
    machine = new_machine()
    assert machine.result({"container": sh(f"greet; {tools}/bin/greet")}) == "hellohello"
    outputs = {"artifacts": [{"name": "all", "path": "/tmp"}]}
    saved = machine.run({"container": sh("touch /tmp/mine"), "outputs": outputs}).outputs["artifacts"][0]
    inputs = {"artifacts": [{**saved, "path": "/in"}]}
    assert machine.result({"container": sh("ls /in"), "inputs": inputs}) == "mine"


def test_a_volume_over_the_interpreters_folder_leaves_it_usable(machine):
    folder = "/" + Path(sys.prefix).parts[1]
    if folder in ("/usr", "/opt"):
        folder = "/work"
    template = mounting(
        f"echo ok > {folder}/f; python -c 'import cubeyard'; cat {folder}/f", {"name": "v", "mountPath": folder}
    )
    assert machine.result(template, volumes=[{"name": "v", "emptyDir": {}}]) == "ok"


@only_namespaces
def test_the_home_is_hidden_inside_a_visible_folder_and_a_host_path(new_machine, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/key").write_text("secret")
    (tmp_path / "notes").write_text("seen")
    machine = new_machine(visible=[tmp_path])
    for _ in range(2):
        assert machine.result({"container": sh(f"cat {tmp_path}/notes; ls -A {tmp_path}/home")}) == "seen"
    assert machine.run({"container": sh(f"touch {tmp_path}/new")}).phase == "Failed"
    template = mounting("cat /host/notes; ls -A /host/home", {"name": "v", "mountPath": "/host"})
    assert machine.result(template, volumes=[{"name": "v", "hostPath": {"path": str(tmp_path)}}]) == "seen"
    template = {"container": sh(f"ls {tmp_path} > {tmp_path}/out"), "outputs": parameter(f"{tmp_path}/out")}
    assert value(machine.run(template)) == "notes\nout"


@only_namespaces
def test_undeclared_paths_are_private_or_read_only(machine):
    name = uuid.uuid4().hex
    script = f"mkdir /{name} /home/{name} /var/{name}; ! touch /usr/{name}; ! touch /etc/{name}"
    machine.result({"container": sh(script)})
    assert not any(os.path.exists(f"{folder}/{name}") for folder in ("", "/home", "/var", "/usr", "/etc"))


@only_namespaces
def test_a_read_only_mount_cannot_be_written(machine):
    template = mounting("touch /data/x", {"name": "v", "mountPath": "/data", "readOnly": True})
    ended = machine.run(template, volumes=[{"name": "v", "emptyDir": {}}])
    assert "Read-only" in machine.log(ended)


def test_a_claim_is_shared_between_tasks_until_it_is_discarded(machine):
    fields = {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "c"}}], "claims": {"c": "shared"}}
    machine.result(
        mounting("echo kept > /var/log/app/f", {"name": "v", "mountPath": "/var/log/app", "subPath": "a/b"}), **fields
    )
    assert machine.result(mounting("cat /w/a/b/f w/a/b/f", {"name": "v", "mountPath": "/w"}), **fields) == "kept\nkept"
    removal = machine.call(machine.backend.discard_claim, "shared")
    assert machine.result(mounting("ls /w", {"name": "v", "mountPath": "/w"}), **fields) == ""
    removal.result()
    assert not list(machine.options.volumes.glob(".*"))


def test_generated_volumes_hold_their_files(machine):
    sources = [
        {"secret": {"name": "s", "items": [{"key": "token", "path": "deep/t", "mode": 0o500}]}},
        {"downwardAPI": {"items": [{"path": "labels", "fieldRef": {"fieldPath": "metadata.labels"}}]}},
    ]
    volumes = [
        {"name": "c", "configMap": {"name": "m"}},
        {"name": "none", "configMap": {"name": "absent", "optional": True}},
        {"name": "p", "projected": {"sources": sources}},
    ]
    template = mounting(
        "cat /etc/config/k /etc/one.conf /p/deep/t /p/labels; ls /p/none; test -x /p/deep/t; test -s /etc/passwd",
        {"name": "c", "mountPath": "/etc/config"},
        {"name": "c", "mountPath": "/etc/one.conf", "subPath": "k"},
        {"name": "p", "mountPath": "/p"},
        {"name": "none", "mountPath": "/p/none"},
    )
    data = {"config_maps": {"m": {"k": b"v,"}}, "secrets": {"s": {"token": b"T,"}}, "labels": {"a": "b"}}
    assert machine.result(template, volumes=volumes, **data) == 'v,v,T,a="b"'


def test_no_secret_is_left_on_disk_after_release(new_machine):
    machine = new_machine()
    container = sh(
        "cp /keys/token /tmp/copy; mkdir /tmp/locked; cp /keys/token /tmp/locked; chmod 0 /tmp/locked",
        volumeMounts=[{"name": "s", "mountPath": "/keys"}],
        envFrom=[{"secretRef": {"name": "s"}}],
    )
    volumes = [{"name": "s", "secret": {"secretName": "s"}}]
    ended = machine.run({"container": container}, volumes=volumes, secrets={"s": {"token": b"hunter2"}})
    folder = machine.options.scratch / "run" / ended.task_id
    assert (ended.phase, folder.stat().st_mode & 0o077) == ("Succeeded", 0)
    machine.call(machine.backend.release, "run", ended.task_id)
    until(lambda: not folder.exists())
    files = (Path(place, name) for place, _, names in os.walk(machine.home) for name in names)  # spares come and go
    assert not [path for path in files if path.is_file() and b"hunter2" in path.read_bytes()]
    machine.call(machine.backend.discard_run, "run").result()
    assert not folder.parent.exists()


def test_a_host_path_is_the_hosts(machine, tmp_path):
    volumes = [{"name": "v", "hostPath": {"path": str(tmp_path / "new"), "type": "DirectoryOrCreate"}}]
    machine.result(mounting("echo out > /h/f", {"name": "v", "mountPath": "/h"}), volumes=volumes)
    assert (tmp_path / "new/f").read_text() == "out\n"


def test_a_bad_volume_is_an_error(machine, tmp_path):
    (tmp_path / "volume").mkdir()
    (tmp_path / "volume/out").symlink_to(tmp_path)
    for source, mount, words in [
        ({"emptyDir": {}}, {"subPath": "../x"}, "leads out"),
        ({"hostPath": {"path": str(tmp_path / "volume")}}, {"subPath": "out"}, "leads out"),
        ({"emptyDir": {}}, {"name": "other"}, "not found"),
        ({"nfs": {"server": "s", "path": "/"}}, {}, "`nfs`"),
        ({"hostPath": {"path": str(machine.home / "storage")}}, {}, "platform's own"),
        ({"hostPath": {"path": str(tmp_path / "no"), "type": "File"}}, {}, "not a File"),
        ({"persistentVolumeClaim": {"claimName": "c"}}, {}, "`c` does not exist"),
    ]:
        ended = machine.run(
            mounting("true", {"name": "v", "mountPath": "/v", **mount}), volumes=[{"name": "v", **source}]
        )
        assert (ended.phase, words in ended.message) == ("Error", True), ended


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        "cat {}/x >{}/y",
        "--out={},{}",
        "open(f'{}/x')",
        'open(r"{}/x")',
        "cc -I{}",
        "a:{}",
        "${{OUT:-{}/x}}",
        "file://{}/x",
        "'--out=' + '{}'",
        "head -n 8 {}",
        "N=8 {}/run",
        "printf 'a\\n{}'",
    ],
)
def test_rewriting_finds_a_path(text):
    assert Rewriter({"/data": "/r/data"}).apply(text.format("/data", "/data")) == text.format("/r/data", "/r/data")


@pytest.mark.parametrize(
    "text",
    [
        "/database",
        "/data.csv",
        "/my/data",
        "./data",
        "http://data/x",
        "http://h:80/data",
        "${D}/data",
        '"$D"/data',
        "$(pwd)/data",
        "/data/keep/x",
        'bucket + "/data/x"',
        "url += '/data'",
        "'s3://b' + '/data'",
        "print(8 /data)",
    ],
)
def test_rewriting_leaves_other_text_alone(text):
    assert Rewriter({"/data": "/r/data", "/data/keep": "/data/keep"}).apply(text) == text


def test_an_output_at_a_system_folder_holds_its_public_files_and_what_the_task_adds(machine):
    outputs = {"artifacts": [{"name": "etc", "path": "/etc", "archive": {"none": {}}}]}
    ended = machine.run({"container": sh("echo mine > /etc/added-by-a-task"), "outputs": outputs})
    saved = {path.name for path in machine.home.glob("storage/**/etc/*")}
    assert (ended.phase, Path("/etc/added-by-a-task").exists()) == ("Succeeded", False)
    assert {"passwd", "added-by-a-task"} <= saved
    assert "shadow" not in saved

"""A task in its image."""

import tarfile

import pytest

from myapp.compute.tasks import PRIVATE_WORKSPACE, WorkspaceMount
from myapp.storage.keys import artifact_key
from tests.compute.harness import tgz


@pytest.fixture(scope="module")
def opinionated(podman):
    lines = ('ENTRYPOINT ["echo", "entry"]', 'CMD ["own"]', "USER 1000", "WORKDIR /mnt", "ENV A=image", "ENV B=image")
    return podman.derive(
        "localhost/opinionated:test", *lines, "ENV PYTHONUNBUFFERED=no", "ENV NVIDIA_VISIBLE_DEVICES=all"
    )


def values(ended):
    return {each["name"]: each["value"] for each in ended.outputs["parameters"]}


def from_paths(**paths):
    return [{"name": name, "valueFrom": {"path": path, "default": "absent"}} for name, path in paths.items()]


@pytest.mark.parametrize(
    ("fields", "printed"),
    [({}, "entry own"), ({"args": ["given"]}, "entry given"), ({"command": ["echo", "--name=x"]}, "--name=x")],
)
def test_command_and_args_replace_the_entrypoint_and_the_command_as_in_kubernetes(
    machine, opinionated, fields, printed
):
    assert machine.result({"container": {"image": opinionated, **fields}}) == printed


def test_the_image_gives_the_user_the_folder_and_the_variables_that_the_template_does_not(machine, sh, opinionated):
    script = "echo $(id -u) $PWD $A $B $PYTHONUNBUFFERED $NVIDIA_VISIBLE_DEVICES $PIP_DISABLE_PIP_VERSION_CHECK"
    container = sh(script, image=opinionated, env=[{"name": "B", "value": "own"}])
    assert machine.result({"container": container}) == "1000 /mnt image own no void 1"


def test_a_relative_output_lies_in_the_images_working_folder(machine, sh, opinionated):
    container = sh("echo found > out", image=opinionated, securityContext={"runAsUser": 0})
    assert values(machine.run({"container": container, "outputs": {"parameters": from_paths(a="out")}})) == {
        "a": "found"
    }


def test_a_script_runs_as_the_named_user_in_a_working_folder_that_is_made_for_it(machine, opinionated):
    script = {"image": opinionated, "command": ["sh"], "source": "echo $(id -u):$(id -g) $PWD", "workingDir": "/a/b c"}
    script["securityContext"] = {"runAsUser": 7, "runAsGroup": 8}
    assert machine.result({"script": script}) == "7:8 /a/b c"


def test_variables_arrive_byte_for_byte_and_secrets_are_in_no_command_line_or_log(
    new_machine, fake_program, sh, tmp_path
):
    fake_program("podman", f'echo "$@" >> {tmp_path}/calls; PATH=${{PATH#*:}} exec podman "$@"')
    given = {"LINES": "one\ntwo \r\n", "ODD": " '\"#\\ 训练=* ", "EMPTY": "", "LONG": "x" * 70_000}
    container = sh('printf "%s|" "$LINES" "$ODD" "${EMPTY-unset}" "$LONG" "$TOKEN" "$KEY" > /out; echo "$TOKEN"')
    container["env"] = [{"name": name, "value": value} for name, value in given.items()]
    secrets = {"TOKEN": b"hunter2-hunter2", "KEY": b"first-line-of-key\nsecond"}
    machine, template = new_machine(), {"container": container, "outputs": {"parameters": from_paths(out="/out")}}
    ended = machine.run(template, secret_environment=secrets, masked=list(secrets.values()), keep_result=False)
    assert values(ended)["out"].split("|")[:-1] == [*given.values(), *map(bytes.decode, secrets.values())]
    assert machine.log(ended) == "***\n"
    kept = [(tmp_path / "calls"), *(path for path in machine.options.scratch.rglob("*") if path.name != "out")]
    assert "create" in kept[0].read_text()
    for text in (path.read_bytes() for path in kept if path.is_file()):
        assert b"hunter2" not in text
        assert b"first-line" not in text


def test_inputs_and_outputs_may_lie_anywhere(machine, podman, sh):
    machine.put("in.tgz", tgz(("data/a", b"from the archive")))
    script = """
        cat /etc/given,1 /mnt/volume/deep/data/a > /result
        mkdir -p /real/folder; echo nested > /real/folder/file; ln -s /real /link; ln -s /result /real/folder/away
        echo shared > /mnt/volume/file; ln -s /result /mnt/volume/link; ln -s /etc/passwd /machines
    """
    outputs = from_paths(
        result="/result",
        through_link="/link/folder/file",
        away="/real/folder/away",
        in_volume="/mnt/volume/file",
        out_of_volume="/mnt/volume/link",
        missing="/nothing/here",
        of_the_machine="/machines",
    )
    inputs = [
        {"name": "raw", "path": "/etc/given,1", "raw": {"data": "raw, "}},
        {"name": "packed", "path": "/mnt/volume/deep/data", "s3": {"key": "in.tgz"}},
    ]
    template = {
        "container": sh(script, volumeMounts=[{"name": "v", "mountPath": "/mnt/volume"}]),
        "inputs": {"artifacts": inputs},
        "outputs": {"parameters": outputs, "artifacts": [{"name": "folder", "path": "/real/folder"}]},
    }
    ended = machine.run(template, volumes=[{"name": "v", "emptyDir": {}}])
    assert ended.phase == "Succeeded", ended
    assert values(ended) == {
        **dict.fromkeys(("result", "away", "out_of_volume"), "raw, from the archive"),
        **dict.fromkeys(("missing", "of_the_machine"), "absent"),
        "through_link": "nested",
        "in_volume": "shared",
    }
    key = artifact_key(1, ended.outputs["artifacts"][0]["s3"]["key"])
    with machine.storage.open(key) as file, tarfile.open(fileobj=file) as archive:
        assert archive.getnames() == ["folder", "folder/away", "folder/file"]
    assert podman.containers() == []


def test_a_user_other_than_root_can_write_to_volumes_and_workspaces_but_not_to_secrets(machine, sh, opinionated):
    mounts = [{"name": name, "mountPath": f"/{name}"} for name in ("empty", "claim", "secret")]
    volumes = [
        {"name": "empty", "emptyDir": {}},
        {"name": "claim", "persistentVolumeClaim": {"claimName": "data"}},
        {"name": "secret", "secret": {"secretName": "keys"}},
    ]
    script = """
        for folder in /empty /claim $CUBEYARD_PRIVATE_WORKSPACE $CUBEYARD_PACKAGE_CACHE; do cp /secret/key $folder; done
        touch /secret/new 2>&1 || true
    """
    printed = machine.result(
        {"container": sh(script, image=opinionated, volumeMounts=mounts)},
        volumes=volumes,
        claims={"data": "claim-1"},
        secrets={"keys": {"key": b"k"}},
        workspaces=[WorkspaceMount(PRIVATE_WORKSPACE, "1/2")],
    )
    assert "Read-only file system" in printed
    for folder in ("volumes/claim-1", "workspaces/1/2", "packages/1"):
        assert (machine.home / folder / "key").read_text() == "k"


def test_the_home_is_hidden_inside_a_host_path_and_visible_paths_are_read_only(new_machine, sh, tmp_path):
    (shown := tmp_path / "shown").mkdir()
    (shown / "file").write_text("seen\n")
    script = f"ls /host /host/home; cat {shown}/file; touch {shown}/new 2>/dev/null || echo refused"
    container = sh(script, volumeMounts=[{"name": "host", "mountPath": "/host"}])
    volumes = [{"name": "host", "hostPath": {"path": str(tmp_path)}}]
    printed = new_machine(mounted=[shown]).result({"container": container}, volumes=volumes)
    assert printed.split() == ["/host:", "home", "shown", "/host/home:", "seen", "refused"]


def test_what_a_container_writes_as_any_user_stays_the_platforms_to_remove(machine, podman, sh):
    """This matters where the tests, and so Podman, do not run as root."""
    container = podman.run("create", podman.busybox)
    (accounts := machine.home / "passwd").write_text("root:x:0:0::/:/bin/sh\nada:x:1234:100::/tmp:/bin/sh\n")
    podman.run("cp", accounts, f"{container}:/etc/passwd")
    podman.run("commit", "--quiet", "--change=USER ada", container, named := "localhost/named:test")
    podman.run("rm", container)
    mounts = {"volumeMounts": [{"name": "v", "mountPath": "/v"}]}
    template = {
        "initContainers": [sh("mkdir -m 700 /v/a; touch /v/a/file; chown -R 5:5 /v/a", name="init", **mounts)],
        "container": sh("mkdir -m 700 /v/b; touch /v/b/file; id -un", image=named, **mounts),
    }
    volumes = [{"name": "v", "persistentVolumeClaim": {"claimName": "c"}}]
    assert machine.result(template, volumes=volumes, claims={"c": "mixed"}) == "ada"
    for name in "ab":
        (machine.home / "volumes/mixed" / name / "file").unlink()

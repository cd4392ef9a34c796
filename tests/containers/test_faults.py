"""Each fault has its cause."""

import pytest

from myapp.compute.local.runner.contained.causes import program_fault, pull_fault
from myapp.compute.tasks import Login
from myapp.engine.events import Held, Ready, Warned
from tools.testcluster.registry import serving


@pytest.fixture(scope="module")
def private_image(podman):
    with serving(login=("ada", "open-sesame")) as registry:
        name = f"{registry.host.replace('127.0.0.1', 'localhost')}/team/tool:1"  # which Podman's settings do not trust
        podman.run("push", "--tls-verify=false", "--creds=ada:open-sesame", podman.busybox, name)
        yield name


def logins(image, password):
    return lambda project_id: {image.partition("/")[0]: Login("ada", password, is_insecure=True)}


def test_an_image_is_pulled_with_the_projects_login_which_is_not_kept(new_machine, podman, sh, private_image):
    machine = new_machine(logins=logins(private_image, "open-sesame"))
    first = machine.start({"container": sh("true", image=private_image)})
    assert machine.wait(first).phase == "Succeeded"
    assert [each.diagnosis.cause for each in machine.reports_of(first, Held)] == [
        f"its image `{private_image}` is being pulled"
    ]
    assert not list(machine.home.rglob("config.json"))

    other = new_machine(logins=logins(private_image, "wrong"))
    assert other.result({"container": sh("echo present", image=private_image)}) == "present"
    refused = other.run({"container": sh("true", image=private_image, imagePullPolicy="Always")})
    assert (refused.phase, refused.diagnosis.reason) == ("Error", "ImagePullDenied")
    absent = machine.run({"container": sh("true", image=f"{private_image}-denied")})
    assert absent.diagnosis.cause == f"its image `{private_image}-denied` does not exist in its registry"


def test_a_pull_can_be_stopped(new_machine, fake_program, sh):
    fake_program("podman", '[ $1 = pull ] && exec sleep 600; echo "Error: image not known" >&2; exit 125')
    machine = new_machine()
    task = machine.start({"container": sh("true", image="big:1")})
    machine.wait(task, Held)
    machine.stop(task)
    assert machine.wait(task).diagnosis.reason == "Stopped"


@pytest.mark.parametrize(
    ("fields", "reason", "words"),
    [
        ({"command": ["nope"]}, "ProgramNotFound", "`nope` is not in its image `localhost/busybox:test`"),
        ({"command": ["/etc/os-release"]}, "ProgramNotExecutable", "permission denied"),
        ({"image": "localhost/absent:1"}, "ImageNotFound", "`localhost/absent:1` is not on this machine"),
        ({"image": "absent:1", "imagePullPolicy": "Never"}, "ImageNotFound", "`imagePullPolicy` is `Never`"),
        ({"image": "--privileged"}, "InvalidImageName", "is not a valid name"),
        ({"image": "oci-archive:/tmp/image.tar"}, "InvalidImageName", "is not a valid name"),
        ({"args": ["a\0b"]}, "InvalidCommand", "argument 3 holds a NUL"),
        ({"args": ["x" * 200_000]}, "ArgumentTooLong", "argument 3 has 200,000 bytes"),
        ({"env": [{"name": "LD_PRELOAD", "value": "a\nb"}]}, "InvalidCommand", "the variable LD_PRELOAD"),
        ({"env": [{"name": "#A", "value": ""}]}, "InvalidCommand", "'#A'"),
    ],
)
def test_a_container_that_cannot_start_says_why(machine, podman, sh, fields, reason, words):
    diagnosis = machine.run({"container": sh("true") | fields}).diagnosis
    assert diagnosis.reason == reason, diagnosis
    assert words in diagnosis.cause
    assert podman.containers() == []


def test_a_console_whose_shell_is_missing_says_so(machine, sh):
    ended = machine.run({"container": sh("") | {"command": ["zsh"]}, "daemon": True}, console=True)
    assert (ended.diagnosis.reason, ended.outputs["exitCode"]) == ("ProgramNotFound", "64")
    assert not [each for each in machine.reports if each.task_id == ended.task_id and isinstance(each, Ready)]


def test_an_image_without_a_command_needs_one(machine, podman):
    image = podman.derive("localhost/idle:test", "CMD []")
    assert machine.run({"container": {"image": image}}).diagnosis.cause == "it has no `command`, nor has its image"


def test_no_mount_may_hold_the_engines_socket(new_machine, sh, tmp_path, monkeypatch):
    (tmp_path / "engine").mkdir()
    (tmp_path / "link").symlink_to("engine")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path / "engine"))
    container = sh("true", volumeMounts=[{"name": "v", "mountPath": "/v"}])
    volumes = [{"name": "v", "hostPath": {"path": str(tmp_path / "link")}}]
    assert "where a container engine listens" in new_machine().run({"container": container}, volumes=volumes).message


def test_what_needs_only_the_built_in_image_runs_as_a_process_until_that_is_built(machine, podman, sh):
    container = sh("[ -e /argo/python ] && echo process || echo container", image="cubeyard/runtime:0.1")
    ended = machine.wait(task := machine.start({"container": container}))
    assert ended.outputs["result"] == "process"
    assert "runs as a process" in machine.reports_of(task, Warned)[0].text
    mixed = machine.run({"container": container, "sidecars": [sh("true", name="other")]})
    assert "podman build -f docker/runtime.Dockerfile -t cubeyard/runtime:0.1 ." in mixed.diagnosis.next_step
    podman.run("tag", podman.busybox, "cubeyard/runtime:0.1")
    try:
        assert machine.result({"container": container}) == "container"
    finally:
        podman.run("untag", podman.busybox, "localhost/cubeyard/runtime:0.1")


def test_a_missing_engine_is_named(new_machine, sh, monkeypatch, tmp_path):
    container = sh("true")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        assert "`podman` is not on Cubeyard's PATH" in new_machine().run({"container": container}).diagnosis.cause


@pytest.mark.parametrize(
    ("verb", "complaint", "reason"),
    [
        ("image", "Error: database is locked", "EngineFailed"),
        ("create", "Error: mkdir /store/overlay: no space left on device", "DiskFull"),
        ("start", "Error: OCI runtime error: it broke", "EngineFailed"),
        ("cp", "Error: write /out: no space left on device", "DiskFull"),
    ],
)
def test_an_engine_that_fails_is_quoted_and_leaves_nothing(
    new_machine, podman, fake_program, sh, verb, complaint, reason
):
    template = {"container": sh("touch /out"), "outputs": {"artifacts": [{"name": "out", "path": "/out"}]}}
    fake_program("podman", f'[ $1 = {verb} ] && echo "{complaint}" >&2 && exit 125; PATH=${{PATH#*:}} exec podman "$@"')
    ended = new_machine().run(template)
    assert (ended.phase == "Succeeded", ended.diagnosis.reason) == (False, reason)
    assert complaint.removeprefix("Error: ") in ended.diagnosis.cause
    assert podman.containers() == []


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ('pinging container registry r.test: Get "https://r.test/v2/": dial tcp: no such host', "RegistryUnreachable"),
        ("x509: certificate signed by unknown authority", "RegistryUnreachable"),
        ("toomanyrequests: you have reached your pull rate limit", "ImagePullLimited"),
        ("no image found in manifest list for architecture amd64", "ImageNotFound"),
        ("reading manifest 1 in r.test/forbidden: manifest unknown", "ImageNotFound"),
    ],
)
def test_a_failed_pull_has_the_reason_that_it_has_on_kubernetes(said, reason):
    assert pull_fault("it", "r.test/forbidden:1", f"Error: {said}").fault["reason"] == reason


def test_an_image_that_fills_the_disk_says_so():
    said = "Error: copying docker://r.test/a:1: writing blob: write /bin/busybox: no space left on device"
    assert pull_fault("it", "r.test/a:1", said).fault["cause"] == "it does not fit on this machine's disk"


@pytest.mark.parametrize(
    "said",
    [
        "[FATAL tini (7)] exec nope failed: No such file or directory",
        "Error: crun: executable file `nope` not found in $PATH: No such file or directory: OCI runtime attempted",
    ],
)
def test_other_runtimes_words_for_a_missing_program_are_known(said):
    assert program_fault("nope", "its image", said).fault["reason"] == "ProgramNotFound"

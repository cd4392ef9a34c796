"""What the setting changes for users, and what is asked of each engine."""

import json
import shutil
import subprocess

import pytest

from myapp.cli.engine_checkups import examine
from myapp.compute.local.support import check_support
from myapp.compute.tasks import Login
from myapp.settings import Settings

# Answers as Docker does to the few questions that are asked, and keeps a record of them.
DOCKER = """
echo "$@" >> {folder}/calls
case "$1 $2" in
    "image inspect") [ -e {folder}/config.json ] || {{ echo "Error: No such image: $3" >&2; exit 1; }}
        echo '[{{"Id": "sha256:abc", "Config": {{"Entrypoint": null, "Cmd": ["serve"], "Env": null}}}}]';;
    "container inspect")
        echo '[{{"State": {{"Status": "exited", "StartedAt": "now", "Running": false, "ExitCode": 0, "Pid": 0}}}}]';;
    pull*) cp "$DOCKER_CONFIG/config.json" {folder};;
    create*) for word; do case $word in --env-file=*) cp "${{word#*=}}" {folder}/variables;; esac; done;;
    cp*) echo copied > "$4";;
esac
"""


def test_a_run_uses_the_images_own_command_and_is_not_told_otherwise(cli, podman, tmp_path):
    container = {"image": podman.derive("localhost/greeter:test", 'ENTRYPOINT ["echo", "hello"]'), "args": ["you"]}
    spec = {"entrypoint": "a", "templates": [{"name": "a", "container": container}]}
    document = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": {"name": "a"}, "spec": spec}
    (file := tmp_path / "workflow.json").write_text(json.dumps(document))
    done = cli("run", file, env=podman.settings)
    assert done.returncode == 0, done.stderr
    assert "hello you" in done.stderr
    assert "ignore" not in done.stderr


def test_the_checks_follow_the_setting():
    security = {"runAsUser": 1, "privileged": True}
    container = {"image": "a", "imagePullPolicy": "Always", "securityContext": security}
    spec = {"imagePullSecrets": [{"name": "a"}], "templates": [{"name": "a", "container": container}]}
    assert [each.path[-1] for each in check_support(spec, in_images=True)] == ["imagePullSecrets", "privileged"]
    as_processes = ["imagePullSecrets", "container", "image", "imagePullPolicy", "securityContext"]
    assert [each.path[-1] for each in check_support(spec)] == as_processes


def test_docker_is_given_only_options_that_it_documents_and_only_the_granted_gpus(new_machine, fake_program, tmp_path):
    real = shutil.which("docker")
    fake_program("docker", DOCKER.format(folder=tmp_path))
    container = {"image": "tool:1", "workingDir": "/w", "resources": {"limits": {"cpu": 1, "memory": "1Gi"}}}
    template = {"container": container, "outputs": {"parameters": [{"name": "a", "valueFrom": {"path": "/out"}}]}}
    machine = new_machine(containers="docker", logins=lambda project_id: {"docker.io": Login("ada", "secret")})
    assert machine.run(template, gpus=(1, 3)).outputs["parameters"][0]["value"] == "copied"

    calls = {call[0]: call[1:] for call in map(str.split, (tmp_path / "calls").read_text().splitlines())}
    assert calls["pull"][-1] == "docker.io/library/tool:1"
    assert list(json.loads((tmp_path / "config.json").read_text())["auths"]) == ["https://index.docker.io/v1/"]
    assert {'--gpus="device=1,3"', "sha256:abc", "serve"} <= set(calls["create"])
    assert {"CUDA_VISIBLE_DEVICES=0,1", "NVIDIA_VISIBLE_DEVICES=1,3"} <= set(
        (tmp_path / "variables").read_text().split()
    )
    for verb in ("pull", "create", "start", "cp", "rm") if real else ():  # its help needs no daemon
        documented = subprocess.run([real, verb, "--help"], capture_output=True, text=True).stdout.split()
        assert {word.partition("=")[0] for word in calls[verb] if word.startswith("--")} <= set(documented)


def test_podman_is_asked_for_only_the_granted_gpus(new_machine, fake_program, sh, tmp_path):
    container = sh("true")
    fake_program(
        "podman", f'[ $1 = create ] && echo "$@" > {tmp_path}/call && exit 1; PATH=${{PATH#*:}} exec podman "$@"'
    )
    new_machine().run({"container": container}, gpus=(2,))
    assert [word for word in (tmp_path / "call").read_text().split() if "nvidia" in word] == [
        "--device=nvidia.com/gpu=2"
    ]


@pytest.mark.parametrize(
    ("setting", "docker", "status", "words"),
    [
        ("off", "exit 1", "ok", "`podman` is installed, but tasks run as processes"),
        ("podman", "exit 1", "ok", "Tasks run in their images, with Podman"),
        ("docker", """echo '{"ServerVersion": "28.0"}'""", "ok", "with Docker 28.0"),
        ("docker", """echo '{"ServerErrors": ["Cannot connect"]}'; exit 1""", "error", "Cannot connect"),
        ("docker", 'exec podman "$@"', "error", "`docker` is Podman here"),
    ],
)
def test_the_doctor_checks_the_engine(fake_program, setting, docker, status, words):
    fake_program("docker", docker)
    [finding] = examine(Settings(local_containers=setting))
    assert finding.status == status
    assert words in finding.message

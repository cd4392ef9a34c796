"""Image shells in Podman, and their saves to a real registry."""

import json
import threading

import pytest
from sqlalchemy import update

from myapp.database import utc_now
from myapp.images.builds import BUILD
from myapp.images.kinds import ImageShell
from myapp.images.models import Build
from tests.harness import PATIENCE, eventually
from tests.images.fronts import error
from tests.images.shells import PROJECT, refused, shell_of, succeeded
from tests.images.stores import PUSH
from tests.terminals.shells import attached, in_phase
from tests.terminals.test_console import target_in

SECRET, REPLACED = "first-value-of-the-key", "second-value-of-the-key"


@pytest.fixture(scope="module")
def _shell(_workshop):
    succeeded(_workshop.api.put(f"{PROJECT}/secrets/API_KEY", json={"value": SECRET}))
    with shell_of(_workshop.api, _workshop.busybox) as shell:
        yield shell


@pytest.fixture
def shell(workshop, _shell):
    """Each test leaves it with nothing unsaved."""
    return _shell


def test_a_save_adds_one_layer_and_the_next_goes_on_from_it(workshop, store):
    api = workshop.api
    with shell_of(api, workshop.busybox) as shell:
        assert shell.run("id -u; echo new > /opt/new; rm /opt/old/a") == "0\n"
        assert shell.changes()["files"] == [
            {"path": "/opt/new", "change": "added", "size": 4},
            {"path": "/opt/old/a", "change": "deleted", "size": 0},
        ]
        before = store.uploads()
        first = shell.save("trainer", tag="one", description="With a new file")
        assert first["reference"] == f"{store.host}/cubeyard/p1/trainer:one"
        assert store.last_layer(first["reference"]) == ["opt", "opt/new", "opt/old", "opt/old/.wh.a"]
        assert workshop.output(first["reference"], "cat /opt/new; ls /opt/old") == "new\nb\ndeep"

        assert shell.failure("trainer") == "Nothing has changed since the shell was started or last saved."
        shell.run("echo second > /opt/second")
        second = shell.save("trainer")
        assert store.last_layer(second["reference"]) == ["opt", "opt/second"]
        manifests = [store.manifest(each["reference"]) for each in (first, second)]
        assert manifests[1]["layers"][:-1] == manifests[0]["layers"]
        own = [part["digest"] for each in manifests for part in (each["layers"][-1], each["config"])]
        assert store.uploads() == before + own
        assert second["size"] == sum(layer["size"] for layer in manifests[1]["layers"])

        succeeded(api.post(f"/workloads/{shell.id}/restart"))
        assert in_phase(api, shell.id, "Running")["image"] == second["reference"]
        assert shell.run("cat /opt/new /opt/second; rm /opt/new") == "new\nsecond\n"
        third = shell.save("trainer")
        assert store.last_layer(third["reference"]) == ["opt", "opt/.wh.new"]
        assert succeeded(api.get(f"/image-shells/{shell.id}"))["suggested_name"] == "trainer"

    newest, middle, oldest = succeeded(api.get(f"{PROJECT}/images"))["items"][:3]
    assert (oldest["name"], oldest["tag"], oldest["description"]) == ("trainer", "one", "With a new file")
    assert api.delete(f"/images/{middle['id']}").status_code == 204
    history = succeeded(api.get(f"/images/{newest['id']}/history"))
    assert [each["id"] for each in history["builds"]] == [third["id"], second["id"], first["id"]]
    assert history["builds"][0]["parent"] == f"{second['reference']}@{second['digest']}"
    assert history["base"].startswith(f"{workshop.busybox}@sha256:")


def test_the_layer_goes_on_the_image_that_runs_though_its_tag_has_moved(workshop, store):
    store.put_image("bases/moving", workshop.root("moving"))
    layers = store.manifest(image := f"{store.host}/bases/moving:1")["layers"]
    with shell_of(workshop.api, image) as shell:
        store.put_image("bases/moving")
        shell.run("touch /opt/new")
        assert store.manifest(shell.save()["reference"])["layers"][:-1] == layers


def test_an_image_without_the_tools_says_so_before_any_work_is_done(workshop, store):
    store.put_image("bases/bare", workshop.root("bare", without=("find", "tar")))
    with shell_of(workshop.api, f"{store.host}/bases/bare:1", phase="Failed") as shell:
        assert "the image lacks find, tar" in succeeded(workshop.api.get(f"/workloads/{shell.id}"))["cause"]


def test_mounts_histories_logins_and_variables_stay_out(workshop, store, shell):
    shell.run(
        'echo data > "$CUBEYARD_SHARED_WORKSPACE/file"; echo 10.0.0.1 peer >> /etc/hosts; touch /dev/shm/x /opt/plain'
    )
    shell.run("echo typed > /root/.bash_history; echo machine > /root/.netrc; mkdir /cache; touch /cache/large")
    assert shell.changes()["left_out"] == ["/root/.bash_history", "/root/.netrc"]
    build = shell.save(exclude=["/cache/"])
    assert store.last_layer(build["reference"]) == ["opt", "opt/plain"]
    assert store.config(build["reference"])["config"] == {
        "Env": ["PATH=/usr/bin:/bin", "OF_THE_BASE=yes"],
        "Cmd": ["sh"],
    }
    assert "Left out, as always: /root/.netrc" in workshop.api.get(f"/image-builds/{build['id']}/log").text
    assert store.last_layer(shell.save()["reference"]) == ["cache", "cache/large"]
    environment = shell.run("env; cat /proc/1/environ")
    assert PUSH[1] not in environment
    assert "OF_THE_BASE=yes" in environment


def test_a_secret_in_a_file_refuses_the_save_and_names_the_file(workshop, store, shell):
    succeeded(workshop.api.put(f"{PROJECT}/secrets/API_KEY", json={"value": REPLACED}))
    before = store.uploads()
    ways = {
        # It straddles two of the blocks in which files are read.
        '(head -c 1048570 /dev/zero; echo "$API_KEY") > /opt/leak': "/opt/leak holds the value of the project's secret",
        f"echo user:{REPLACED} | base64 > /opt/leak": "/opt/leak holds the value of the project's secret API_KEY",
        'echo "$CUBEYARD_WORKLOAD_TOKEN" > /opt/leak': "/opt/leak holds the value of CUBEYARD_WORKLOAD_TOKEN",
        'rm /opt/leak; touch "/opt/leak-$API_KEY"': "The name or the link /opt/leak-*** holds",
    }
    for command, cause in ways.items():
        shell.run(command)
        assert shell.failure(tag="clean").startswith(cause)
    assert store.uploads() == before
    shell.run("rm /opt/leak*; touch /opt/clean")
    assert store.last_layer(shell.save(tag="clean")["reference"]) == ["opt", "opt/clean"]


def test_a_tag_is_never_overwritten(store, shell):
    store.put_image("cubeyard/p1/tagged", tag="by-hand")
    by_hand = store.manifest(f"{store.host}/cubeyard/p1/tagged:by-hand")
    shell.run("touch /opt/tagged")
    assert "is never overwritten" in shell.failure("tagged", tag="by-hand")
    assert store.manifest(f"{store.host}/cubeyard/p1/tagged:by-hand") == by_hand
    shell.save("tagged", tag="once")
    assert "is never overwritten" in refused(shell.ask("tagged", tag="once"), 409)


@pytest.mark.parametrize(
    ("field", "value"),
    [("name", "../p2/theirs"), ("name", "训练"), ("tag", "a/b"), ("registry", "unknown"), ("exclude", ["relative"])],
)
def test_a_bad_destination_is_refused_at_its_field(shell, field, value):
    [problem] = shell.ask(**{field: value}).json()["error"]["problems"]
    assert problem["path"] == ["body", field]


def test_a_file_that_keeps_changing_is_named_and_can_be_excluded(store, shell):
    shell.run("touch /opt/steady; (while usleep 10000; do echo more >> /opt/growing; done & echo $! > /dev/shm/writer)")
    assert shell.failure().startswith("/opt/growing keeps changing")
    assert store.last_layer(shell.save(exclude=["/opt/growing"])["reference"]) == ["opt", "opt/steady"]
    shell.run("kill $(cat /dev/shm/writer); usleep 50000; rm /opt/growing")


def test_a_registry_that_refuses_loses_nothing(workshop, open_store, shell):
    def refusing(when, answer):
        return lambda request: answer if request.method == "PUT" and when in request.path else None

    shell.run("echo precious > /opt/precious")
    for when, answer, cause in (
        ("/blobs/", error(500, "UNKNOWN", "write /var/lib/registry: no space left on device"), "its disk is full"),
        ("/manifests/", error(403, "DENIED", "Storage quota exceeded"), "a quota is used up"),
    ):
        workshop.front.rule = refusing(when, answer)
        assert cause in shell.failure("moved", tag="1", registry="front")
    workshop.front.rule = None
    build = shell.save("moved", tag="1", registry="front")
    assert open_store.last_layer(build["reference"]) == ["opt", "opt/precious"]
    assert workshop.output(build["reference"], "cat /opt/precious /opt/kept") == "precious\n# opt/kept"


def test_a_save_holds_its_shell_and_can_be_cancelled(workshop, open_store, shell):
    api, reached, released = workshop.api, threading.Event(), threading.Event()

    def hold(request):
        if request.method == "PUT":
            reached.set()
            released.wait(PATIENCE)

    workshop.front.rule = hold
    shell.run("touch /opt/cancelled")
    build = succeeded(shell.ask("held", tag="1", registry="front"))
    assert reached.wait(PATIENCE)
    assert "being saved already" in refused(shell.ask(), 409)
    assert "being saved" in refused(api.post(f"/workloads/{shell.id}/stop"), 409)
    assert succeeded(api.post(f"/image-builds/{build['id']}/cancel"))["phase"] == "Cancelled"
    again = shell.save()
    released.set()
    assert workshop.store.last_layer(again["reference"]) == ["opt", "opt/cancelled"]
    assert open_store.manifest(build["reference"]) is None
    assert shell.ended(build, "Cancelled")["cause"] == "It was cancelled by admin."


@pytest.mark.parametrize("moment", ["/blobs/", "/manifests/"])
def test_a_killed_worker_is_followed_by_another_and_one_image_results(workshop, open_store, shell, moment):
    killed = threading.Event()

    def kill(request):
        if request.method == "PUT" and moment in request.path and not killed.is_set():
            answer = workshop.front.pass_on(request)
            workshop.server.child("worker").kill()
            killed.set()
            return answer
        return None

    name, workshop.front.rule = moment.strip("/"), kill
    shell.run(f"touch /opt/{name}")
    build = succeeded(shell.ask(name, registry="front"))
    assert killed.wait(PATIENCE)
    with workshop.installation.database.write() as session:  # its lease runs out
        session.execute(update(Build).filter_by(id=build["id"]).values(due_at=utc_now()))
    workshop.installation.wake.notify(BUILD)
    shell.ended(build, "Succeeded")
    assert open_store.last_layer(build["reference"]) == ["opt", f"opt/{name}"]
    assert (
        len([each for each in workshop.front.seen if each.method == "PUT" and f"/{name}/manifests/" in each.path]) == 1
    )
    assert shell.changes()["files"] == []


def test_the_stream_gives_the_log_once_and_ends_with_the_build(workshop, shell):
    def events(**headers):
        blocks = workshop.api.get(f"/image-builds/{build['id']}/stream", headers=headers).text.split("\n\n")
        return [dict(line.split(": ", 1) for line in each.splitlines()) for each in blocks if each.startswith("event")]

    shell.run("touch /opt/streamed")
    build = succeeded(shell.ask())
    *earlier, last = events()
    pieces = [each for each in earlier if each["event"] == "log"]
    log = "".join(json.loads(each["data"])["text"] for each in pieces)
    assert log == workshop.api.get(f"/image-builds/{build['id']}/log").text
    assert "+ /opt/streamed\n" in log
    assert json.loads(last["data"])["phase"] == "Succeeded"
    assert events(**{"Last-Event-ID": pieces[-1]["id"]}) == [last]


def test_leaving_the_shell_keeps_the_work(workshop, shell):
    with attached(workshop.api, shell.id) as terminal:
        terminal.type("touch /opt/unsaved; exit\n")
        terminal.read_until("Your changes are still here")
    eventually(lambda: shell.changes()["added"] == 1)
    assert shell.run("rm /opt/unsaved; echo back") == "back\n"
    assert "is lost" in succeeded(workshop.api.get(f"/workloads/{shell.id}"))["loss"]


def test_an_idle_shell_is_warned_in_its_terminal_of_what_it_loses(workshop, shell, monkeypatch):
    for name, value in workshop.podman.environment.items():
        monkeypatch.setenv(name, value)
    with attached(workshop.api, shell.id) as terminal:
        terminal.run("true")
        ImageShell().warn(workshop.installation, target_in(workshop.installation, shell.id), 300)
        assert "stops in 5 minutes" in terminal.read_until("since the last save is lost")

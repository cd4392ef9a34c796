import shutil
from datetime import timedelta

import httpx
import pytest

from myapp.accounts.actors import Actor
from myapp.errors import AlreadyExistsError, ConflictError, InvalidInputError
from myapp.projects.membership import remove_member, set_member
from myapp.projects.objects import save_object
from myapp.secrets.keeping import set_secret
from myapp.workloads.leading import stepping
from myapp.workloads.local.side import LocalSide
from myapp.workloads.setups import Setup
from tests.harness import eventually, has_ended
from tests.people.site import Site
from tests.workloads.conftest import SERVE


def test_it_starts_serves_stops_and_starts_again_on_the_same_workspace(yard):
    uid = yard.create(f'echo started >> "$CUBEYARD_SHARED_WORKSPACE/starts"; {SERVE}')
    assert yard.settled(uid).url == f"/open/{uid}/"
    with yard.reading(uid) as row:
        assert httpx.get(f"http://{row.address}:{row.spec['port']}/", trust_env=False).status_code == 200
    server = yard.server_of(uid)

    yard.ask("stop", uid)
    stopped = yard.settled(uid, "Stopped")
    assert has_ended(server)
    assert (stopped.cause, stopped.url) == ("It was stopped by admin.", None)

    yard.ask("start", uid)
    yard.ask("start", uid)
    assert yard.settled(uid).start == 2
    assert yard.shared_file("starts").read_text() == "started\n" * 2
    assert yard.timeline(uid)[:3] == [
        "admin asked for a start on cluster `local`.",
        "The server started.",
        "The server is ready.",
    ]
    assert yard.kind.ends == [(uid, 1)]


def test_a_restart_ends_the_old_process_before_the_new_one_begins_and_changes_the_token(yard):
    uid = yard.create(f'echo "$CUBEYARD_WORKLOAD_TOKEN" >> "$CUBEYARD_SHARED_WORKSPACE/tokens"; {SERVE}')
    yard.settled(uid)
    old = yard.server_of(uid)
    yard.ask("restart", uid)
    assert yard.view(uid).phase != "Running" or yard.view(uid).start == 2
    assert yard.settled(uid).start == 2
    assert has_ended(old)
    assert len(set(yard.shared_file("tokens").read_text().split())) == 2


def test_a_new_leader_adopts_it_and_tells_nothing_twice(yard):
    uid = yard.create()
    yard.settled(uid)
    server, told = yard.server_of(uid), yard.timeline(uid)
    yard.resign()
    yard.lead()
    yard.settled(yard.create())
    assert (yard.view(uid).phase, yard.server_of(uid), yard.timeline(uid)) == ("Running", server, told)
    server.kill()
    assert yard.settled(uid, "Failed").reason == "Killed"


@pytest.mark.parametrize("loses_its_folder", [False, True])
def test_one_that_died_while_nobody_led_fails_and_is_not_started_again(yard, loses_its_folder):
    uid = yard.create(f'echo started >> "$CUBEYARD_SHARED_WORKSPACE/starts"; {SERVE}')
    yard.settled(uid)
    yard.resign()
    server = yard.server_of(uid)
    supervisor = server.parent()
    for process in (supervisor, server):
        process.kill()
        eventually(lambda process=process: has_ended(process))
    if loses_its_folder:
        shutil.rmtree(yard.installation.home.workloads / uid)
    yard.lead()
    failed = yard.settled(uid, "Failed")
    assert failed.reason == ("Lost" if loses_its_folder else "TaskLost")
    assert "the run" not in failed.next_step
    assert yard.shared_file("starts").read_text() == "started\n"


def test_what_is_asked_while_nobody_leads_happens_later(yard):
    running = yard.create()
    yard.settled(running)
    server = yard.server_of(running)
    yard.resign()
    yard.ask("stop", running)
    new, withdrawn = yard.create(), yard.create()
    yard.ask("stop", withdrawn)
    assert [yard.view(uid).phase for uid in (running, new, withdrawn)] == ["Stopping", "Pending", "Stopped"]
    yard.lead()
    yard.settled(new)
    yard.settled(running, "Stopped")
    assert has_ended(server)
    assert yard.view(withdrawn).start == 0


@pytest.mark.parametrize(
    ("script", "options", "reason", "words"),
    [
        ("echo no licence; exit 3", {}, "NonZeroExit", "exited with code 3, after printing “no licence”"),
        ("true", {}, "EndedEarly", "ended before it was ready"),
        ("", {"container": {"command": ["no-such-program"]}}, "ProgramNotFound", "no-such-program"),
        (SERVE, {"container": {"envFrom": [{"secretRef": {"name": "gone"}}]}}, "MissingSecret", "`gone`"),
        (SERVE, {"unplannable": "it has no plan"}, "Unplannable", "The server failed: it has no plan."),
        (SERVE, {"unpreparable": "it has no shell"}, "Unpreparable", "The server failed: it has no shell."),
    ],
)
def test_a_start_that_fails_gives_the_cause_and_frees_its_room(yard, script, options, reason, words):
    uid = yard.create(script, options=options, resources={"cpu": "4"})
    failed = yard.settled(uid, "Failed")
    assert failed.reason == reason
    assert words in failed.cause
    assert yard.timeline(uid)[-1] == failed.cause
    with yard.reading(uid) as row:
        assert (row.state, row.encrypted_secrets) == ({}, None)
    yard.settled(yard.create(resources={"cpu": "4"}))
    assert yard.kind.ends == [(uid, 1)]


def test_one_that_never_answers_is_given_up(yard, monkeypatch):
    monkeypatch.setattr(stepping, "READY_WITHIN", timedelta(0))
    assert yard.settled(yard.create("sleep 600"), "Failed").reason == "NeverReady"


def test_one_that_became_ready_while_nobody_led_is_not_given_up(yard):
    uid = yard.create(f'until [ -e "$CUBEYARD_SHARED_WORKSPACE/go" ]; do sleep 0.05; done; {SERVE}')
    eventually(lambda: yard.view(uid).started_at)
    yard.resign()
    with yard.database.write() as session:
        yard.row(session, uid).started_at -= timedelta(hours=1)
    yard.shared_file("go").touch()
    yard.lead()
    yard.settled(uid)


def test_a_secret_that_cannot_be_read_fails_a_start_and_holds_up_no_stop(yard):
    def store_secret(session):
        secret = {"kind": "Secret", "metadata": {"name": "login"}, "stringData": {"WORD": "a-secret-value"}}
        return save_object(session, yard.installation.cipher, yard.admin, "default", secret)

    with yard.database.write() as session:
        store_secret(session)
    uid = yard.create(options={"container": {"envFrom": [{"secretRef": {"name": "login"}}]}})
    yard.settled(uid)
    with yard.database.write() as session:
        store_secret(session).encrypted_document = "by another key"
    yard.ask("stop", uid)
    yard.settled(uid, "Stopped")
    yard.ask("start", uid)
    assert yard.settled(uid, "Failed").reason == "UnreadableSecret"


def test_a_side_that_fails_is_named_as_the_cause_and_tried_again(yard, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(LocalSide, "keep", lambda *_: 1 / 0)
        uid = yard.create()
        assert "Cubeyard itself failed (ZeroDivisionError)" in eventually(lambda: yard.view(uid).cause)
    assert yard.settled(uid).cause is None


def test_its_log_is_masked_and_stays_out_of_the_projects_storage(yard):
    with yard.database.write() as session:
        set_secret(session, yard.installation.cipher, yard.admin, "default", "API_KEY", "a-secret-value")
    uid = yard.create('echo "key $API_KEY token $CUBEYARD_WORKLOAD_TOKEN"; exit 1')
    yard.settled(uid, "Failed")
    with yard.reading(uid) as row:
        assert row.log_tail == "key *** token ***\n"
    assert [path for path in yard.installation.home.storage.rglob("*") if path.is_file()] == []


def test_deleting_frees_the_name_at_once_and_keeps_the_workspace(yard):
    uid = yard.create(f'echo work > "$CUBEYARD_SHARED_WORKSPACE/kept"; {SERVE}', name="实验")
    yard.settled(uid)
    server = yard.server_of(uid)
    with pytest.raises(AlreadyExistsError):
        yard.create(name="实验")
    yard.ask("delete", uid)
    yard.settled(yard.create(name="实验"))
    eventually(lambda: yard.kind.deletions == [uid])
    assert yard.view(uid) is None
    assert has_ended(server)
    assert yard.shared_file("kept").read_text() == "work\n"


def test_it_stops_when_its_owner_leaves_the_project(yard):
    member = Actor(Site(yard.installation).add_user("member", password=False).id, "member", False)
    with yard.database.write() as session:
        set_member(session, yard.admin, "default", "member", "developer")
    uid = yard.create(actor=member)
    yard.settled(uid)
    with yard.database.write() as session:
        remove_member(session, yard.admin, "default", "member")
    assert "no longer a developer" in yard.settled(uid, "Stopped").cause


def test_only_a_stopped_one_gets_other_resources(yard):
    uid = yard.create()
    yard.settled(uid)
    with pytest.raises(ConflictError, match="Stop it"):
        yard.ask("change", uid, None, Setup(resources={"cpu": "1"}))
    yard.ask("change", uid, "renamed", Setup(resources={}, cluster="local", idle_seconds=600))
    yard.ask("stop", uid)
    yard.settled(uid, "Stopped")
    yard.ask("change", uid, None, Setup(resources={"cpu": "1"}))
    yard.ask("start", uid)
    view = yard.settled(uid)
    assert (view.name, view.idle_seconds) == ("renamed", 600)
    assert "Resources obtained: 1 CPU." in yard.timeline(uid)


@pytest.mark.parametrize(
    ("setup", "words"),
    [
        ({"resources": {"gpu": "1"}}, "nvidia.com/gpu"),
        ({"resources": {"cpu": "two"}}, "not a quantity"),
        ({"resources": {"cpu": "-1"}}, "not a quantity"),
        ({"resources": {"memory": "4"}}, "counted in bytes"),
        ({"image": "--privileged"}, "not the name of an image"),
        ({"image": "{{workflow.name}}"}, "not the name of an image"),
        ({"name": "a/b"}, "slash"),
    ],
)
def test_a_bad_setup_is_refused_at_its_field(yard, setup, words):
    with pytest.raises(InvalidInputError, match=words) as refusal:
        yard.create(**setup)
    assert refusal.value.problems[0].path == ("body", *setup)

import json
import shlex
from datetime import timedelta

import pytest
from sqlalchemy import select

from cubeyard.workflow.problems import InvalidDocumentError
from cubeyard.workflow.reading import read_documents
from myapp.audit.models import AuditEntry
from myapp.cleanup.purging import purge_deleted_runs
from myapp.cleanup.scratch import remove_discarded
from myapp.cleanup.sweeping import Sweeper
from myapp.clusters.registering import change_options
from myapp.compute.local.resources.conditions import read_condition
from myapp.database import utc_now
from myapp.engine.diagnosis import SetupError
from myapp.errors import InvalidInputError
from myapp.projects.models import ProjectObject
from myapp.runs.deleting import delete_run
from myapp.runs.preparing import Submission
from myapp.runs.steering import stop_run
from myapp.runs.submitting import check_submission, submit_run
from tests.harness import eventually
from tests.runs.resources import (
    CLAIM_SPEC,
    check_life_of_a_claim,
    in_turn,
    life_of_a_claim,
    mounting,
    outputs_of,
    resource,
)
from tests.schedules.desk import PROJECT, Desk

CLAIM = "PersistentVolumeClaim"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def allow(platform, *allowances):
    with platform.database.write() as session:
        change_options(session, platform.admin, "local", {"allowances": list(allowances)})


def submit(platform, workflow):
    with platform.database.write() as session:
        checked = check_submission(session, platform.admin, Submission(read_documents(json.dumps(workflow).encode())))
        return submit_run(session, platform.installation.cipher, platform.admin, checked).run.uid


def outputs(platform, **templates):
    run = platform.finished(uid := submit(platform, in_turn(**templates)))
    assert run.phase == "Succeeded", run.cause
    return outputs_of(platform.status(uid)["nodes"].values())


def kept(platform):
    with platform.database.read() as session:
        return set(session.scalars(select(ProjectObject.name))) - {"shared"}


@pytest.fixture
def allowed(platform):
    allow(platform, "resource-templates")
    return platform


def test_the_refusal_names_the_command_after_which_a_claim_is_made_mounted_and_deleted(platform, cli, tmp_path):
    (file := tmp_path / "claim.json").write_text(json.dumps(life_of_a_claim("i")))
    refused = cli("run", file)
    command = "cubeyard cluster allow local default resource-templates"
    assert (refused.returncode, f"`{command}`" in refused.stderr) == (2, True)

    cli(*shlex.split(command)[1:], check=True)
    ended = json.loads(cli("run", file, "--json", check=True).stdout)
    name = check_life_of_a_claim(outputs_of(ended["status"]["nodes"].values()))
    assert (kept(platform), list(platform.installation.home.volumes.glob(f"*{name}"))) == (set(), [])
    with platform.database.read() as session:
        entries = session.scalars(select(AuditEntry).filter_by(action="run.resource").order_by(AuditEntry.id))
        assert [(each.target, each.details) for each in entries] == [
            (f"{CLAIM}/{name}", {"run": ended["metadata"]["uid"], "verb": verb}) for verb in ("create", "delete")
        ]

    cli("cluster", "disallow", "local", "default", "resource-templates", check=True)
    with pytest.raises(InvalidDocumentError, match="may not use"):
        submit(platform, life_of_a_claim("i"))
    with pytest.raises(InvalidInputError, match="not host-path"):
        allow(platform, "host-path")


def test_each_action_changes_an_object_as_kubectl_would(allowed):
    allowed.start_watch()
    data = {"data": "{.data}"}
    reader = {
        "inputs": {"parameters": [{"name": "a", "valueFrom": {"configMapKeyRef": {"name": "map", "key": "a"}}}]},
        "container": {
            "image": "i",
            "command": ["sh", "-c", 'test "{{inputs.parameters.a}} $KEY" = "5 hidden"'],
            "envFrom": [{"secretRef": {"name": "key"}}],
        },
    }
    absent = {"name": "a", "valueFrom": {"jsonPath": "{.data.a}", "default": "none"}}
    found = outputs(
        allowed,
        apply=resource("apply", "ConfigMap", "map", {"data": {"a": "1", "b": "2"}}, data),
        patch=resource("patch", "ConfigMap", "map", {"data": {"a": None, "c": "3"}}, data),
        spoil=resource("create", "ConfigMap", {"name": "odd", "annotations": {LAST_APPLIED: "["}}),
        mend=resource("apply", "ConfigMap", "odd"),
        clear=resource("delete", "ConfigMap", "odd"),
        again=resource("apply", "ConfigMap", "map", {"data": {"a": "4"}}, data),
        replace=resource("replace", "ConfigMap", "map", {"data": {"a": "5"}}, data),
        secret=resource("create", "Secret", "key", {"stringData": {"KEY": "hidden"}}, data),
        read=reader,
        drop={"resource": {"action": "delete", "flags": ["cm", "map", "--wait=false"]}},
        twice={"resource": {"action": "delete", "flags": ["configmap/map"]}},
        get={
            "resource": {"action": "get", "flags": ["cm/map", "--ignore-not-found"]},
            "outputs": {"parameters": [absent]},
        },
    )
    assert [json.loads(found[step]["data"]) for step in ("apply", "patch", "again", "replace", "secret")] == [
        *({"a": "1", "b": "2"}, {"b": "2", "c": "3"}, {"a": "4", "c": "3"}, {"a": "5"}, {"KEY": "aGlkZGVu"})
    ]
    assert (found["get"], kept(allowed)) == ({"a": "none"}, {"key"})

    for template, reason, words in [
        (resource("create", "Secret", "key"), "ResourceExists", "`key` already exists"),
        (resource("patch", "ConfigMap", "map"), "ResourceNotFound", "`map` does not exist"),
        (resource("delete", CLAIM, "shared"), "NotAllowed", "stored with `cubeyard apply`"),
        (resource("apply", "Secret", "cubeyard-secrets"), "InvalidResource", "the platform's"),
        (resource("create", "ConfigMap", "a b"), "InvalidResource", "not a valid ConfigMap name"),
        (resource("apply", "ConfigMap", "map", {"data": []}), "InvalidResource", "data"),
        (resource("create", CLAIM, "c", {"spec": CLAIM_SPEC | {"volumeName": "v"}}), "Unsupported", "`volumeName`"),
        (resource("get", "{{workflow.namespace}}", "a"), "Unsupported", "have no default"),
        (resource("get", CLAIM, "shared", failureCondition="status.phase"), "FailureCondition", "`status.phase`"),
    ]:
        run = allowed.finished(submit(allowed, in_turn(one=template)))
        assert (run.phase, run.reason, words in run.cause) == ("Failed", reason, True), run.cause
    assert (kept(allowed), allowed.shared.exists()) == ({"key"}, True)


@pytest.mark.parametrize(
    ("template", "words"),
    [
        (resource("create", "Job", "{{workflow.name}}"), "local runs have no Job"),
        ({"resource": {"action": "delete", "flags": ["pods", "a"]}}, "local runs have no pods"),
        (resource("delete", "Secret", "a", flags=["--all"]), "`--all`"),
        (resource("patch", "Secret", "a", mergeStrategy="json"), "`mergeStrategy: json`"),
        (resource("get", "Secret", "a", outputs={"a": "{.a[?(@.b)]}"}), "only fields, indexes"),
        (resource("get", "Secret", "a", successCondition="a =~ b"), "cannot be read"),
        (resource("delete", "Secret", "a", outputs={"a": "{}"}), "no outputs"),
    ],
)
def test_what_cannot_be_done_is_refused_before_the_run(allowed, template, words):
    with pytest.raises(InvalidDocumentError, match=words):
        submit(allowed, in_turn(one=template))


def test_an_action_is_done_once_though_its_driver_is_killed_while_it_waits(allowed):
    def waiting():
        template = resource("create", "ConfigMap", {"generateName": "a-"}, successCondition="data.count > 2")
        uid = submit(allowed, in_turn(one=template))
        eventually(lambda: (node := allowed.nodes(uid).get("one")) and "`data.count > 2`" in node.message, "the wait")
        return uid

    watch = allowed.start_watch()
    uid = waiting()
    watch.kill()
    watch.wait()
    allowed.start_watch()
    outputs(allowed, other=resource("get", CLAIM, "shared"))
    [name] = kept(allowed)
    outputs(allowed, one=resource("patch", "ConfigMap", name, {"data": {"count": "3"}}))
    assert (allowed.finished(uid).phase, kept(allowed)) == ("Succeeded", {name})

    allowed.act(stop_run, uid := waiting())
    assert allowed.finished(uid).phase == "Failed"


def test_a_withdrawn_allowance_stops_a_run_that_had_it(allowed):
    uid = submit(allowed, in_turn(one=resource("create", "ConfigMap", "a")))
    allow(allowed)
    allowed.start_watch()
    assert (allowed.finished(uid).reason, kept(allowed)) == ("NotAllowed", set())


def test_what_a_run_owns_expires_with_its_scratch(allowed):
    allowed.start_watch()
    outputs(
        allowed,
        make=resource(
            "create", CLAIM, "own", {"spec": CLAIM_SPEC}, {"name": "{.metadata.name}"}, setOwnerReference=True
        ),
        write=mounting("i", "touch /data/file"),
        free=resource("create", "ConfigMap", "free"),
        hand=resource("create", "Secret", {"name": "hand", "ownerReferences": [{"uid": "{{workflow.uid}}"}]}),
    )
    folder = allowed.installation.home.volumes / "project-1.own"
    for days, left in ((2, {"own", "free", "hand"}), (4, {"free"})):
        Sweeper(allowed.installation, 1, utc_now() + timedelta(days=days)).run()
        assert (kept(allowed), folder.exists()) == (left, "own" in left)


def test_what_a_run_owns_goes_when_the_run_is_deleted(allowed):
    allowed.start_watch()
    make = resource("create", CLAIM, "own", {"spec": CLAIM_SPEC}, {"name": "{.metadata.name}"}, setOwnerReference=True)
    allowed.finished(uid := submit(allowed, in_turn(make=make, write=mounting("i", "touch /data/file"))))
    folder = allowed.installation.home.volumes / "project-1.own"
    assert (kept(allowed), folder.exists()) == ({"own"}, True)
    allowed.act(delete_run, uid)
    purge_deleted_runs(allowed.installation, utc_now())
    assert (kept(allowed), folder.exists()) == (set(), False)


def test_a_member_who_deletes_a_claim_that_a_run_made_frees_its_files_but_not_those_of_a_stored_one(allowed):
    allowed.start_watch()
    make = resource("create", CLAIM, "made", {"spec": CLAIM_SPEC}, {"name": "{.metadata.name}"})
    write = mounting("i", "test ! -e /data/file && touch /data/file")
    outputs(allowed, make=make, write=write)
    desk = Desk(allowed.installation)
    for name in ("made", "shared"):
        desk.do("DELETE", f"{PROJECT}/objects/{CLAIM}/{name}")
    outputs(allowed, make=make, write=write)
    remove_discarded(home := allowed.installation.home)
    assert (len(list(home.volumes.glob("*/file"))), allowed.shared.exists()) == (1, True)


def test_conditions_are_label_selectors():
    document = {"a": {"n": 3, "list": ["x"], "on": True}}
    holding = "a.n=3, a.n == 3,a.n!=4, a.n>2, a.n<4, a.list.0 in (y, x), b notin (x), b != x, a.on=true, a, !b"
    failing = "a.n=4, a.n!=3, a.n>3, a.list<9, b in (x), a.list.0 notin (x), a.list.1, !a, b="
    assert [each.holds(document) for each in read_condition(holding)] == [True] * 11
    assert [each.holds(document) for each in read_condition(failing)] == [False] * 9
    for text in ("a,", "a > b", "a in x", "a b"):
        with pytest.raises(SetupError):
            read_condition(text)

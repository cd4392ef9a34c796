from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from myapp.accounts.actors import home_admin
from myapp.audit.models import AuditEntry
from myapp.errors import NotFoundError
from myapp.projects.access import require_project
from myapp.serving.services.deploying import deploy
from myapp.serving.services.inputs import Deployment
from tests.routes import PROJECT
from tests.serving.services.conftest import CHURN, SERVICES

REFUSED = [
    ({"model": None}, 400, "model", "nothing to serve"),
    ({"model": "other"}, 404, "model", "no model 'other'"),
    ({"model": "churn@9"}, 404, "model", "no version 9"),
    ({"model": "churn@production"}, 404, "model", "no alias 'production'"),
    ({"model": "notes"}, 400, "model", "notes@1"),
    ({"name": "a/b"}, 400, "name", "slash"),
    ({"server": "triton"}, 400, "server", "Kubernetes"),
    ({"cluster": "east"}, 404, "cluster", "no cluster 'east'"),
    ({"image": "two words"}, 400, "image", "not the name of an image"),
    ({"resources": {"memory": "lots"}}, 400, "resources", "not a quantity"),
    ({"environment": {"A=B": ""}}, 400, "environment", "not the name of a variable"),
    ({"environment": {"PORT": "80"}}, 400, "environment", "sets PORT itself"),
    ({"scaling": {"min_replicas": 3, "max_replicas": 2}}, 400, "scaling.min_replicas", "above the maximum of 2"),
    ({"scaling": {"targets": {"cpu_percent": 70}}}, 400, "scaling.targets", "asks for no cpu"),
    ({"scaling": {"targets": {"memory_percent": 70}}, "resources": {"cpu": "1"}}, 400, "scaling.targets", "no memory"),
    (
        {"scaling": {"targets": {"gpu_percent": 70}}, "resources": {"cubeyard/accelerator-memory": "1Gi"}},
        400,
        "scaling.targets",
        "asks for no GPU",
    ),
    ({"limits": {"burst": 5}}, 400, "limits.burst", "needs a rate"),
    ({"rollout": {"mode": "canary"}}, 409, "rollout.mode", "beside a stable revision"),
    ({"rollout": {"percent": 20}}, 400, "rollout.percent", "use the mode canary"),
    ({"rollout": {"header": {"name": "a", "value": "b"}}}, 400, "rollout.header", "Only a canary"),
]


def deploy_directly(installation, name="churn", once_key=None, **fields):
    with installation.database.write() as session:
        actor = home_admin(session)
        project = require_project(session, actor, "default")
        return deploy(
            session, installation.cipher, actor, project, name, Deployment(**fields), once_key=once_key
        ).number


def test_a_name_and_a_model_are_enough(desk):
    made = desk.create("流失 率", model="churn")

    assert made["address"] == "/serve/default/%E6%B5%81%E5%A4%B1%20%E7%8E%87/"
    assert made["key"].startswith("cys_")
    first = made["latest"]
    assert (first["role"], first["outcome"], first["protocol"]) == ("next", "Pending", "open-inference")
    assert [first["spec"][each] for each in ("model", "server", "cluster")] == ["churn@1", "cubeyard", "local"]
    assert first["signature"]["inputs"] == [{"name": "x", "datatype": "FP32", "shape": [-1, 4]}]


def test_what_cannot_work_is_refused_with_its_field_and_leaves_nothing(desk):
    desk.register("notes", b"only text", "notes.txt")
    for fields, status, field, words in REFUSED:
        blamed, message = desk.blame("POST", SERVICES, status, **{"name": "churn", "model": "churn"} | fields)
        assert (blamed, words in message) == (field, True), message
    assert desk.do("GET", SERVICES)["items"] == []


def test_a_part_of_a_gpu_and_its_memory_can_be_asked_for(desk):
    resources = {"nvidia.com/gpu": "0.25", "cubeyard/accelerator-memory": "8Gi"}
    made = desk.create(model="churn", resources=resources, scaling={"targets": {"gpu_percent": 60}})
    assert made["current"]["spec"]["resources"] == resources


def test_a_name_is_taken_until_its_service_is_deleted(desk):
    desk.create(model="churn")
    assert desk.blame("POST", SERVICES, 409, name="churn", model="churn")[0] == "name"
    again = desk.create(exist_ok=True)
    assert (again["latest"]["number"], again["key"]) == (2, None)

    desk.do("DELETE", CHURN)
    desk.refusal("GET", CHURN, 404)
    assert desk.create(model="churn")["latest"]["number"] == 1


def test_a_revision_inherits_from_the_stable_one_what_is_left_out(desk):
    desk.register()
    desk.serving(model="churn@1", resources={"cpu": "2"}, batching={"max_size": 8}, environment={"A": "1"})
    desk.deploy(resources={"cpu": "4"}, rollout={"mode": "canary"})

    spec = desk.deploy(model="churn@2", batching={"max_wait_ms": 5}, environment={})["spec"]

    assert (spec["model"], spec["resources"], spec["environment"]) == ("churn@2", {"cpu": "2"}, {})
    assert spec["batching"] == {"max_size": 8, "max_wait_ms": 5}


def test_a_revision_keeps_the_version_that_its_alias_named(desk):
    desk.do("PUT", f"{PROJECT}/models/churn/aliases/production", json={"version": 1})
    desk.serving(model="churn@production")
    desk.register()
    desk.do("PUT", f"{PROJECT}/models/churn/aliases/production", json={"version": 2})

    assert desk.deploy(resources={"cpu": "1"})["spec"]["model"] == "churn@1"
    assert desk.deploy(model="churn@production")["spec"]["model"] == "churn@2"


def test_one_servers_image_and_flags_are_not_passed_to_another(desk):
    desk.serving(model="churn", packages=["skops"], resources={"cpu": "1"})
    desk.replace(command=["serve"], ready_path="/up")
    plain = desk.view()["current"]["spec"]
    assert [plain[each] for each in ("server", "packages", "model")] == ["plain", [], "churn@1"]

    own = desk.deploy(server="cubeyard")["spec"]
    assert [own[each] for each in ("command", "ready_path", "resources")] == [[], None, {"cpu": "1"}]


def test_a_newer_replacement_supersedes_an_older_one(desk):
    desk.serving(model="churn")
    desk.deploy()
    desk.deploy()
    assert desk.roles() == {1: "stable", 3: "next"}
    older = desk.do("GET", f"{CHURN}/revisions/2")
    assert (older["outcome"], older["cause"]) == ("Withdrawn", "Revision 2 was superseded by revision 3.")


def test_a_changed_signature_is_warned_of(desk):
    desk.serving(model="churn")
    desk.register(factor=3)
    desk.register(width=5)
    desk.deploy(model="churn@2")
    desk.deploy(model="churn@3")

    (warning,) = [each for each in desk.do("GET", f"{CHURN}/events")["items"] if each["level"] == "warning"]
    assert warning["revision"] == 3
    assert "the input `x` was FP32 [-1, 4] and is FP32 [-1, 5]" in warning["message"]


def test_settings_change_only_where_they_are_given(desk, installation):
    desk.serving(model="churn", scaling={"max_replicas": 2, "idle_seconds": 9}, limits={"requests_per_second": 5})

    view = desk.do("PATCH", CHURN, json={"scaling": {"min_replicas": 3}, "limits": {"burst": 7}})

    assert [view["scaling"][each] for each in ("min_replicas", "max_replicas", "idle_seconds")] == [3, 3, 9]
    assert (view["limits"]["requests_per_second"], view["needs_key"], view["latest"]["number"]) == (5, True, 1)
    assert desk.story()[-1] == "admin changed min_replicas from 1 to 3, max_replicas from 2 to 3, burst from null to 7."
    with installation.database.read() as session:
        entry = session.scalars(select(AuditEntry).filter_by(action="service.change")).one()
        assert entry.details["burst"] == {"from": None, "to": 7}
    assert desk.do("PATCH", CHURN, json={"limits": {"requests_per_second": None}})["limits"]["burst"] is None


def test_a_target_and_its_request_cannot_be_parted(desk):
    desk.serving(model="churn")
    on_cpu = {"targets": {"cpu_percent": 70}}
    assert "revision 1 (churn@1) asks for no cpu" in desk.blame("PATCH", CHURN, scaling=on_cpu)[1]
    desk.replace(resources={"cpu": "1"}, scaling=on_cpu)
    assert "the new revision asks for no cpu" in desk.blame("POST", f"{CHURN}/revisions", resources={})[1]


def test_a_repeated_step_deploys_once(desk, installation):
    assert [deploy_directly(installation, model="churn", once_key=key) for key in "aab"] == [1, 1, 2]


def test_a_refused_step_leaves_no_service_in_its_transaction(desk, installation):
    with installation.database.write() as session:
        actor = home_admin(session)
        project = require_project(session, actor, "default")
        with pytest.raises(NotFoundError):
            deploy(session, installation.cipher, actor, project, "churn", Deployment(model="missing"))
    desk.refusal("GET", CHURN, 404)


def test_deployments_at_once_make_one_service_with_one_next_revision(desk, installation):
    with ThreadPoolExecutor(6) as pool:
        numbers = list(pool.map(lambda _: deploy_directly(installation, model="churn"), range(6)))
    assert sorted(numbers) == [1, 2, 3, 4, 5, 6]
    assert desk.roles() == {6: "next"}

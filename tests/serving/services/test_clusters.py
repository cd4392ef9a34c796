import json

import pytest
from sqlalchemy import update

from myapp.capacity.api import router as capacity
from myapp.clusters.api import router as clusters
from myapp.serving.models import Replica
from tests.clusters.kubeconfigs import kubeconfig
from tests.routes import Routes
from tests.serving.services.conftest import CHURN, SERVICES


@pytest.fixture
def admin(installation):
    """No test here lets anything connect to the cluster."""
    admin = Routes(installation, [*clusters.endpoints, *capacity.endpoints])
    config = json.dumps(kubeconfig("https://127.0.0.1:1", token="unused"))
    admin.do("POST", "/clusters", json={"name": "east", "kubeconfig": config, "check": False, "projects": ["default"]})
    return admin


def place_of(revision):
    return revision["spec"]["cluster"], revision["spec"]["group"]


def test_a_revision_stays_where_the_stable_one_is_unless_it_is_moved(desk, admin):
    admin.do("POST", "/resource-groups", json={"name": "fast", "cluster": "east"})
    admin.do("PUT", "/resource-groups/fast/projects/default", json={})
    desk.serving(image="nginx", group="fast")
    assert place_of(desk.deploy()) == place_of(desk.deploy(cluster="east")) == ("east", "fast")
    assert place_of(desk.deploy(cluster="local", command=["serve"])) == ("local", None)

    admin.do("DELETE", "/resource-groups/fast/projects/default")
    field, message = desk.blame("POST", f"{CHURN}/revisions", 403)
    assert (field, "'fast' is not granted" in message) == ("group", True)


def test_a_model_needs_an_address_from_which_pods_can_fetch_it(desk, admin):
    assert desk.blame("POST", SERVICES, 409, name="churn", model="churn", cluster="east")[0] == "cluster"


def test_a_cluster_stays_until_its_services_and_their_replicas_have_gone(desk, admin):
    desk.serving(image="nginx", cluster="east")
    assert "1 service (default/churn)" in admin.refusal("DELETE", "/clusters/east", 409)["message"]
    desk.do("DELETE", CHURN)
    assert "being deleted" in admin.refusal("DELETE", "/clusters/east", 409)["message"]
    with desk.database.write() as session:
        session.execute(update(Replica).values(phase="Stopped"))
    admin.do("DELETE", "/clusters/east")

"""What the chart makes of its values."""

import tomllib

import pytest
import yaml

from myapp.compute.kubernetes.resources import Resource
from myapp.compute.kubernetes.rights import role_rules
from tests.cluster.chart.helm import CHART, helm, rendered
from tools.testcluster.roots import CHECKOUT

pytestmark = pytest.mark.usefixtures("kubernetes")  # the test cluster brings helm
SERVERS = {server: {"url": f"{server}://user:hunter2@host"} for server in ("database", "broker", "storage")}


def test_the_role_has_exactly_the_rights_that_the_platform_checks_for():
    (role,) = (each for each in rendered(SERVERS) if each["kind"] == "ClusterRole")
    assert role["rules"] == role_rules()


def test_the_chart_has_the_version_of_the_package():
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version


def test_kubernetes_accepts_every_object_with_every_option_and_the_longest_name(kubernetes, namespace):
    awkward = 'a: "b" #c $(HOME) 训练'
    values = {
        **SERVERS,
        "database": {"existingSecret": {"name": "postgres", "key": "uri"}},
        "image": {"tag": "1", "pullSecrets": ["registry"]},
        "env": {"CUBEYARD_LEASE_SECONDS": 20, "CUBEYARD_LOCAL_CLUSTER": True, "NOTE": awkward},
        "envFromSecrets": ["oauth"],
        "workspaces": {"volume": {"nfs": {"server": "files.example.org", "path": "/a"}, "mountOptions": ["hard"]}},
        "cluster": {"name": "训练 one", "projects": ["a b"], "options": {"images": {"a/": "b/"}}},
        "ingress": {"enabled": True, "host": "*.example.org", "className": "x", "tlsSecret": "tls"},
        "gateway": {"enabled": True, "autoscaling": {"enabled": True}},
        "podAnnotations": {"note": awkward},
        "nodeSelector": {"pool": "true"},
        "tolerations": [{"operator": "Exists"}],
        "priorityClassName": "high",
        "extraVolumes": [{"name": "ca", "configMap": {"name": "ca"}}],
        "extraVolumeMounts": [{"name": "ca", "mountPath": "/ca"}],
    }
    objects = rendered(values, release="r" * 53, namespace=namespace)
    for each in objects:
        plural = each["kind"].lower() + ("es" if each["kind"].endswith("s") else "s")
        resource = Resource(each["apiVersion"], each["kind"], plural)
        kubernetes.api.create(resource, each, dryRun="All", fieldValidation="Strict")
    assert "hunter2" not in str(objects)

    pods = [each["spec"]["template"]["spec"] for each in objects if each["kind"] in ("Deployment", "Job")]
    containers = {pod["containers"][0]["name"]: pod["containers"][0] for pod in pods}
    env = {each["name"]: each.get("value") or each["valueFrom"] for each in containers["web"]["env"]}
    assert env["NOTE"] == awkward.replace("$", "$$")  # or Kubernetes would expand it
    assert [env[f"CUBEYARD_{name}"] for name in ("LEASE_SECONDS", "LOCAL_CLUSTER", "PROXY_HOPS")] == ["20", "true", "1"]
    assert env["CUBEYARD_DATABASE_URL"] == {"secretKeyRef": {"name": "postgres", "key": "uri"}}
    assert {"训练 one", "--project=a b", '--option=images={"a/":"b/"}'} < set(containers["register"]["command"])
    with_token = {pod["containers"][0]["name"] for pod in pods if pod["automountServiceAccountToken"]}
    assert with_token == {"web", "gateway", "watch", "worker", "register"}


def test_notebooks_are_told_of_the_service_and_can_have_hosts_of_their_own():
    ingress = {"enabled": True, "host": "ml.example.org", "workloadDomain": "nb.example.org", "tlsSecret": "tls"}
    objects = rendered({**SERVERS, "ingress": ingress}, release="cubeyard", namespace="ml")
    (spec,) = (each["spec"] for each in objects if each["kind"] == "Ingress")
    assert [rule["host"] for rule in spec["rules"]] == spec["tls"][0]["hosts"] == ["ml.example.org", "*.nb.example.org"]
    (web,) = (each for each in objects if (each["kind"], each["metadata"]["name"]) == ("Deployment", "cubeyard-web"))
    env = {each["name"]: each.get("value") for each in web["spec"]["template"]["spec"]["containers"][0]["env"]}
    assert env["CUBEYARD_WORKLOAD_DOMAIN"] == "nb.example.org"
    assert env["CUBEYARD_INTERNAL_URL"] == "http://cubeyard.ml.svc:80"


def test_a_gateway_of_its_own_gets_the_services_path_and_has_one_owner_of_its_count():
    ingress = {"enabled": True, "host": "ml.example.org", "workloadDomain": "nb.example.org"}
    gateway = {"enabled": True, "autoscaling": {"enabled": True}}
    objects = rendered({**SERVERS, "ingress": ingress, "gateway": gateway}, release="cubeyard")
    own = {each["kind"]: each["spec"] for each in objects if each["metadata"]["name"] == "cubeyard-gateway"}
    assert "replicas" not in own["Deployment"]
    assert own["HorizontalPodAutoscaler"]["scaleTargetRef"]["name"] == "cubeyard-gateway"
    assert own["Service"]["selector"] == own["Deployment"]["selector"]["matchLabels"]
    (rules,) = (each["spec"]["rules"] for each in objects if each["kind"] == "Ingress")
    paths = [{path["path"]: path["backend"]["service"]["name"] for path in rule["http"]["paths"]} for rule in rules]
    assert paths == [{"/serve": "cubeyard-gateway", "/": "cubeyard"}, {"/": "cubeyard"}]


def test_a_platform_that_only_steers_other_clusters_gets_no_rights_in_its_own():
    own = {"keys": {"existingSecret": "keys"}, "workspaces": {"existingClaim": "files"}}
    objects = rendered({**SERVERS, **own, "rbac": {"create": False}, "cluster": {"register": False}})
    kinds = [each["kind"] for each in objects]
    assert not {"ClusterRole", "ClusterRoleBinding", "PersistentVolumeClaim"} & set(kinds)
    assert (kinds.count("Job"), kinds.count("Secret")) == (1, 1)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"broker": {}}, "Set either broker.url or broker.existingSecret.name"),
        ({"storage": {"url": "s3://a", "existingSecret": {"name": "b"}}}, "Set either storage.url or"),
        ({"ingress": {"enabled": True}}, "Set ingress.host"),
        ({"watch": {"replica": 3}}, "replica"),
        ({"beat": {"replicas": 2}}, "replicas"),
        ({"workspaces": {"size": "big"}}, "size"),
    ],
)
def test_bad_values_are_refused_by_name(values, cause):
    done = helm("template", CHART, values=SERVERS | values, check=False)
    assert done.returncode
    assert cause in done.stderr

import html
import json
import sys

from sqlalchemy import select, update

from myapp.clusters.models import Cluster, ClusterCheck
from myapp.database import utc_now
from myapp.runs.models import Run
from tests.access.world import workflow
from tests.clusters.kubeconfigs import kubeconfig
from tests.people.site import alerts

TOKEN = "a-token-for-no-eyes"


def refusal(response):
    error = response.json()["error"]
    return response.status_code, [each["path"][1:] for each in error["problems"]], error["message"]


def register(admin, address, **body):
    config = json.dumps(kubeconfig(address, token=TOKEN))
    return admin.api("POST", "/clusters", json={"name": "east", "kubeconfig": config, "check": False, **body})


def test_a_cluster_from_its_registration_to_its_removal(site, installation, closed_port, tmp_path):
    admin, marker = site.signed_in("admin"), tmp_path / "ran"
    plugin = json.dumps(kubeconfig(closed_port, exec={"command": "touch", "args": [str(marker)]}))
    assert "exec plug-in" in refusal(register(admin, closed_port, kubeconfig=plugin, check=True))[2]
    assert not marker.exists()
    status, fields, message = refusal(register(admin, closed_port, check=True))
    assert (status, fields) == (400, [["kubeconfig"]])
    assert f"no answer from {closed_port}" in message
    for body, field in [
        ({"name": "local"}, ["name"]),
        ({"in_cluster": True}, ["kubeconfig"]),
        ({"projects": ["missing"]}, ["projects"]),
        ({"options": {"image_grace": 1}}, ["options", "image_grace"]),
        ({"options": {"project_allowances": {"later": ["host-path"]}}}, ["options", "project_allowances"]),
    ]:
        assert refusal(register(admin, closed_port, **body))[1] == [field]

    made = register(admin, closed_port, projects=["default"], options={"image_grace_seconds": 7})
    assert [made.json()[key] for key in ("server", "groups", "projects")] == [closed_port, ["east"], ["default"]]
    change = {"options": {"image_grace_seconds": None, "pull_secrets": ["own/registry"]}}
    options = admin.api("PUT", "/clusters/east/options", json=change).json()["options"]
    assert (options["image_grace_seconds"], options["pull_secrets"]) == (300, ["own/registry"])
    [finding] = admin.api("POST", "/clusters/east/check").json()["findings"]
    assert (finding["check"], finding["status"]) == ("connection", "error")
    shown = made.text + admin.api("GET", "/clusters/east").text + admin.get("/admin/clusters/show/2").text
    stored = b"".join(file.read_bytes() for file in installation.home.database.iterdir())
    assert TOKEN not in shown
    assert TOKEN.encode() not in stored

    run = admin.api("POST", "/runs", json={"workflow": workflow("waits"), "cluster": "east"}).json()["run"]["id"]
    assert "1 unfinished run (waits)" in refusal(admin.api("DELETE", "/clusters/east"))[2]
    with site.database.write() as session:
        session.execute(update(Run).values(finished_at=utc_now(), phase="Failed"))
    assert admin.api("DELETE", "/clusters/east").status_code == 204
    assert [each["name"] for each in admin.api("GET", "/clusters").json()["items"]] == ["local"]
    assert admin.api("GET", "/resource-groups").json()["items"] == []
    with site.database.read() as session:
        assert session.scalars(select(Cluster.encrypted_kubeconfig)).all() == [None, None]
    assert admin.api("GET", f"/runs/{run}").json()["cluster"] == "east"
    assert admin.api("POST", f"/runs/{run}/retry").is_client_error
    assert register(admin, closed_port).json()["uid"] != made.json()["uid"]
    assert admin.api("GET", f"/runs/{run}").json()["cluster"] == "east (removed, 2)"


def test_the_last_check_does_not_outlive_what_it_judged(site, closed_port):
    admin = site.signed_in("admin")
    cluster_id = register(admin, closed_port).json()["id"]

    def changed(**options):
        return admin.api("PUT", "/clusters/east/options", json={"options": options}).json()["last_check"]

    assert changed(argo_instance_id="a") is None
    found = [{"check": each, "status": "error", "message": "Old.", "next_step": ""} for each in ("nodes", "argo")]
    with site.database.write() as session:
        session.add(ClusterCheck(cluster_id=cluster_id, report={"format": 1, "findings": found}, checked_at=utc_now()))
    assert changed(argo_instance_id="a", image_grace_seconds=1)["findings"] == found
    nodes, argo = changed(argo_instance_id="b")["findings"]
    assert (nodes, argo["check"], argo["status"]) == (found[0], "argo", "warning")
    assert argo["message"] == "The option argo_instance_id has changed since the last check."
    renewed = admin.api("PUT", "/clusters/east/credentials", json={"in_cluster": True, "check": False})
    assert renewed.json()["last_check"] is None


def test_a_word_that_an_option_does_not_take_is_quoted_with_those_that_it_does(site, closed_port):
    admin = site.signed_in("admin")
    for options, said in [
        (
            {"allowances": ["hostpath"]},
            "Option allowances does not take 'hostpath'. Choose 'host-path', 'privileged', ",
        ),
        (
            {"project_allowances": {"default": ["a" * 999]}},
            f"Option project_allowances does not take '{'a' * 80}'. Choose",
        ),
        ({"accelerators": [{"resource": "a.b/c", "vendor": "A", "kind": "TPU"}]}, "'TPU'. Choose 'GPU' or 'NPU'."),
    ]:
        assert said in refusal(register(admin, closed_port, options=options))[2]


def test_a_project_has_a_cluster_for_as_long_as_it_has_a_group_there(site, closed_port):
    admin = site.signed_in("admin")
    register(admin, closed_port)

    def granted():
        listed = (admin.api("GET", f"/projects/default/{what}").json() for what in ("clusters", "resource-groups"))
        return [[each["name"] for each in page["items"]] for page in listed]

    for body, field, said in [
        ({"name": "local"}, "name", "already a cluster"),
        ({"cluster": "local"}, "cluster", "own machine"),
        ({"quota": {"gpu": 1}}, "quota", "nvidia.com/gpu"),
        ({"quota": {"memory": 64}}, "quota", "Give a unit"),
        ({"quota": {"cpu": "-1"}}, "quota", "negative"),
        ({"quota": {"memory": "64GB"}}, "quota", "64Gi"),
        ({"node_selector": {"pool": "训练"}}, "node_selector", "no value in Kubernetes"),
        ({"tolerations": [{"key": "", "operator": "Exists"}]}, "tolerations", "no key in Kubernetes"),
    ]:
        _, fields, message = refusal(
            admin.api("POST", "/resource-groups", json={"name": "a", "cluster": "east", **body})
        )
        assert (fields, said in message) == ([[field]], True), message

    admin.api("POST", "/resource-groups", json={"name": "训练", "cluster": "east", "quota": {"nvidia.com/gpu": 0.5}})
    admin.api("PUT", "/resource-groups/训练/projects/default", json={"quota": {"cpu": 2}})
    admin.api("PUT", "/resource-groups/训练/projects/default", json={"weight": 3})
    group = admin.api("PUT", "/resource-groups/训练", json={"description": "For training"}).json()
    assert group["quota"] == {"nvidia.com/gpu": "0.5"}
    assert group["grants"] == [{"project": "default", "weight": 3, "quota": {"cpu": "2"}}]
    assert granted() == [["local", "east"], ["训练"]]
    for _ in range(2):
        assert admin.api("PUT", "/clusters/east/projects/default").status_code == 204
        assert granted() == [["local", "east"], ["east", "训练"]]
    admin.api("DELETE", "/resource-groups/训练")
    assert granted() == [["local", "east"], ["east"]]
    admin.api("DELETE", "/resource-groups/east/projects/default")
    assert granted() == [["local"], []]
    admin.api("PUT", "/clusters/east/projects/default")
    assert granted() == [["local", "east"], ["east"]]
    admin.api("DELETE", "/clusters/east/projects/default")
    assert granted() == [["local"], []]


def test_the_console_shows_a_refusal_at_its_field_and_keeps_what_was_typed(site, closed_port):
    admin, config = site.signed_in("admin"), json.dumps(kubeconfig(closed_port, tokenFile="token"), indent=1)
    refused = admin.submit("/admin/clusters/add", name="east", kubeconfig=config)
    assert alerts(refused)[0].startswith("Line 17: `tokenFile` names a file")
    assert config in html.unescape(refused.text)
    added = admin.submit("/admin/clusters/add", name="east", in_cluster="y", unchecked="y", projects="default")
    assert added.headers["location"] == "/admin/clusters/show/2"

    refused = admin.submit("/admin/clusters/options/2", image_grace_seconds="soon")
    assert 'name="image_grace_seconds" aria-invalid="true"' in refused.text
    typed = {"pull_secrets": "own/a\nown/b", "images": "docker.io/: mirror.invalid/", "argo_instance_id": "010"}
    assert admin.submit("/admin/clusters/options/2", admission_policy="y", **typed).status_code == 302
    options = admin.api("GET", "/clusters/east").json()["options"]
    assert [options[name] for name in typed] == [["own/a", "own/b"], {"docker.io/": "mirror.invalid/"}, "010"]
    assert admin.submit("/admin/clusters/allowances/1", allowances="resource-templates").status_code == 302
    options = admin.api("GET", "/clusters/local").json()["options"]
    assert options == {"allowances": ["resource-templates"], "project_allowances": {}}

    fields = {"name": "pool", "cluster": "east", "node_selector": "pool=a", "quota": "cpu = 8\nmemory=1Ti"}
    refused = admin.submit("/admin/resource-groups/add", tolerations="pool=a:Never", **fields)
    assert 'name="tolerations" aria-invalid="true"' in refused.text
    admin.submit("/admin/resource-groups/add", tolerations="pool=a:NoSchedule\nspot", **fields)
    form = admin.get("/admin/resource-groups/edit/2").text
    assert "\npool=a:NoSchedule\nspot</textarea>" in form
    assert "\ncpu=8\nmemory=1Ti</textarea>" in form


def test_only_a_command_on_the_home_may_keep_an_exec_plug_in(cli, closed_port, tmp_path):
    plugin = {"command": sys.executable, "args": ["-c", "raise SystemExit('no session')"]}
    (tmp_path / "config").write_text(json.dumps(kubeconfig(closed_port, exec=plugin)))
    add = ("cluster", "add", "east", "--kubeconfig", tmp_path / "config")
    tried = cli(*add)
    assert (tried.returncode, "exited with 1: no session" in tried.stderr) == (2, True)
    remote = cli(*add, env={"CUBEYARD_URL": closed_port, "CUBEYARD_TOKEN": "unused"})
    assert (remote.returncode, "runs no program" in remote.stderr) == (2, True)

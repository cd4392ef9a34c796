from contextlib import closing

from myapp.accounts.tokens import create_token
from myapp.cleanup.purging import purge_deleted_runs
from myapp.database import utc_now
from myapp.storage.keys import project_prefix
from myapp.web.application import Web, declared_endpoints
from tests.cluster.driving import ClusterPlatform
from tests.harness import eventually
from tests.people.site import InProcess, Visitor


def test_argos_clients_delete_a_running_workflow_and_use_its_name_again_at_once(registered, kubernetes, argo, cli):
    platform, installation = ClusterPlatform(registered, kubernetes, cli), registered.installation
    with platform.database.write() as session:
        token = create_token(session, platform.admin, "test")[1]
    transport = InProcess(Web(installation, declared_endpoints()).asgi, "192.0.2.1")
    base = "http://localhost/argo/api/v1/workflows"

    with closing(Visitor(transport=transport, base_url=base, headers={"Authorization": token})) as client:

        def create(script):
            say = {"name": "say", "container": {"image": kubernetes.image, "command": ["sh", "-c", script]}}
            spec = {
                "entrypoint": "all",
                "templates": [{"name": "all", "steps": [[{"name": "a", "template": "say"}]]}, say],
            }
            metadata = {"name": "fixed", "namespace": "default", "annotations": {"run.cubeyard/cluster": "test"}}
            made = client.post("/default", json={"workflow": {"metadata": metadata, "spec": spec}}).raise_for_status()
            assert made.json()["metadata"]["name"] == "fixed"
            return made.json()["metadata"]["uid"]

        first = create("echo first; trap exit TERM; sleep 600 & wait")
        platform.start_watch()
        platform.node(first, "a", "Running")
        client.delete("/default/fixed").raise_for_status()
        second = create("echo second")
        assert platform.finished(second).phase == "Succeeded"
        assert platform.workflows(first) == platform.pods(first) == []
        [pod] = platform.pods(second)
        assert client.get("/default/fixed/log").json()["result"] == {
            "content": "second",
            "podName": pod["metadata"]["name"],
        }

        client.delete("/default/fixed").raise_for_status()
    eventually(lambda: purge_deleted_runs(installation, utc_now()) is None, "the purge")
    eventually(lambda: platform.workflows(second) == platform.pods(second) == [], "the Workflow's removal")
    assert list(installation.storage.list(project_prefix(1))) == []

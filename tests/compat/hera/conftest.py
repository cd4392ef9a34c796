"""A project of the shared server with a Hera that points at it."""

import uuid

import httpx
import pytest

from tests.harness import PATIENCE, eventually

_CONNECTING = """
from hera.shared import global_config
from hera.workflows import *
from hera.workflows import models as m

global_config.host, global_config.token, global_config.namespace = host, token, project
service = WorkflowsService()

def shell(command="true", *, kind=Workflow, container={}, **fields):
    with kind(entrypoint="main", **fields) as made:
        Container(name="main", image="busybox", command=["sh", "-c", command], **container)
    return made

def names(listed):
    return [each.metadata.name for each in listed.items]
"""


class ArgoSite:
    """Call it with code for Hera, which has `service`, `m` for its models, `shell` and `names`."""

    def __init__(self, server, hera):
        self.server, self._hera, self.project = server, hera, f"hera-{uuid.uuid4().hex[:8]}"
        self.error = hera.error
        self.own("POST", "/projects", json={"name": self.project})
        self.own("PUT", f"/clusters/local/projects/{self.project}")
        hera(_CONNECTING, host=f"{server.url}/argo/", token=server.token, project=self.project)
        bare = {"Authorization": server.token}
        self.http = httpx.Client(base_url=f"{server.url}/argo", headers=bare, timeout=PATIENCE, trust_env=False)

    def __call__(self, code, /, **values):
        return self._hera(code, **values)

    def own(self, method, path, **options):
        """The platform's own API, which the studio uses. `~` is the project."""
        response = self.server.api.request(method, path.replace("~", f"/projects/{self.project}"), **options)
        assert response.is_success, response.text
        return response.content and response.json()

    def get(self, name):
        return self("service.get_workflow(name)", name=name)

    def until(self, name, condition):
        return eventually(lambda: condition((found := self.get(name))["status"]) and found, name)

    def ended(self, name):
        return self.until(name, lambda status: "finishedAt" in status)

    def node(self, name, display_name, phase):
        def arrived():
            node = nodes_of(self.get(name)).get(display_name)
            return node and node["phase"] == phase and node

        return eventually(arrived, f"{display_name} to be {phase}")

    def refusal(self, code, /, **values):
        error = self.error(code, **values)
        return error.kind, error.message


def nodes_of(workflow):
    return {node["displayName"]: node for node in workflow["status"].get("nodes", {}).values()}


@pytest.fixture
def argo_site(shared_server, hera):
    site = ArgoSite(shared_server, hera)
    with site.http:
        yield site

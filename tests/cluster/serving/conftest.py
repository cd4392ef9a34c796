"""Services in pods, made through the API and called through the gateway of a platform outside the cluster."""

import threading
from contextlib import contextmanager

import httpx
import pytest

from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.resources import AUTOSCALERS, DEPLOYMENTS, PODS, SECRETS, Resource
from tests.cluster.projects import set_options
from tests.harness import PATIENCE, Server
from tests.serving.rig import ECHO, Rig

_REPLICA_SETS = Resource("apps/v1", "ReplicaSet", "replicasets")


class ClusterRig(Rig):
    def __init__(self, server, kubernetes, registered):
        super().__init__(server)
        self.api, self.namespace, self.image = kubernetes.api, registered.namespace, kubernetes.python_image

    def echo(self, word="", **fields):
        """The fields of a plain service that answers with the word."""
        program = ECHO.replace('"127.0.0.1"', 'os.environ["HOST"]')
        plain = {"image": self.image, "command": ["python", "-S", "-c", program], "environment": {"WORD": word}}
        return {"cluster": "test", **plain, **fields}

    def objects(self, *kinds):
        kinds = kinds or (AUTOSCALERS, DEPLOYMENTS, _REPLICA_SETS, PODS, SECRETS)
        return [each for kind in kinds for each in self.api.list(kind, self.namespace, labelSelector=labels.REVISION)]

    def set_quota(self, **quota):
        changed = self.server.api.put("/resource-groups/test", json={"quota": quota})
        assert changed.is_success, changed.text


@pytest.fixture
def rig(kubernetes, registered, cli):
    server = Server(cli, "--host", kubernetes.host_address)
    set_options(registered, platform_url=server.url)
    yield ClusterRig(server, kubernetes, registered)
    server.stop()
    for log in (cli.home / "logs").glob("*.log"):
        assert "Traceback" not in log.read_text(), log.read_text()


def reason_of(served, phase):
    return served.until(lambda: next((each for each in served.replicas(phase) if each["reason"]), None), phase)


class Load:
    """`answers` has what `read` made of each success, and `losses` all else."""

    def __init__(self, served):
        self.answers, self.losses, self._served = [], [], served

    def goes_on(self, more=20):
        enough = len(self.answers) + more
        self._served.until(lambda: self.losses or len(self.answers) >= enough, "more answers")
        assert not self.losses, (self.losses, self._served.story())


@contextmanager
def under_load(served, path="", read=lambda response: response.text, **request):
    load, stopped = Load(served), threading.Event()

    def keep_calling():
        with httpx.Client(headers=served.headers, timeout=PATIENCE, trust_env=False) as client:
            while not stopped.wait(0.01):
                try:
                    response = client.post(served.url + path, **request)
                except httpx.HTTPError as error:
                    load.losses.append(error)
                    continue
                if response.is_success:
                    load.answers.append(read(response))
                else:
                    load.losses.append((response.status_code, response.text))

    callers = [threading.Thread(target=keep_calling) for _ in range(3)]
    for caller in callers:
        caller.start()
    try:
        load.goes_on()
        yield load
        load.goes_on()
    finally:
        stopped.set()
        for caller in callers:
            caller.join()
    assert not load.losses

"""A real `KubernetesSide` in the test's process, with rows made by hand in place of the leader's."""

import asyncio
import secrets
from dataclasses import dataclass, replace

import pytest
from sqlalchemy import select

from myapp.accounts.actors import home_admin
from myapp.clusters.models import Cluster
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.pods import has_ended
from myapp.compute.kubernetes.resources import CONFIG_MAPS, PODS, SECRETS, SERVICES
from myapp.compute.workloads import STDERR, STDOUT, TOKEN_VARIABLE, Launch
from myapp.engine.events import Ended
from myapp.projects.models import DEFAULT_PROJECT, Project
from myapp.workloads import reaching
from myapp.workloads.kubernetes.names import Start
from myapp.workloads.kubernetes.side import KubernetesSide
from myapp.workloads.models import Workload
from myapp.workloads.targets import Target
from tests.harness import eventually

TOKEN = "token-of-this-start"


class Scene:
    def __init__(self, kubernetes, registered):
        self.kubernetes, self.api, self.registered = kubernetes, kubernetes.api, registered
        self.installation, self.namespace = registered.installation, registered.namespace
        self.side, self.reports = None, []
        with self.installation.database.read() as session:
            self.admin = home_admin(session)
            self.project_id = session.scalar(select(Project.id).filter_by(name=DEFAULT_PROJECT))

    @property
    def cluster(self):
        with self.installation.database.read() as session:
            return session.get_one(Cluster, self.registered.cluster.id)

    def lead(self):
        """As a new leader, which knows nothing of the last one's."""
        self.close()
        self.reports = []
        self.side = KubernetesSide(self.installation, self.cluster, self.reports.append)

    def close(self):
        if self.side:
            self.side.close()

    def start(self, script="sleep 600", container=None, template=None, terms=None, **spec):
        main = {"image": self.kubernetes.image, "command": ["sh", "-c", script], **(container or {})}
        kind = "script" if "source" in main else "container"
        spec = {"template": {kind: main, **(template or {})}, **spec}
        uid = "w" + secrets.token_hex(7)
        launch = Launch(uid, 1, self.project_id, self.admin.id, spec, {TOKEN_VARIABLE: TOKEN}, terms=terms or {})
        with self.installation.database.write() as session:
            own = {"project_id": self.project_id, "owner_id": self.admin.id, "cluster_id": self.registered.cluster.id}
            state = {"start": 1, "phase": "Starting", "resources": {}, "options": {}}
            session.add(Workload(uid=uid, name=uid, kind="terminal", **own, **state))
        if self.side is None:
            self.lead()
        self.side.keep(launch)
        return Started(self, launch)


@dataclass
class Started:
    scene: Scene
    launch: Launch

    @property
    def name(self):
        return Start(self.launch.uid, self.launch.start).name

    @property
    def pod(self):
        return self.scene.api.get(PODS, self.scene.namespace, self.name)

    @property
    def has_processes(self):
        return bool((pod := self.pod) and not has_ended(pod))

    @property
    def target(self):
        it, cluster = self.launch, self.scene.cluster
        return Target(0, it.uid, it.start, "terminal", it.project_id, cluster, self.name, it.spec, {}, it.secrets)

    def reports(self, kind):
        return [each for each in self.scene.reports if each.run_id == self.launch.uid and isinstance(each, kind)]

    def report(self, kind, matches=lambda _: True):
        """Waits for it, though not beyond the end."""
        eventually(lambda: any(map(matches, self.reports(kind))) or self.reports(Ended), kind.__name__)
        found = list(filter(matches, self.reports(kind)))
        assert found, self.reports(Ended)
        return found[0]

    def failure(self):
        ended = self.report(Ended)
        assert ended.phase == "Failed"
        return ended.diagnosis

    def adopt(self):
        self.scene.side.keep(replace(self.launch, has_begun=True))

    def objects(self):
        ours = {"labelSelector": f"{labels.WORKLOAD}={self.launch.uid}"}
        kinds = (PODS, SECRETS, SERVICES, CONFIG_MAPS)
        return [kind.kind for kind in kinds for _ in self.scene.api.list(kind, self.scene.namespace, **ours)]

    def run(self, *command):
        async def run():
            printed = {STDOUT: b"", STDERR: b""}
            async with reaching.execute(self.scene.installation, self.target, command) as channel:
                async for stream, data in channel.output():
                    printed[stream] += data
            assert channel.exit_code == 0, printed
            return printed[STDOUT].decode()

        return asyncio.run(run())


@pytest.fixture
def scene(kubernetes, registered):
    scene = Scene(kubernetes, registered)
    yield scene
    scene.close()

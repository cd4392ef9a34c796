import uuid
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import select

from cubeyard import Client
from myapp.accounts.tokens import create_token
from myapp.home import open_home
from myapp.settings import Settings
from myapp.workloads.keeping import delete_workload
from myapp.workloads.models import Workload
from myapp.workloads.targets import base_path, target_of
from tests.harness import PATIENCE, Cli, Server, eventually
from tests.notebooks.kernels import Jupyter
from tests.platform.conftest import add_user
from tests.workloads.conftest import script_kind, yard

__all__ = ["script_kind", "yard"]


class Site:
    """A server, whose workloads end with it."""

    def __init__(self, home, **variables):
        self.cli = Cli(home)
        self.cli.env |= variables
        self.server = Server(self.cli)
        self.token = self.server.token
        self.installation = open_home(Settings(home=home))
        self.private, self.shared = (self.installation.home.workspaces / each for each in ("private/1", "shared/1"))

    @property
    def client(self):
        return Client(self.server.url, self.token)

    def member(self, name=None):
        """A developer's client, and their token."""
        with self.installation.database.write() as session:
            actor = add_user(session, name or uuid.uuid4().hex)
            token = create_token(session, actor, "test")[1]
        self.server.api.put(
            f"/projects/default/members/{actor.username}", json={"role": "developer"}
        ).raise_for_status()
        return Client(self.server.url, token), token

    def through_proxy(self, workload, token=None):
        return Jupyter(self.server.url + base_path(workload.id), token or self.token)

    def target(self, workload):
        return target_by_id(self.installation, workload.id)

    def restart(self):
        self.server.stop()
        self.server = Server(self.cli)

    def close(self):
        with closing(self.cli), closing(self.installation):
            with self.installation.database.write() as session:
                for workload in session.scalars(select(Workload).where(Workload.name.is_not(None))).all():
                    delete_workload(session, None, workload)
            eventually(self._is_empty, "the end of all workloads")
            self.server.stop()

    def _is_empty(self):
        with self.installation.database.read() as session:
            return session.scalar(select(Workload.id).limit(1)) is None


def target_by_id(installation, uid):
    with installation.database.read() as session:
        return target_of(session, installation.cipher, session.scalar(select(Workload).filter_by(uid=uid)))


def direct_url(target):
    return f"http://127.0.0.1:{target.spec['port']}"


@contextmanager
def running(workload):
    try:
        yield workload.wait(PATIENCE)
    finally:
        workload.delete()


def contents_of(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with closing(Site(tmp_path_factory.mktemp("notebooks") / "home")) as site:
        yield site


@pytest.fixture(scope="session")
def rewriting_site(tmp_path_factory):
    """Its home has a space in its path, as on many a Mac."""
    home = tmp_path_factory.mktemp("rewriting") / "my home"
    with closing(Site(home, CUBEYARD_LOCAL_ISOLATION="rewrite")) as site:
        yield site


@pytest.fixture(scope="session")
def lab(site):
    """A JupyterLab for tests that neither stop it nor mind each other's files."""
    return site.client.notebooks.create("shared lab").wait(PATIENCE)

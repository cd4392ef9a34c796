import shutil
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

from myapp.home import open_home
from myapp.settings import Settings
from tests.harness import Cli, Server
from tests.images.fronts import fronting
from tests.images.shells import succeeded
from tests.images.stores import DOCKER, PULL, PUSH, Store, add_reader, login, tar_of
from tests.people.site import Site
from tools.testcluster import roots
from tools.testcluster.registry import serving

_LIMITS = ("--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096")


@pytest.fixture(scope="session")
def store():
    """A registry with two logins."""
    if not shutil.which("docker-registry"):
        pytest.skip("docker-registry is not installed")
    with serving(login=PUSH) as registry:
        add_reader(registry)
        yield Store(registry)


@pytest.fixture(scope="session")
def open_store(store):
    with serving() as registry:
        yield Store(registry)


@pytest.fixture
def site(installation):
    return Site(installation)


@pytest.fixture
def admin(site):
    return site.signed_in("admin")


@dataclass
class Workshop:
    """A server whose local cluster runs containers. It has the registries `main`, and `front` in front of another."""

    server: Server
    podman: object
    store: Store
    front: object
    folder: Path

    @property
    def api(self):
        return self.server.api

    @cached_property
    def installation(self):
        return open_home(Settings(home=self.server.cli.home))

    @cached_property
    def busybox(self):
        """An index, in which this machine's platform comes last."""
        own = self.store.put_image("bases/busybox", self.root("busybox"), tag="own")
        other = self.store.put_image("bases/busybox", tag="other", architecture="s390x")
        self.store.put_index("bases/busybox", {"linux/s390x": other, f"linux/{self._architecture}": own})
        return f"{self.store.host}/bases/busybox:1"

    @cached_property
    def gnu(self):
        """In Docker's format."""
        root = self.root("gnu", "cat", "find", "head", "stat", "tar", "uname", "xargs")
        self.store.put_image("bases/gnu", root, kinds=DOCKER)
        return f"{self.store.host}/bases/gnu:1"

    def root(self, name, *programs, without=()):
        (root := self.folder / name).mkdir()
        roots.add_busybox(root)
        if programs or without:  # BusyBox's own shell would prefer its applets to what is in /bin
            programs = ("sh", *programs)
        for program in programs:
            roots.add_program(root, Path(shutil.which(program)))
        for program in without:
            (root / "bin" / program).unlink()
        for path in ("opt/old/a", "opt/old/b", "opt/old/deep/c", "opt/kept", "root/.profile"):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(f"# {path}\n")
        return tar_of(root)

    def output(self, image, script):
        """Of a new container."""
        pulling = ("--creds", ":".join(PULL))
        self.podman.run("pull", "--quiet", *pulling, image)
        return self.podman.run("run", "--rm", "--network=none", *_LIMITS, image, "sh", "-c", script)

    @property
    def _architecture(self):
        return self.store.config(f"{self.store.host}/bases/busybox:own")["architecture"]


@pytest.fixture(scope="session")
def _workshop(podman, store, open_store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workshop")
    with closing(Cli(folder / "home")) as cli, fronting(open_store.host) as front:
        workshop = Workshop(Server(cli, env=podman.settings), podman, store, front, folder)
        common = {"plain_http": True, "all_projects": True, "push_login": login(PUSH)}
        for own in (
            {"name": "main", "host": store.host, "pull_login": login(PULL)},
            {"name": "front", "host": front.host},
        ):
            succeeded(workshop.api.post("/registries", json=common | own))
        yield workshop
        workshop.server.stop()
        workshop.installation.close()


@pytest.fixture
def workshop(_workshop):
    yield _workshop
    _workshop.front.rule = None

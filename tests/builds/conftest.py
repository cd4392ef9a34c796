"""One server that builds in Podman and pushes to a real registry."""

import hashlib
import io
import json
import tarfile
import uuid
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import httpx
import pytest

from cubeyard import Client
from tests.builds import bases
from tests.builds.files import archive_of, write
from tests.containers.podman import Podman
from tests.harness import Cli, Server, eventually
from tools.testcluster.registry import Registry, serving

INDEX_PASSWORD = "mirror-password"


@dataclass
class Yard:
    server: Server
    podman: Podman
    registry: Registry
    folder: Path

    @cached_property
    def client(self):
        return Client(self.server.url, self.server.token)

    @cached_property
    def small(self):
        return self._pushed("small", bases.make_small)

    @cached_property
    def full(self):
        return self._pushed("full", bases.make_full)

    @cached_property
    def bare(self):
        """It has no shell. Its second layer deletes, empties and replaces."""
        layers = (
            {"opt/gone": "1", "opt/emptied/old": "2", "opt/kept": "3", "opt/other": "4"},
            {"opt/.wh.gone": "", "opt/emptied/new": "5", "opt/emptied/.wh..wh..opq": "", "opt/other": "6"},
        )
        packed = {f"{number}.tar": archive_of(files, "w") for number, files in enumerate(layers)}
        digests = [f"sha256:{hashlib.sha256(each).hexdigest()}" for each in packed.values()]
        config = {"os": "linux", "architecture": "amd64", "rootfs": {"type": "layers", "diff_ids": digests}}
        reference = f"{self.registry.host}/bases/bare:1"
        manifest = [{"Config": "config.json", "RepoTags": [reference], "Layers": list(packed)}]
        saved = archive_of(packed | {"config.json": json.dumps(config), "manifest.json": json.dumps(manifest)}, "w")
        self.podman.run("load", "--input", write(self.folder, {"bare.tar": saved}) / "bare.tar")
        self.podman.run("push", reference)
        return reference

    def cli(self, *arguments, env=None, **options):
        return self.server.cli(*arguments, env=self.server.client_env | (env or {}), **options)

    def shell(self, image, script):
        return self.podman.run(
            *("run", "--rm", "--network=none", "--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096"),
            *("--entrypoint=/bin/sh", image, "-c", script),
        )

    def config(self, image):
        return self._blob(image, self._manifest(image)["config"]).json()["config"]

    def layer(self, image):
        """The files of its last layer, with their contents."""
        data = self._blob(image, self._manifest(image)["layers"][-1]).content
        with tarfile.open(fileobj=io.BytesIO(data)) as layer:
            return {each.name.removeprefix("./"): layer.extractfile(each).read() for each in layer if each.isfile()}

    def set_secret(self, name, value):
        self.client.request("PUT", f"/projects/default/secrets/{name}", body={"value": value})

    def await_tidiness(self):
        def is_tidy():
            workloads = self.client.request("GET", "/projects/default/workloads")["items"]
            return not workloads and not [
                each for each in self.podman.containers() if self.registry.host in each["Image"]
            ]

        eventually(is_tidy, "the end of all workloads")

    def _address(self, image):
        return f"{self.registry.url}/v2/{str(image).partition('/')[2].partition(':')[0]}"

    def _manifest(self, image):
        kinds = "application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json"
        address = f"{self._address(image)}/manifests/{str(image).rpartition(':')[2]}"
        return httpx.get(address, headers={"Accept": kinds}, trust_env=False).raise_for_status().json()

    def _blob(self, image, descriptor):
        return httpx.get(f"{self._address(image)}/blobs/{descriptor['digest']}", trust_env=False).raise_for_status()

    def _pushed(self, name, make):
        (root := self.folder / name).mkdir()
        make(root)
        self.podman.run("push", reference := self.podman.load(f"{self.registry.host}/bases/{name}:1", root))
        return reference


@pytest.fixture(scope="session")
def yard(podman, tmp_path_factory):
    folder = tmp_path_factory.mktemp("yard")
    (packages := folder / "packages").mkdir()
    bases.add_wheel(packages, "greeter", "1.2", "WORD = 'hello'\n")
    bases.add_deb(packages, "shout", "echo HEY")
    with serving() as registry, bases.serving_folder(packages) as mirror, closing(Cli(folder / "home")) as cli:
        for name in [name for name in cli.env if name.startswith(("PIP_", "UV_")) or name.lower().endswith("_proxy")]:
            del cli.env[name]
        index = {"PIP_INDEX_URL": f"http://reader:{INDEX_PASSWORD}@{mirror}/simple"}
        yard = Yard(Server(cli, env=podman.settings | index | {"CUBEYARD_LOCAL_CPUS": "2"}), podman, registry, folder)
        adding = ("registry", "add", "main", registry.host, "--plain-http", "--all-projects", "--push-user", "builder")
        yard.cli(*adding, input="any password\n", check=True)
        yard.set_secret("APT_SOURCES", f"deb [trusted=yes] http://{mirror}/ ./")
        yield yard
        for build in yard.client.images.builds():
            if not build.finished:
                build.cancel()
        yard.await_tidiness()
        yard.server.stop()


@pytest.fixture
def images(yard):
    return yard.client.images


@pytest.fixture
def name():
    return f"image-{uuid.uuid4().hex[:8]}"

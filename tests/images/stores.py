"""Puts images into a real registry and reads them back, without the platform's own client."""

import gzip
import hashlib
import io
import json
import platform
import re
import tarfile
from dataclasses import dataclass

import httpx

from tools.testcluster.processes import run

PUSH, PULL = ("builder", "push-password-秘密"), ("reader", "pull-password")
ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
OCI = {
    "index": "application/vnd.oci.image.index.v1+json",
    "manifest": "application/vnd.oci.image.manifest.v1+json",
    "config": "application/vnd.oci.image.config.v1+json",
    "layer": "application/vnd.oci.image.layer.v1.tar+gzip",
}
DOCKER = {
    "index": "application/vnd.docker.distribution.manifest.list.v2+json",
    "manifest": "application/vnd.docker.distribution.manifest.v2+json",
    "config": "application/vnd.docker.container.image.v1+json",
    "layer": "application/vnd.docker.image.rootfs.diff.tar.gzip",
}


def digest(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def tar_of(root):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.add(root, ".", filter=lambda entry: entry.replace(uid=0, gid=0, uname="", gname="", deep=False))
    return packed.getvalue()


def login(pair):
    return {"username": pair[0], "password": pair[1]}


def add_reader(registry):
    run("htpasswd", "-bB", "-C", 4, registry.log.parent / "users", *PULL)


@dataclass
class Store:
    registry: object

    @property
    def host(self):
        return self.registry.host

    def put_image(self, name, layer=bytes(1024), *, kinds=OCI, tag="1", **config):
        """Gives the descriptor of its manifest."""
        config = {
            "os": "linux",
            "architecture": ARCHITECTURE,
            "config": {"Env": ["PATH=/usr/bin:/bin", "OF_THE_BASE=yes"], "Cmd": ["sh"]},
            "rootfs": {"type": "layers", "diff_ids": [digest(layer)]},
        } | config
        parts = {
            "config": self._put_blob(name, kinds["config"], json.dumps(config).encode()),
            "layers": [self._put_blob(name, kinds["layer"], gzip.compress(layer, 1))],
        }
        return self._put_manifest(name, tag, kinds["manifest"], parts)

    def put_index(self, name, by_platform, *, kinds=OCI, tag="1"):
        listed = [
            image | {"platform": dict(zip(("os", "architecture", "variant"), each.split("/"), strict=False))}
            for each, image in by_platform.items()
        ]
        return self._put_manifest(name, tag, kinds["index"], {"manifests": listed})

    def manifest(self, reference):
        """None if there is none."""
        name, _, tag = reference.partition("/")[2].partition(":")
        accepted = {"Accept": f"{OCI['manifest']}, {DOCKER['manifest']}"}
        answer = self._ask("GET", f"/v2/{name}/manifests/{tag}", headers=accepted)
        return None if answer.status_code == 404 else answer.raise_for_status().json()

    def blob(self, reference, descriptor):
        name = reference.partition("/")[2].partition(":")[0]
        return self._ask("GET", f"/v2/{name}/blobs/{descriptor['digest']}").raise_for_status().content

    def config(self, reference):
        return json.loads(self.blob(reference, self.manifest(reference)["config"]))

    def last_layer(self, reference):
        """The names of its entries."""
        with tarfile.open(fileobj=io.BytesIO(self.blob(reference, self.manifest(reference)["layers"][-1]))) as layer:
            return sorted(layer.getnames())

    def uploads(self):
        """The digest of each blob that was ever sent to it."""
        sent = re.findall(r'"PUT /v2/\S+/blobs/uploads/\S+digest=sha256(?::|%3A)(\w+) ', self.registry.log.read_text())
        return [f"sha256:{each}" for each in sent]

    def _put_blob(self, name, kind, data):
        begun = self._ask("POST", f"/v2/{name}/blobs/uploads/").raise_for_status().headers["location"]
        self._ask("PUT", f"{begun}&digest={digest(data)}", content=data).raise_for_status()
        return {"mediaType": kind, "digest": digest(data), "size": len(data)}

    def _put_manifest(self, name, tag, kind, parts):
        data = json.dumps({"schemaVersion": 2, "mediaType": kind, **parts}).encode()
        self._ask("PUT", f"/v2/{name}/manifests/{tag}", content=data, headers={"Content-Type": kind}).raise_for_status()
        return {"mediaType": kind, "digest": digest(data), "size": len(data)}

    def _ask(self, method, address, **options):
        auth = self.registry.username and (self.registry.username, self.registry.password)
        url = httpx.URL(self.registry.url).join(address)
        return httpx.request(method, url, auth=auth, trust_env=False, verify=False, timeout=60, **options)

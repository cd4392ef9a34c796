"""Where a test cluster lives. Two of them can run side by side if their names and subnets differ."""

import os
import re
from dataclasses import dataclass
from ipaddress import IPv4Network
from pathlib import Path
from typing import Self


class ClusterError(Exception):
    """Says what to mend."""


@dataclass(frozen=True)
class Site:
    name: str
    """Of its network namespace and its cgroup."""
    home: Path
    subnet: IPv4Network

    @classmethod
    def from_environment(cls) -> Self:
        name = os.environ.get("TEST_CLUSTER_NAME") or "cytest"
        if not re.fullmatch(r"[a-z][a-z0-9]{0,9}", name):  # the name of a link has at most 15 characters
            raise ClusterError("TEST_CLUSTER_NAME must be a small letter and up to 9 more small letters or digits.")
        try:
            subnet = IPv4Network(os.environ.get("TEST_CLUSTER_SUBNET") or "10.213.0.0/22")
        except ValueError as error:
            raise ClusterError(f"TEST_CLUSTER_SUBNET is not valid: {error}.") from None
        if subnet.prefixlen > 22 or not subnet.is_private:
            raise ClusterError("TEST_CLUSTER_SUBNET must be a private range of /22 or more, such as 10.213.0.0/22.")
        return cls(name, Path(os.environ.get("TEST_CLUSTER_HOME") or f"/var/tmp/{name}").resolve(), subnet)

    @property
    def programs(self) -> Path:
        return self.home / "programs/bin"

    @property
    def state(self) -> Path:
        """Exists from `up` to `down`."""
        return self.home / "state"

    @property
    def kubeconfig(self) -> Path:
        return self.state / "kubeconfig"

    @property
    def containerd_socket(self) -> Path:
        return self.state / "containerd.sock"

    @property
    def registries(self) -> Path:
        """A folder for each registry that containerd is to reach in its own way. It is read at every pull."""
        return self.state / "registries"

    @property
    def ctr(self) -> list[str]:
        return ["ctr", "--address", str(self.containerd_socket), "--namespace", "k8s.io"]

    @property
    def image_loader(self) -> list[str]:
        """Takes the path of an image archive."""
        return [*self.ctr, "images", "import"]

    @property
    def storage_url(self) -> str:
        return f"s3://cubeyard:{(self.state / 'minio-password').read_text()}@{self.node_ip}:9000/tests?secure=false"

    @property
    def network_namespace(self) -> Path:
        return Path("/run/netns", self.name)

    @property
    def enter(self) -> list[str]:
        return ["nsenter", f"--net={self.network_namespace}"]  # `ip netns exec` would hide the cgroup mounts

    @property
    def link(self) -> str:
        return f"{self.name}-host"

    @property
    def pods(self) -> IPv4Network:
        return self._part(0)

    @property
    def services(self) -> IPv4Network:
        return self._part(1)

    @property
    def node_ip(self) -> str:
        return str(self.pods[1])

    @property
    def host_ip(self) -> str:
        """At which pods reach this machine."""
        return str(self._part(2)[1])

    @property
    def gateway_ip(self) -> str:
        """The cluster's end of the link."""
        return str(self._part(2)[2])

    def make_home(self) -> None:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.home.stat().st_uid != os.geteuid():  # root runs the programs in it
            raise ClusterError(f"{self.home} belongs to another user. Set TEST_CLUSTER_HOME to another folder.")

    def _part(self, index: int) -> IPv4Network:
        return IPv4Network((self.subnet[256 * index], 24))

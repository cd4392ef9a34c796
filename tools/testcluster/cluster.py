"""Starts and stops the test cluster."""

import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from tools.testcluster import isolation
from tools.testcluster.configuration import PAUSE_IMAGE, write_configuration
from tools.testcluster.images import load_image
from tools.testcluster.processes import Daemon, shared, succeeds, wait_for
from tools.testcluster.programs import install
from tools.testcluster.roots import add_busybox, add_python
from tools.testcluster.site import ClusterError, Site

NODE = "node-1"
_SERVERS = (
    "etcd",
    "containerd",
    "minio",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kubelet",
    "coredns",
    "kube-proxy",
)


def can_run() -> bool:
    return sys.platform == "linux" and os.geteuid() == 0


class Cluster:
    def __init__(self, site: Site) -> None:
        if not can_run():
            raise ClusterError("The test cluster needs Linux and root. Set TEST_KUBECONFIG to use another cluster.")
        self.site = site
        self._servers = {name: Daemon(site.state, name) for name in _SERVERS}
        self._owner = site.state / "name"

    def is_up(self) -> bool:
        return (self.site.state / "ready").exists() and all(server.process() for server in self._servers.values())

    def in_use(self) -> AbstractContextManager[None]:
        """Up for the block. One that was up before stays up."""
        self.site.make_home()
        return shared(self.site.home, "cluster", self.is_up, self.up, self.down)

    def up(self) -> None:
        site = self.site
        install(site)
        self.down()
        isolation.check_vacant(site)
        site.state.mkdir(mode=0o700)
        self._owner.write_text(site.name)
        isolation.make_network(site)
        isolation.make_cgroup(site)
        write_configuration(site)
        self._start_stores()
        self._start_api_server()
        self._load_images()
        self._wait_for_kubectl("the API server", "get --raw=/readyz", "kube-apiserver", "etcd")
        self._start_controllers()
        self._wait_for_kubectl("the node", f"wait --for=condition=Ready node/{NODE} --timeout=1s", *_SERVERS)
        self._wait_for_kubectl("the controllers", "get serviceaccount default", *_SERVERS)
        (site.state / "ready").touch()

    def down(self) -> None:
        if not self.site.state.exists():
            return
        if not self._owner.exists() or self._owner.read_text() != self.site.name:
            raise ClusterError(f"{self.site.state} is not the state of a cluster named {self.site.name}.")
        isolation.remove(self.site)
        shutil.rmtree(self.site.state)

    def restart_api_server(self) -> None:
        """As after a crash. Returns when it serves again."""
        self._servers["kube-apiserver"].stop()
        self._start_api_server()
        self._wait_for_kubectl("the API server", "get --raw=/readyz", "kube-apiserver", "etcd")

    def _start_stores(self) -> None:
        site, state = self.site, self.site.state
        etcd = {
            "data-dir": state / "etcd",
            "listen-client-urls": "http://127.0.0.1:2379",
            "advertise-client-urls": "http://127.0.0.1:2379",
            "listen-peer-urls": "http://127.0.0.1:2380",
        }
        self._start("etcd", etcd)
        containerd = ["containerd", f"--config={state}/containerd.toml"]
        self._servers["containerd"].start([*site.enter, *isolation.with_own_mounts(site), *containerd])
        minio = {
            "MINIO_ROOT_USER": "cubeyard",
            "MINIO_ROOT_PASSWORD": (state / "minio-password").read_text(),
            **dict.fromkeys(("MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"), "off"),
        }
        flags = [f"--address={site.node_ip}:9000", f"--certs-dir={state}/minio-certs", state / "minio"]
        self._servers["minio"].start([*site.enter, site.programs / "minio", "server", *flags], minio)

    def _start_api_server(self) -> None:
        key, certificate = self.site.state / "tls.key", self.site.state / "tls.crt"
        flags = {
            "etcd-servers": "http://127.0.0.1:2379",
            "advertise-address": self.site.node_ip,
            "service-cluster-ip-range": self.site.services,
            "tls-cert-file": certificate,
            "tls-private-key-file": key,
            "token-auth-file": self.site.state / "tokens.csv",
            "authorization-mode": "RBAC",
            "allow-privileged": "true",  # as on real clusters, so that a refusal is the platform's own
            "service-account-key-file": key,
            "service-account-signing-key-file": key,
            "service-account-issuer": "https://kubernetes.default.svc",
            "kubelet-client-certificate": certificate,
            "kubelet-client-key": key,
            "kubelet-preferred-address-types": "InternalIP",
            "feature-gates": "WatchList=false,SizeBasedListCostEstimate=false",  # both need a newer etcd than 3.4
        }
        self._start("kube-apiserver", flags)

    def _start_controllers(self) -> None:
        site, state = self.site, self.site.state
        alone = {"kubeconfig": site.kubeconfig, "leader-elect": "false", "secure-port": 0}
        keys = {"service-account-private-key-file": state / "tls.key", "root-ca-file": state / "tls.crt"}
        brisk = {"horizontal-pod-autoscaler-sync-period": "2s"}  # in place of 15 s
        self._start("kube-controller-manager", {**alone, **keys, **brisk, "flex-volume-plugin-dir": state / "flex"})
        self._start("kube-scheduler", alone)
        node = {"kubeconfig": site.kubeconfig, "hostname-override": NODE}
        kubelet = {
            "config": state / "kubelet.json",
            "root-dir": state / "kubelet",
            "cert-dir": state / "kubelet-pki",
            "volume-plugin-dir": state / "flex",
            "node-ip": site.node_ip,
            "containerd": site.containerd_socket,
        }
        if not (containerd := self._servers["containerd"].process()):
            raise ClusterError(f"containerd ended. See {self._servers['containerd'].log}")
        self._start("kubelet", node | kubelet, f"--mount=/proc/{containerd.pid}/ns/mnt")
        self._start("coredns", {"conf": state / "Corefile"})
        self._start("kube-proxy", {**node, "cluster-cidr": site.pods, "conntrack-max-per-core": 0})

    def _load_images(self) -> None:
        site = self.site
        wait_for("containerd", lambda: succeeds(*site.ctr, "version"), self._servers["containerd"])
        with tempfile.TemporaryDirectory(dir=site.state) as folder:
            root = Path(folder)
            add_busybox(root)
            load_image(site.image_loader, PAUSE_IMAGE, root, ["sh", "-c", "trap exit TERM; sleep infinity & wait"])
            load_image(site.image_loader, "busybox:test", root)
            add_python(root)
            load_image(site.image_loader, "python:test", root, ["python"])

    def _start(self, name: str, flags: Mapping[str, object], *namespaces: str) -> None:
        words = [f"--{flag}={value}" for flag, value in flags.items()]
        self._servers[name].start([*self.site.enter, *namespaces, self.site.programs / name, *words])

    def _wait_for_kubectl(self, what: str, words: str, *needed: str) -> None:
        site = self.site
        kubectl = [site.programs / "kubectl", f"--kubeconfig={site.kubeconfig}", f"--cache-dir={site.state}/kubectl"]
        wait_for(what, lambda: succeeds(*kubectl, *words.split()), *(self._servers[name] for name in needed))

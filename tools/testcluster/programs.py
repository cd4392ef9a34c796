"""Fetches the cluster's programs from Debian and conda-forge."""

import os
import shutil
import subprocess

from tools.testcluster.processes import run
from tools.testcluster.site import ClusterError, Site

_DEBIAN = (
    "apache2-utils",
    "busybox-static",
    "conntrack",
    "containerd",
    "containernetworking-plugins",
    "docker-registry",
    "iproute2",
    "iptables",
    "openssl",
    "runc",
    "tzdata",
)
_CONDA_FORGE = (  # the API server's feature gates depend on its version
    "kubernetes-server=1.34",
    "kubernetes-node=1.34",
    "kubernetes-client=1.34",
    "kubernetes-helm",
    "coredns",
    "etcd",
    "minio-server",
)


def install(site: Site) -> None:
    """Only what is missing."""
    site.make_home()
    if missing := [package for package in _DEBIAN if not _is_installed(package)]:
        _fetch("apt-get", "update", "-qq")
        _fetch("apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing)
    prefix, wanted = site.programs.parent, " ".join(_CONDA_FORGE)
    record = prefix / "installed"
    if not record.exists() or record.read_text() != wanted:
        installer = next(filter(shutil.which, ("micromamba", "mamba", "conda")), "micromamba")
        channel = ("--override-channels", "--channel", "conda-forge")
        _fetch(installer, "create", "--quiet", "--yes", "--prefix", str(prefix), *channel, *_CONDA_FORGE)
        record.write_text(wanted)


def _is_installed(package: str) -> bool:
    _require("dpkg-query")
    return run("dpkg-query", "--show", "--showformat=${db:Status-Status}", package, check=False).stdout == "installed"


def _fetch(*command: str) -> None:
    _require(command[0])
    if subprocess.run(command, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"}).returncode:
        raise ClusterError(f"`{' '.join(command)}` failed. Its own message is above.")


def _require(program: str) -> None:
    if not shutil.which(program):
        raise ClusterError(f"The test cluster needs {program}. Install it, or set TEST_KUBECONFIG to another cluster.")

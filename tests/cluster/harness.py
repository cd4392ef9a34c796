"""The Kubernetes that tests run against, and an installation on which it is registered."""

import os
import secrets
import shlex
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
import yaml
from minio import Minio

from myapp.clusters.models import Cluster
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.kubeconfig import endpoint_for
from myapp.compute.kubernetes.resources import NAMESPACES, NODES, PODS, SERVICE_ACCOUNTS, VOLUMES, Resource
from myapp.home import Installation
from tests.harness import PATIENCE, eventually
from tools.testcluster.images import load_image
from tools.testcluster.processes import locked, run
from tools.testcluster.registry import serving, trusted

_ADMISSION = "admissionregistration.k8s.io/v1"
_KINDS_WITHOUT_NAMESPACE = (
    NAMESPACES,
    VOLUMES,
    Resource(_ADMISSION, "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings"),
    Resource(_ADMISSION, "ValidatingAdmissionPolicy", "validatingadmissionpolicies"),
)


class Kubernetes:
    """`api` has an admin's rights. The cluster may be somebody's own, so change only what the test made."""

    def __init__(self, own=None):
        """`own` is the project's test cluster. Without it, the TEST_ variables describe another."""
        self.own, self.can_restart, self.is_alone = own, own is not None, False
        self.kubeconfig = own.site.kubeconfig if own else Path(os.environ["TEST_KUBECONFIG"]).resolve()
        self.config = yaml.safe_load(self.kubeconfig.read_text())
        self.api = KubeApi(endpoint_for(self.config))
        self._storage_url = own.site.storage_url if own else os.environ.get("TEST_STORAGE_URL")
        self._loader = own.site.image_loader if own else shlex.split(os.environ.get("TEST_LOAD_IMAGE", ""))
        self.image = os.environ.get("TEST_IMAGE") or self._local_or("busybox:test", "busybox:1.37")
        self.python_image = os.environ.get("TEST_PYTHON_IMAGE") or self._local_or("python:test", "python:3.12-slim")

    @property
    def host_address(self):
        """At which pods reach this machine."""
        address = self.own.site.host_ip if self.own else os.environ.get("TEST_HOST_ADDRESS")
        return address or pytest.skip("set TEST_HOST_ADDRESS to an address of this machine that pods can reach")

    @property
    def image_loader(self):
        if not self._loader:
            pytest.skip("set TEST_LOAD_IMAGE to a command that loads an image archive into the cluster's nodes")
        return self._loader

    @property
    def storage_url(self):
        if not self._storage_url:
            pytest.skip("set TEST_STORAGE_URL to a MinIO that both this machine and the pods can reach")
        return self._storage_url

    @contextmanager
    def namespace(self):
        """The name of a new namespace, ready for pods."""
        name = f"cubeyard-test-{secrets.token_hex(4)}"
        self.api.create(NAMESPACES, NAMESPACES.new({"name": name}))
        try:
            eventually(lambda: self.api.get(SERVICE_ACCOUNTS, name, "default"), "the namespace's service account")
            yield name
        finally:
            self.api.delete(NAMESPACES, None, name)

    @contextmanager
    def bucket(self):
        """The storage URL of a new bucket. Keys hold project ids, which every new installation repeats."""
        url, name = urlsplit(self.storage_url), f"cubeyard-test-{secrets.token_hex(4)}"
        secure = parse_qs(url.query).get("secure") != ["false"]
        store = Minio(
            url.netloc.rpartition("@")[2],
            access_key=unquote(url.username),
            secret_key=unquote(url.password),
            secure=secure,
        )
        store.make_bucket(name)
        try:
            yield url._replace(path=f"/{name}").geturl()
        finally:
            for item in store.list_objects(name, recursive=True):
                store.remove_object(name, item.object_name)
            store.remove_bucket(name)

    @contextmanager
    def registry(self, login=None):
        if not self.own:
            pytest.skip("only the test cluster's nodes can be told to trust a registry without TLS")
        with serving(self.host_address, login) as registry, trusted(self.own.site, registry):
            yield registry

    def remove_objects_of(self, cluster_uid):
        """All that the platform made for one registration."""
        for kind in _KINDS_WITHOUT_NAMESPACE:
            with suppress(KubeError):  # an older Kubernetes lacks the admission kinds
                for item in list(self.api.list(kind, labelSelector=f"{labels.CLUSTER}={cluster_uid}")):
                    self.api.delete(kind, None, item["metadata"]["name"])

    def push_image(self, registry, name, source=None):
        """Copy an image of the node, by default busybox, to `name`, such as `team/base:1`. Gives its whole name."""
        target, ctr = f"{registry.host}/{name}", self.own.site.ctr
        login = ["--user", f"{registry.username}:{registry.password}"] if registry.username else []
        run(*ctr, "images", "push", "--plain-http", *login, target, f"docker.io/library/{source or self.image}")
        return target

    def load_image(self, name, root):
        """Make the root file system `root` the image `name`."""
        load_image(self.image_loader, name, Path(root))

    def build_image(self, name, fill, common_folder):
        """`fill(folder)` makes the root file system, once for all the processes of a test run."""
        loader, loaded = self.image_loader, common_folder / fill.__name__
        with locked(loaded.with_suffix(".lock")), tempfile.TemporaryDirectory() as folder:
            if not loaded.exists():
                fill(Path(folder))
                load_image(loader, name, Path(folder))
                loaded.touch()
        return name

    def log(self, namespace, pod, container=None, **query):
        with self.api.stream(PODS.path(namespace, pod, "log"), {"container": container, **query}, PATIENCE) as stream:
            return b"".join(stream.blocks()).decode(errors="replace")

    def restart_api_server(self):
        """Kill it, and return when it serves again."""
        assert self.can_restart, "only the test cluster's API server may be restarted"
        assert self.is_alone, "ask for the fixture `alone`, or tests in other processes would lose their cluster"
        self.own.restart_api_server()

    def _local_or(self, local, public):
        images = (image for node in self.api.list(NODES) for image in node["status"].get("images", ()))
        present = self.own or any(f"docker.io/library/{local}" in (image["names"] or ()) for image in images)
        return local if present else public


@dataclass(frozen=True)
class Registered:
    installation: Installation
    cluster: Cluster
    namespace: str
    """Of the project `default`. The first run makes it."""
    env: dict

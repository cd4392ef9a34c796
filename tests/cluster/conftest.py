"""Fixtures for tests on a real Kubernetes. docs/testing-on-kubernetes.md has their settings."""

import fcntl
import os
import shutil
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from sqlalchemy import select

from myapp.accounts.actors import home_admin
from myapp.clusters.access import set_grant
from myapp.clusters.registering import register_cluster
from myapp.compute.kubernetes.manifests.names import NOTEBOOK_IMAGE
from myapp.home import open_home
from myapp.projects.models import DEFAULT_PROJECT, Project
from myapp.settings import Settings
from tests.cluster.harness import Kubernetes, Registered
from tools.testcluster import argo as argo_tool
from tools.testcluster.cluster import Cluster, can_run
from tools.testcluster.processes import locked, shared
from tools.testcluster.roots import make_notebook, make_runtime
from tools.testcluster.site import Site


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.cluster)
            if "argo" in item.fixturenames:
                item.add_marker(pytest.mark.argo)


@pytest.fixture(scope="session")
def common_folder(request, tmp_path_factory):
    """The same for all the processes of one test run."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if hasattr(request.config, "workerinput") else own


@pytest.fixture(scope="session")
def kubernetes():
    """With Argo's kinds, but perhaps not its controller."""
    with ExitStack() as stack:
        own = None
        if not os.environ.get("TEST_KUBECONFIG"):
            if not can_run():
                pytest.skip("the test cluster needs Linux and root; set TEST_KUBECONFIG to use another")
            own = Cluster(Site.from_environment())
            stack.enter_context(own.in_use())
        kubernetes = Kubernetes(own)
        stack.callback(kubernetes.api.close)
        argo_tool.define_kinds(kubernetes.api)
        yield kubernetes


@pytest.fixture(scope="session")
def argo(kubernetes, common_folder):
    """A real Argo controller serves all namespaces: the cluster's own, or else the one on PATH."""
    site = kubernetes.own and kubernetes.own.site
    folder = site.state if site else common_folder
    controller = argo_tool.Controller(kubernetes.api, kubernetes.kubeconfig, folder, site.enter if site else ())

    def is_up():
        return bool(controller.daemon.process()) or argo_tool.controller_answers(kubernetes.api, 2 if site else 15)

    def start():
        if not argo_tool.programs_are_on_path():
            pytest.skip("the cluster has no Argo controller, and PATH lacks workflow-controller or argoexec")
        argo_tool.load_executor(kubernetes.image_loader)
        controller.start(argo_tool.our_settings())

    with shared(folder, "argo", is_up, start, controller.stop):
        yield


@pytest.fixture(scope="session")
def runtime_image(kubernetes, common_folder):
    """The image that the built-in templates name, with this checkout's code."""
    return kubernetes.build_image("cubeyard/runtime:0.1", make_runtime, common_folder)


@pytest.fixture(scope="session")
def notebook_image(kubernetes, common_folder):
    """The image that notebooks name, without code-server."""
    return kubernetes.build_image(NOTEBOOK_IMAGE, make_notebook, common_folder)


@pytest.fixture
def registry(kubernetes):
    """An empty registry, open to all, that this machine and the nodes reach by plain HTTP."""
    with kubernetes.registry() as made:
        yield made


@pytest.fixture
def private_registry(kubernetes):
    """The same, but only for its `username` and `password`."""
    with kubernetes.registry(("builder", "open sesame")) as made:
        yield made


@pytest.fixture
def alone():
    """No other test uses the cluster meanwhile."""


@pytest.fixture(autouse=True)
def _turn(request, common_folder):
    kubernetes = request.getfixturevalue("kubernetes") if "kubernetes" in request.fixturenames else None
    alone = "alone" in request.fixturenames
    with ExitStack() as stack:
        if kubernetes:
            with locked(common_folder / "turnstile"):  # held while waiting, so that later tests cannot overtake
                stack.enter_context(locked(common_folder / "turn", fcntl.LOCK_EX if alone else fcntl.LOCK_SH))
            kubernetes.is_alone = alone
        yield


@pytest.fixture
def namespace(kubernetes):
    """The name of an empty namespace that the platform does not know."""
    with kubernetes.namespace() as name:
        yield name


@pytest.fixture
def registered(kubernetes, home, cli, migrated_database):
    """`home`, with a bucket of its own and the cluster as `test`. `cli`, and a `server` asked for later, use both."""
    if not home.exists():
        shutil.copytree(migrated_database, home / "database")
    with kubernetes.bucket() as url, closing(open_home(Settings(home=home, storage_url=url))) as installation:
        with installation.database.write() as session:
            admin = home_admin(session)
            cluster = register_cluster(session, installation.cipher, admin, "test", kubernetes.config)
            set_grant(session, admin, "test", DEFAULT_PROJECT, granted=True)
            project_id = session.scalar(select(Project.id).where(Project.name == DEFAULT_PROJECT))
        env = {"CUBEYARD_STORAGE_URL": url}
        cli.env |= env
        yield Registered(installation, cluster, cluster.namespace_of(project_id), env)
        cli.close()  # or `watch` would make anew what is removed
        kubernetes.remove_objects_of(cluster.uid)

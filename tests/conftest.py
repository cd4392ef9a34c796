"""Fixtures for every test folder."""

import os
import shutil
from contextlib import closing

import pytest

from myapp.home import open_home
from myapp.settings import Settings
from tests.containers.podman import Podman
from tests.harness import Cli, Server


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")
    parser.addoption("--database", choices=["postgresql", "mysql"], help="give each test's home such a database")
    parser.addoption("--storage", choices=["minio"], help="give each test's home a bucket")


def pytest_configure(config):
    for name in [name for name in os.environ if name.startswith("CUBEYARD_")]:
        del os.environ[name]  # a developer's own server and database are not for tests
    if (programs := config.rootpath / ".tools/code-server/bin").is_dir():  # where .ci/run puts it
        os.environ["PATH"] += f"{os.pathsep}{programs}"
    if config.getoption("--no-skips"):
        config.pluginmanager.register(NoSkips())
    if config.option.database or config.option.storage:
        config.pluginmanager.import_plugin("tests.servers.elsewhere")


class NoSkips:
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item):
        report = yield
        # No package index has the Argo controller, so CI cannot install it.
        return report if item.get_closest_marker("argo") else self._failed_if_skipped(report)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self):
        return self._failed_if_skipped((yield))

    def _failed_if_skipped(self, report):
        if report.skipped and not hasattr(report, "wasxfail"):
            report.outcome, report.longrepr = "failed", f"--no-skips forbids this: {report.longrepr[2]}"
        return report


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory):
    with closing(open_home(Settings(home=tmp_path_factory.mktemp("template")))) as installation:
        return installation.home.database


@pytest.fixture
def home(tmp_path):
    """The path of a home that does not exist yet."""
    return tmp_path / "home"


@pytest.fixture
def installation(home, migrated_database):
    """`home`, opened in this process."""
    if not home.exists():
        shutil.copytree(migrated_database, home / "database")  # quicker than migrating
    with closing(open_home(Settings(home=home))) as installation:
        yield installation


@pytest.fixture
def cli(home):
    with closing(Cli(home)) as cli:
        yield cli


@pytest.fixture
def server(cli):
    """A server of this test's own, on `home`."""
    server = Server(cli)
    yield server
    server.stop()


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """A server for tests that neither stop it nor mind each other's data."""
    with closing(Cli(tmp_path_factory.mktemp("shared") / "home")) as cli:
        server = Server(cli)
        yield server
        server.stop()


@pytest.fixture(scope="session")
def podman():
    """A store of images and containers for the tests alone."""
    if not shutil.which("podman"):
        pytest.skip("Podman is not installed")
    with closing(Podman()) as podman:
        yield podman

from contextlib import closing

import pytest

from tests.pipelines.conftest import studio
from tests.platform.conftest import api, browser, new_user, served
from tests.terminals.shells import Tty
from tests.terminals.workflows import ended_run, failing

__all__ = ["api", "browser", "new_user", "served", "studio"]


@pytest.fixture(scope="session")
def failed_run(studio):
    return ended_run(studio.api, failing(), project=studio.name)


@pytest.fixture
def tty():
    with closing(Tty()) as tty:
        yield tty


@pytest.fixture
def developer(studio, new_user):
    user = new_user()
    studio.api.put(f"{studio.path}/members/{user.name}", json={"role": "developer"}).raise_for_status()
    return user

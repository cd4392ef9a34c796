from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest

from tests.serving.gateway.stage import Served, Stage


@pytest.fixture(scope="package")
def stage(tmp_path_factory, migrated_database):
    """Requests go to `cubeyard gateway`, unless a test chooses `web`, whose address is the second."""
    with ExitStack() as stack:
        stage = Stage(stack, tmp_path_factory.mktemp("gateway"), migrated_database)
        stage.start_web()
        stage.start_gateway()
        stage.urls.reverse()
        yield stage


@pytest.fixture
def callers():
    with ThreadPoolExecutor(16) as callers:
        yield callers


@pytest.fixture
def serve(stage, callers):
    """Its replicas let go of their requests before the callers are waited for."""
    with ExitStack() as stack:
        yield partial(Served, stage, stack)

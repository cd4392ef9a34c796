"""The real clients, each in an interpreter of its own that lasts for one test file."""

from contextlib import closing
from pathlib import Path

import pytest

from tests.compat.clients import Interpreter


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if {"kfp1", "kfp2", "hera"} & set(item.fixturenames) and Path(__file__).parent in item.path.parents:
            item.add_marker("compat")


def _interpreter(name):
    @pytest.fixture(scope="module", name=name)
    def fixture(tmp_path_factory):
        with closing(Interpreter(name, tmp_path_factory.mktemp(name))) as interpreter:
            yield interpreter

    return fixture


kfp1, kfp2, hera = map(_interpreter, ["kfp1", "kfp2", "hera"])

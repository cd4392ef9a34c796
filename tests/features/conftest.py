import pytest

from cubeyard.tables.duck import connect
from tests.features.workshop import Workshop


@pytest.fixture(scope="session")
def db(tmp_path_factory):
    with connect(tmp_path_factory.mktemp("duckdb")) as connection:
        yield connection


@pytest.fixture
def workshop(installation, db):
    return Workshop(installation, db)

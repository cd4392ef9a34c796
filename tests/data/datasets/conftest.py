import pytest

from tests.data.datasets.store import Store


@pytest.fixture
def store(installation):
    return Store(installation)

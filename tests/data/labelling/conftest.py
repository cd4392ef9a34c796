import pytest

from tests.data.labelling.workbench import Workbench


@pytest.fixture
def bench(installation):
    return Workbench(installation)

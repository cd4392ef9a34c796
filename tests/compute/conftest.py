import pytest

from tests.compute.harness import Machine


@pytest.fixture(scope="session", params=["namespaces", "rewrite"])
def way(request, tmp_path_factory):
    probe = Machine(tmp_path_factory.mktemp("probe"), isolation=request.param)
    isolation = probe.isolation
    probe.close()
    if isolation.way != request.param:
        pytest.skip(isolation.reason)
    return request.param


@pytest.fixture(scope="session")
def machine(way, tmp_path_factory):
    """Shared by many tests, so its supervisors are used again as in production."""
    shared = Machine(tmp_path_factory.mktemp("home"), isolation=way)
    yield shared
    shared.close()


@pytest.fixture
def new_machine(way, tmp_path):
    made = []

    def make(home=tmp_path / "home", **options):
        made.append(Machine(home, isolation=way, **options))
        return made[-1]

    yield make
    for each in made:
        each.close()

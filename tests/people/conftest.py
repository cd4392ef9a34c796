import pytest

from tests.people.site import Site


@pytest.fixture
def new_site(installation, monkeypatch):
    def make(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"CUBEYARD_{name.upper()}", str(value))
        return Site(installation)

    return make


@pytest.fixture
def site(new_site):
    return new_site()

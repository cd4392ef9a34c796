import pytest

from myapp.storage import FolderStorage
from tests.api.conftest import api, gate, new_user, project, served

__all__ = ["api", "gate", "new_user", "project", "served"]


@pytest.fixture
def storage(tmp_path):
    return FolderStorage(tmp_path / "storage")


@pytest.fixture
def own(api, project):
    """The name of a new project that may run tasks."""
    api.put(f"/clusters/local{project}").raise_for_status()
    return project.removeprefix("/projects/")

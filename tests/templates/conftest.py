from tests.platform.conftest import api, browser, new_user, project, served

__all__ = ["api", "browser", "new_user", "project", "served"]

import re
import uuid
from contextlib import ExitStack, closing
from types import SimpleNamespace

import httpx
import pytest
from sqlalchemy import select

from myapp.accounts.actors import Actor
from myapp.accounts.models import USER_ROLE, Role, User, UserRole
from myapp.accounts.tokens import create_token
from myapp.home import open_home
from myapp.settings import Settings
from tests.harness import ADMIN_PASSWORD, PATIENCE


def add_user(session, name):
    user = User(username=name, first_name="A", last_name="B", email=f"{name}@example.org")
    session.add(user)
    session.flush()
    session.add(UserRole(user_id=user.id, role_id=session.scalar(select(Role.id).filter_by(name=USER_ROLE))))
    return Actor(user.id, name, is_admin=False)


def page_token(client, path):
    return re.search(r'name="csrf-token" content="([^"]+)"', client.get(path).text)[1]


def sign_in(client, username="admin", password=ADMIN_PASSWORD, path="/login/"):
    return client.post(path, data={"username": username, "password": password, "csrf_token": page_token(client, path)})


def new_browser(server):
    return httpx.Client(base_url=server.url, timeout=PATIENCE, trust_env=False)


@pytest.fixture(scope="session")
def served(shared_server):
    """The shared server's installation."""
    with closing(open_home(Settings(home=shared_server.cli.home))) as installation:
        yield installation


@pytest.fixture
def api(shared_server):
    return shared_server.api


@pytest.fixture
def browser(shared_server):
    with new_browser(shared_server) as client:
        yield client


@pytest.fixture
def new_user(shared_server, served):
    with ExitStack() as stack:

        def make():
            with served.database.write() as session:
                actor = add_user(session, f"用户-{uuid.uuid4().hex}")
                headers = {"Authorization": f"Bearer {create_token(session, actor, 'test')[1]}"}
            client = httpx.Client(
                base_url=shared_server.api.base_url, headers=headers, trust_env=False, timeout=PATIENCE
            )
            return SimpleNamespace(actor=actor, name=actor.username, api=stack.enter_context(client))

        yield make


@pytest.fixture
def project(api):
    """The API path of a new project that the admin owns."""
    name = f"训练 {uuid.uuid4().hex}"
    api.post("/projects", json={"name": name}).raise_for_status()
    return f"/projects/{name}"

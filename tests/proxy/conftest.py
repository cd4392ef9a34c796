import shutil
import socket
import sys
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
import pytest
from sqlalchemy import select, update
from websockets.sync.client import connect
from werkzeug.security import generate_password_hash

from myapp.accounts.actors import home_admin
from myapp.accounts.models import User
from myapp.accounts.tokens import create_token
from myapp.home import open_home
from myapp.projects.models import Member, Project
from myapp.settings import Settings
from myapp.workloads.models import Workload
from tests.harness import PATIENCE, Cli
from tests.platform.conftest import add_user, sign_in
from tests.proxy.kinds import add_running
from tests.proxy.upstream import TOKEN, Upstream

PASSWORD = "correct horse"
NAVIGATION = {"Sec-Fetch-Mode": "navigate", "Accept": "text/html"}


class Person:
    """`script` sends their token, and `browser()` signs in."""

    def __init__(self, site, actor):
        self._site, self.actor = site, actor
        with site.database.write() as session:
            password = generate_password_hash(PASSWORD, "pbkdf2:sha256:1")
            session.execute(update(User).filter_by(id=actor.id).values(password=password))
            row, self.token = create_token(session, actor, "test")
        self.token_id, self.bearer = row.id, {"Authorization": f"Bearer {self.token}"}
        self.script = site.client(headers=self.bearer)

    def browser(self):
        client = self._site.client()
        assert sign_in(client, self.actor.username, PASSWORD).status_code == 302
        return client


class Site:
    """`cubeyard web` alone, with workloads that all lead to one upstream."""

    def __init__(self, stack, folder, migrated_database, upstream, **settings):
        self._stack, self.upstream = stack, upstream
        shutil.copytree(migrated_database, folder / "home/database")
        self.installation = stack.enter_context(closing(open_home(Settings(home=folder / "home"))))
        self.database = self.installation.database
        cli = stack.enter_context(
            closing(Cli(folder / "home", (sys.executable, "-P", Path(__file__).with_name("kinds.py"))))
        )
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
            env = {f"CUBEYARD_{name.upper()}": value.format(port=self.port) for name, value in settings.items()}
            self.web = cli.start("web", "--socket", listener.fileno(), env=env, pass_fds=[listener.fileno()])
        self.url = f"http://127.0.0.1:{self.port}"
        with self.database.read() as session:
            self.project_id = session.scalar(select(Project.id).filter_by(name="default"))
            admin = home_admin(session)
        self.admin = Person(self, admin)

    def client(self, **options):
        client = httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False, verify=False, **options)
        return self._stack.enter_context(client)

    def socket(self, path, headers, host=None, **options):
        connection = socket.create_connection(("127.0.0.1", self.port))
        options = {"sock": connection, "additional_headers": headers, "max_size": None, **options}
        return connect(f"ws://{host or '127.0.0.1'}:{self.port}{path}", open_timeout=PATIENCE, **options)

    def developer(self):
        with self.database.write() as session:
            actor = add_user(session, uuid.uuid4().hex)
            session.add(Member(project_id=self.project_id, user_id=actor.id, role="developer"))
        return Person(self, actor)

    def workload(self, owner, *, port=None, **columns):
        """Its base path."""
        port = port or self.upstream.port
        return f"/open/{add_running(self.installation, self.project_id, owner.actor.id, port, TOKEN, **columns)}/"

    def row(self, base):
        with self.database.read() as session:
            return session.scalar(select(Workload).filter_by(uid=uid_of(base)))


def uid_of(base):
    return base.split("/")[2]


def cookie_of(browser):
    return {"Cookie": f"cubeyard_session={browser.cookies['cubeyard_session']}"}


@pytest.fixture(scope="package")
def running_upstream():
    with closing(Upstream()) as upstream:
        yield upstream


@pytest.fixture
def upstream(running_upstream):
    running_upstream.requests.clear()
    running_upstream.ends.queue.clear()
    return running_upstream


@pytest.fixture(scope="package")
def site(tmp_path_factory, migrated_database, running_upstream):
    with ExitStack() as stack:
        yield Site(stack, tmp_path_factory.mktemp("proxy"), migrated_database, running_upstream)


@pytest.fixture
def owner(site):
    return site.developer()


@pytest.fixture
def base(site, owner, upstream):
    return site.workload(owner)

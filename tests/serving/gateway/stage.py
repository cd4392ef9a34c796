"""Real gateways on rows that a test writes as the API and the leader would."""

import hashlib
import secrets
import shutil
import socket
import subprocess
from contextlib import closing, contextmanager
from datetime import timedelta

import httpx
from sqlalchemy import select, update

from myapp.clusters.models import LOCAL, Cluster
from myapp.database import notify_after_commit, utc_now
from myapp.home import open_home
from myapp.projects.models import Project
from myapp.serving.addresses import address_of
from myapp.serving.gateway.tickets import ticket_for
from myapp.serving.models import Replica, Revision, Service, ServiceKey
from myapp.serving.specs import Limits, ReplicaSpec, Rollout, Scaling
from myapp.serving.topics import ROUTES
from myapp.serving.traffic.reading import load_of
from myapp.settings import Settings
from tests.harness import PATIENCE, Cli, eventually
from tests.serving.gateway.replicas import StandIn

METRICS_TOKEN = "only for the metrics"
TOKEN = "the-token-of-a-revision"


class Stage:
    def __init__(self, stack, folder, migrated_database=None, **settings):
        self.stack = stack
        if migrated_database:
            shutil.copytree(migrated_database, folder / "home/database")
        self.installation = stack.enter_context(closing(open_home(Settings(home=folder / "home", **settings))))
        self.database = self.installation.database
        self.cli = stack.enter_context(closing(Cli(folder / "home")))
        given = {"metrics_token": METRICS_TOKEN, **settings}
        self.cli.env |= {f"CUBEYARD_{name.upper()}": value for name, value in given.items()}
        self.client = stack.enter_context(
            httpx.Client(timeout=PATIENCE, trust_env=False, limits=httpx.Limits(max_connections=None))
        )
        self.urls = []

    def start_web(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.cli.start("web", "--socket", listener.fileno(), pass_fds=[listener.fileno()])
            self.urls.append(f"http://127.0.0.1:{listener.getsockname()[1]}")
        return self.urls[-1]

    def start_gateway(self, drain_seconds=1):
        process = self.cli.start(
            "gateway", "--port=0", f"--drain-seconds={drain_seconds}", stdout=subprocess.PIPE, text=True
        )
        with process.stdout:
            process.url = process.stdout.readline().split()[-1]
        self.urls.append(process.url)
        return process

    @contextmanager
    def changing(self):
        """Afterwards every gateway knows of it, since a wrong key makes each read its routes."""
        with self.database.write() as session:
            yield session
            notify_after_commit(session, ROUTES)
        for url in self.urls:
            eventually(lambda url=url: self.client.get(f"{url}/serve/no/such/").status_code == 401, "the routes")

    def add(self, row):
        with self.changing() as session:
            session.add(row)
        return row

    def change(self, row, **values):
        with self.changing() as session:
            session.execute(update(type(row)).filter_by(id=row.id).values(**values))

    def reread(self, row):
        with self.database.read() as session:
            return session.get(type(row), row.id)

    def load(self, revision):
        with self.database.read() as session:
            now = utc_now()
            return load_of(session, [revision.id], now - timedelta(days=1), now)[revision.id]

    def load_after(self, revision, requests):
        return eventually(lambda: (load := self.load(revision)).requests >= requests and load, "the counts")

    def metric(self, url, served, name):
        """The sum of a service's series."""
        text = self.client.get(f"{url}/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).text
        lines = [line for line in text.splitlines() if line.startswith(f"cubeyard_gateway_{name}{{")]
        return sum(float(line.split()[-1]) for line in lines if f'service="{served.row.name}"' in line)


class Served:
    """A service with a key, and a stable revision that has no replica yet."""

    def __init__(self, stage, stack, *, name=None, server="cubeyard", needs_key=True, **limits):
        self._stage, self._stack, self._server = stage, stack, server
        with stage.database.write() as session:
            self._cluster_id = session.scalar(select(Cluster.id).filter_by(kind=LOCAL))
            self.row = Service(
                uid=secrets.token_hex(8),
                name=name or secrets.token_hex(8),
                project=session.scalar(select(Project).filter_by(name="default")),
                scaling=Scaling().model_dump(),
                limits=Limits(**limits).model_dump(),
                needs_key=needs_key,
            )
            session.add(self.row)
        self.path = address_of(stage.installation.settings, self.row)
        self.url = stage.urls[0] + self.path
        self.stable = self.revision("stable")
        self.key, self.key_row = self.new_key()

    def new_key(self, **columns):
        """No gateway is told of it."""
        key = secrets.token_urlsafe()
        digest = hashlib.sha256(key.encode()).hexdigest()
        row = ServiceKey(service_id=self.row.id, name=key, digest=digest, hint=key[-4:], **columns)
        with self._stage.database.write() as session:
            session.add(row)
        return key, row

    def ticket(self, seconds=3600):
        return ticket_for(self._stage.installation.cipher, self.row.uid, int(utc_now().timestamp()) + seconds)

    def revision(self, role, **rollout):
        self.row.last_number += 1
        revision = Revision(
            uid=secrets.token_hex(8),
            service_id=self.row.id,
            number=self.row.last_number,
            spec=ReplicaSpec(server=self._server, drain_seconds=3600).model_dump(),
            cluster_id=self._cluster_id,
            encrypted_token=self._stage.installation.cipher.encrypt(TOKEN.encode()),
            rollout=Rollout(**rollout).model_dump(),
            role=role,
            phase="Serving",
        )
        with self._stage.changing() as session:
            session.add(revision)
            session.execute(update(Service).filter_by(id=self.row.id).values(last_number=revision.number))
        return revision

    def replica(self, revision=None):
        replica = self._stack.enter_context(closing(StandIn()))
        replica.row = self.replica_at(replica.port, revision)
        return replica

    def replica_at(self, port, revision=None):
        life, revision_id = secrets.token_hex(8), (revision or self.stable).id
        row = Replica(revision_id=revision_id, name=life, life=life, phase="Ready", address=f"127.0.0.1:{port}")
        return self._stage.add(row)

    def headers(self, key=None, **more):
        return {"Authorization": f"Bearer {key or self.key}", **more}

    def ask(self, path="", method="POST", *, key=None, headers=None, **options):
        headers = self.headers(key, **headers or {})
        return self._stage.client.request(method, self.url + path, headers=headers, **options)

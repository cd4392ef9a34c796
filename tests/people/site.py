"""The web application in this process, where a test can choose its settings and its visitors' addresses."""

import asyncio
import html
import re

import httpx
from sqlalchemy import select, update
from werkzeug.security import generate_password_hash

from myapp.accounts.models import User
from myapp.audit.models import AuditEntry
from myapp.web.application import Web, declared_endpoints
from tests.platform.conftest import add_user, page_token, sign_in

PASSWORD = "correct horse 电池"
_QUICK_HASH = generate_password_hash(PASSWORD, "pbkdf2:sha256:1")


class InProcess(httpx.BaseTransport):
    def __init__(self, application, address):
        self._transport = httpx.ASGITransport(application, client=(address, 1))

    def handle_request(self, request):
        async def exchange():
            response = await self._transport.handle_async_request(request)
            body = b"".join([chunk async for chunk in response.aiter_raw()])
            return httpx.Response(response.status_code, headers=response.headers, content=body)

        request.read()
        return asyncio.run(exchange())


class Visitor(httpx.Client):
    def sign_in(self, username, password=PASSWORD, path="/login/"):
        return sign_in(self, username, password, path)

    def submit(self, path, **fields):
        return self.post(path, data={**fields, "csrf_token": self.headers["X-CSRFToken"]})

    def api(self, method, path, **options):
        return self.request(method, f"/api/v1{path}", **options)

    @property
    def name(self):
        return self.api("GET", "/me").json().get("username")

    @property
    def notice(self):
        """What the sign-in page says now."""
        return " ".join(alerts(self.get("/login/")))


def alerts(response):
    return [html.unescape(text) for text in re.findall(r'role="alert">([^<]*)', response.text)]


class Site:
    def __init__(self, installation):
        self.database = installation.database
        self.web = Web(installation, declared_endpoints())
        self._give_password("admin")

    def add_user(self, name, *, password=True):
        with self.database.write() as session:
            actor = add_user(session, name)
        if password:
            self._give_password(name)
        return actor

    def visitor(self, address="192.0.2.1", **options):
        """The address is only what the application is told: nothing leaves this process."""
        return Visitor(transport=InProcess(self.web.asgi, address), base_url="http://localhost", **options)

    def signed_in(self, name):
        visitor = self.visitor()
        visitor.sign_in(name)
        assert visitor.name == name
        visitor.headers["X-CSRFToken"] = page_token(visitor, "/resetmypassword/form")
        return visitor

    def entries(self, start=""):
        with self.database.read() as session:
            return session.scalars(select(AuditEntry).where(AuditEntry.action.startswith(start)).order_by("id")).all()

    def actions(self, start=""):
        return [(entry.action, entry.target) for entry in self.entries(start)]

    def _give_password(self, name):
        with self.database.write() as session:
            session.execute(update(User).filter_by(username=name).values(password=_QUICK_HASH))

"""The web application in this process, where a test can choose its settings and its visitors' addresses."""

import asyncio
import html
import re

import httpx
from sqlalchemy import select, update
from werkzeug.security import generate_password_hash

from myapp.accounts.models import User
from myapp.audit.models import AuditEntry
from myapp.rest.sockets import until_one_ends
from myapp.web.application import Web, declared_endpoints
from tests.platform.conftest import add_user, page_token, sign_in

PASSWORD = "correct horse 电池"
_QUICK_HASH = generate_password_hash(PASSWORD, "pbkdf2:sha256:1")


def hanging_up(application, last_words):
    """As a client that leaves a stream once it has read these."""

    async def serve(scope, receive, send):
        heard = asyncio.Event()

        async def listen(message):
            await send(message)
            if last_words in message.get("body", b""):
                await send({"type": "http.response.body"})
                heard.set()

        await until_one_ends(application(scope, receive, listen), heard.wait())

    return serve


class InProcess(httpx.BaseTransport):
    """A stream that never ends needs the request's extension `hang_up_after`."""

    def __init__(self, application, address):
        self._application, self._client = application, (address, 1)

    def handle_request(self, request):
        last_words = request.extensions.get("hang_up_after")
        application = hanging_up(self._application, last_words) if last_words else self._application

        async def exchange():
            response = await httpx.ASGITransport(application, client=self._client).handle_async_request(request)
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

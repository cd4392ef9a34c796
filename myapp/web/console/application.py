"""The Flask application."""

from datetime import datetime
from typing import Any

from flask import Flask, abort, flash, g, make_response, redirect, render_template, request, session
from flask.sessions import SecureCookieSessionInterface
from flask_appbuilder import AppBuilder, IndexView, expose
from flask_wtf.csrf import CSRFError, CSRFProtect, generate_csrf, validate_csrf
from sqlalchemy.orm import scoped_session, sessionmaker
from starlette.datastructures import Headers
from werkzeug import Response
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.test import EnvironBuilder
from wtforms import ValidationError

from myapp.accounts.providers import SignInSettings
from myapp.accounts.sessions import LIFETIME
from myapp.admin import accounts, clusters, projects, registries, resource_groups, templates
from myapp.admin.declaring import Link, Note, Words
from myapp.errors import ForbiddenError
from myapp.home import Installation, installation_key
from myapp.proxy.addresses import SESSION_COOKIE
from myapp.web import studio
from myapp.web.console import context
from myapp.web.console.aliases import AliasView
from myapp.web.console.security import Security, security_config
from myapp.web.console.tables import view_of

_SUBJECTS = (accounts, projects, clusters, resource_groups, registries, templates)
TABLES = [table for module in _SUBJECTS for table in module.TABLES]
_PUBLIC_ENDPOINTS = {
    "SignInView.login",
    "SignInView.leave_for_provider",
    "SignInView.return_from_provider",
    "static",
    "appbuilder.static",
    "favicon",
}
_MAX_FORM_BYTES = 1024 * 1024
_CONFIG: dict[str, Any] = {
    "APP_NAME": "Cubeyard",
    "SESSION_COOKIE_NAME": SESSION_COOKIE,
    "SESSION_COOKIE_SAMESITE": "Lax",
    "PERMANENT_SESSION_LIFETIME": LIFETIME,
    "WTF_CSRF_TIME_LIMIT": None,  # as long as the session, or a page left open would stop working
    "MAX_CONTENT_LENGTH": _MAX_FORM_BYTES + 1,
    "MAX_FORM_MEMORY_SIZE": _MAX_FORM_BYTES,
    "FAB_CREATE_DB": False,  # Alembic owns the schema
}


class StudioView(IndexView):
    def index(self, rest: str = "") -> Response:
        if page := studio.page(generate_csrf()):
            return Response(page, mimetype="text/html")
        return Response(studio.NOT_BUILT, 503, mimetype="text/plain")

    for rule in studio.PAGE_RULES:
        index = expose(rule)(index)


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


class Console:
    def __init__(self, installation: Installation, settings: SignInSettings) -> None:
        self.flask = Flask("myapp.web")
        self.flask.config.update(
            _CONFIG,
            **security_config(settings),
            SECRET_KEY=installation_key(installation.settings, "session"),
            CUBEYARD_INSTALLATION=installation,
            CUBEYARD_SIGN_IN=settings,
        )
        self.wsgi = ProxyFix(self.flask, x_for=settings.proxy_hops, x_proto=min(settings.proxy_hops, 1))
        self.flask.session_interface = _Cookies()
        self.flask.jinja_env.globals.update(
            say=context.say, language=context.language, theme=context.theme, font=studio.font, tables=TABLES
        )
        self.flask.jinja_env.tests.update(
            link=lambda cell: isinstance(cell, Link),
            words=lambda cell: isinstance(cell, Words),
            note=lambda cell: isinstance(cell, Note),
            notes=lambda cell: isinstance(cell, tuple),
            instant=lambda cell: isinstance(cell, datetime),
        )
        sessions = scoped_session(sessionmaker(installation.database.engine))
        self.flask.teardown_appcontext(lambda error: sessions.remove())
        self.flask.add_url_rule("/favicon.ico", "favicon", lambda: self.flask.send_static_file("logo.svg"))
        with self.flask.app_context():
            self._builder = AppBuilder(
                self.flask, sessions, indexview=StudioView, security_manager_class=Security, update_perms=False
            )
            self._builder.add_view_no_menu(AliasView)
            for table in TABLES:
                self._builder.add_view_no_menu(view_of(table))
        self.flask.before_request(self._deny_by_default)
        self.flask.before_request(_refuse_large_form)
        CSRFProtect(self.flask)
        self.flask.register_error_handler(CSRFError, _explain_stale_form)
        for status in (403, 404):
            self.flask.register_error_handler(status, _explain_refusal)

    def session_key(self, method: str, headers: Headers) -> str | None:
        """Of the browser session whose cookie came with an API request."""
        environ = EnvironBuilder(headers=[("Cookie", headers.get("cookie", ""))]).get_environ()
        with self.flask.request_context(environ):
            if context.SESSION_KEY not in session:
                return None
            if method not in ("GET", "HEAD"):
                try:
                    validate_csrf(headers.get("x-csrftoken"))
                except ValidationError as error:
                    raise ForbiddenError(f"{error} Reload the page, and send its token as X-CSRFToken.") from None
            return str(session[context.SESSION_KEY])

    def _deny_by_default(self) -> Response | None:
        if request.endpoint is None or request.endpoint in _PUBLIC_ENDPOINTS or g.user.is_authenticated:
            return None
        target = None if request.endpoint == "SignInView.logout" else request.full_path.rstrip("?")
        return redirect(self._builder.get_url_for_login_with(target))


def _refuse_large_form() -> None:
    """Werkzeug by itself cuts a chunked form off at its limit, and says nothing."""
    if len(request.get_data()) > _MAX_FORM_BYTES:
        abort(413)


def _explain_stale_form(error: CSRFError) -> Response:
    if request.endpoint != "SignInView.login":
        return Response(f"{error.description} Reload the page and try again.", 400, mimetype="text/plain")
    flash(context.say("The form had expired. Sign in again.", "表单已过期，请重新登录。"), "danger")
    return redirect(request.full_path.rstrip("?"), 303)


def _explain_refusal(error: HTTPException) -> Response:
    return make_response(render_template("refusal.html", forbidden=error.code == 403), error.code)

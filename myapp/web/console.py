"""Flask-AppBuilder: signing in, the browser's session, and the admin console."""

from datetime import timedelta
from typing import Any

from flask import Flask, abort, flash, g, redirect, request, session
from flask.sessions import SecureCookieSessionInterface
from flask_appbuilder import AppBuilder, IndexView, expose
from flask_appbuilder.security.sqla.manager import SecurityManager
from flask_appbuilder.security.views import AuthDBView
from flask_wtf.csrf import CSRFError, CSRFProtect, generate_csrf, validate_csrf
from sqlalchemy.orm import scoped_session, sessionmaker
from starlette.datastructures import Headers
from werkzeug import Response
from werkzeug.test import EnvironBuilder
from wtforms import ValidationError

from myapp.accounts.models import ADMIN_ROLE, USER_ROLE
from myapp.errors import ForbiddenError
from myapp.home import Installation
from myapp.web import studio
from myapp.web.headers import NONCE

_PUBLIC_ENDPOINTS = {"SignInView.login", "static", "appbuilder.static", "favicon"}
_MAX_FORM_BYTES = 1024 * 1024
_CONFIG: dict[str, Any] = {
    "APP_NAME": "Cubeyard",
    "SESSION_COOKIE_NAME": "cubeyard_session",
    "SESSION_COOKIE_SAMESITE": "Lax",
    "PERMANENT_SESSION_LIFETIME": timedelta(days=14),
    "WTF_CSRF_TIME_LIMIT": None,  # as long as the session, or a page left open would stop working
    "MAX_CONTENT_LENGTH": _MAX_FORM_BYTES + 1,
    "FAB_CREATE_DB": False,  # Alembic owns the schema
    # Roles as patterns need no rows of permissions, which would have to be brought up to date at every start.
    "FAB_ROLES": {
        ADMIN_ROLE: [[".*", ".*"]],
        USER_ROLE: [["UserDBModelView$", "(can_userinfo|resetmypassword)$"], ["ResetMyPasswordView$", ".*"]],
    },
    "FAB_ADD_SECURITY_PERMISSION_VIEW": False,
    "FAB_ADD_SECURITY_VIEW_MENU_VIEW": False,
    "FAB_ADD_SECURITY_PERMISSION_VIEWS_VIEW": False,
}


class StudioView(IndexView):
    def index(self, rest: str = "") -> Response:
        if page := studio.page(generate_csrf()):
            return Response(page, mimetype="text/html")
        return Response(studio.NOT_BUILT, 503, mimetype="text/plain")

    for rule in studio.PAGE_RULES:
        index = expose(rule)(index)


class SignInView(AuthDBView):
    login_template = "login.html"
    invalid_login_message = "The user name or the password is wrong."


class _Security(SecurityManager):
    authdbview = SignInView
    userstatschartview = None  # it loads its charts from another host


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


class Console:
    def __init__(self, installation: Installation) -> None:
        self.flask = Flask("myapp.web")
        self.flask.config.update(_CONFIG, SECRET_KEY=installation.home.key("session"))
        self.flask.session_interface = _Cookies()
        self.flask.jinja_env.globals["csp_nonce"] = lambda: request.environ["asgi.scope"][NONCE]
        sessions = scoped_session(sessionmaker(installation.database.engine))
        self.flask.teardown_appcontext(lambda error: sessions.remove())
        self.flask.add_url_rule("/favicon.ico", "favicon", lambda: self.flask.send_static_file("logo.svg"))
        with self.flask.app_context():
            self._builder = AppBuilder(
                self.flask, sessions, indexview=StudioView, security_manager_class=_Security, update_perms=False
            )
        self.flask.before_request(self._deny_by_default)
        self.flask.before_request(_refuse_large_form)
        CSRFProtect(self.flask)
        self.flask.register_error_handler(CSRFError, _explain_stale_form)

    def signed_in_user(self, method: str, headers: Headers) -> int | None:
        """The id of the user whose session cookie came with an API request."""
        environ = EnvironBuilder(headers=[("Cookie", headers.get("cookie", ""))]).get_environ()
        with self.flask.request_context(environ):
            if "_user_id" not in session:
                return None
            if method not in ("GET", "HEAD"):
                try:
                    validate_csrf(headers.get("x-csrftoken"))
                except ValidationError as error:
                    raise ForbiddenError(f"{error} Reload the page, and send its token as X-CSRFToken.") from None
            return int(session["_user_id"])

    def _deny_by_default(self) -> Response | None:
        if request.endpoint is None or request.endpoint in _PUBLIC_ENDPOINTS or g.user.is_authenticated:
            return None
        return redirect(self._builder.get_url_for_login_with(request.full_path.rstrip("?")))


def _refuse_large_form() -> None:
    """Werkzeug by itself cuts a chunked form off at its limit, and says nothing."""
    if len(request.get_data()) > _MAX_FORM_BYTES:
        abort(413)


def _explain_stale_form(error: CSRFError) -> Response:
    if request.endpoint != "SignInView.login":
        return Response(f"{error.description} Reload the page and try again.", 400, mimetype="text/plain")
    flash("The form had expired. Sign in again.", "warning")
    return redirect(request.full_path.rstrip("?"), 303)

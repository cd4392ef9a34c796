"""The sign-in page."""

from typing import Any

from flask import current_app, flash, g, make_response, redirect, render_template, request, session
from flask_appbuilder import expose
from flask_appbuilder.security.views import AuthView
from flask_appbuilder.utils.base import get_safe_redirect
from flask_login import login_user, logout_user
from werkzeug import Response
from werkzeug.security import check_password_hash

from myapp.accounts import throttling
from myapp.accounts.actors import Actor
from myapp.accounts.identities import is_local
from myapp.accounts.models import NO_PASSWORD
from myapp.accounts.sessions import end_session, open_session
from myapp.accounts.users import EMAIL_LENGTH, USERNAME_LENGTH
from myapp.audit.recording import record_change, record_refusal
from myapp.database import notify_after_commit, utc_now
from myapp.wake import ACCESS
from myapp.web.console.context import SESSION_KEY, actor, database, say, sign_in_settings

PROVIDER_SECONDS = 10
_TYPED_NAME = "typed_name"


class DirectoryError(Exception):
    """The directory could not be asked. The log has the cause."""


class Account:
    """A user as they were before Flask-AppBuilder, whose rows change and expire as it commits, had its turn."""

    def __init__(self, user: Any) -> None:
        self.id: int = user.id
        self.username: str = user.username
        self.roles = sorted(role.name for role in user.roles)
        self.has_password = user.password not in (None, NO_PASSWORD)


class SignInView(AuthView):
    @expose("/login/", methods=["GET", "POST"])
    def login(self) -> Response:
        if g.user.is_authenticated:
            return redirect(self._get_safe_next_url())
        if request.method != "POST":
            return _page(session.pop(_TYPED_NAME, ""))
        name = request.form.get("username", "")[:EMAIL_LENGTH].replace("\0", "")
        account = self.find_account(name) or self.find_account(name.strip())
        try:
            attempt = throttling.begin_attempt(database(), account.username if account else name, address(), utc_now())
        except throttling.TooManyAttemptsError as refusal:
            return _throttled(refusal, name, account)
        try:
            user, method = self._check(name, request.form.get("password", ""), account)
        except DirectoryError:
            throttling.withdraw_attempt(database(), attempt)
            message = say(
                "The directory could not be asked. Try again later; an admin finds the cause in the web log.",
                "无法连接目录服务。请稍后再试；管理员可在 web 日志中查看原因。",
            )
            return self.refuse(message, name)
        if user is None:
            self.record_failure(account)
            return self.refuse(say("The user name or the password is wrong.", "用户名或密码错误。"), name)
        with database().write() as writing:
            throttling.record_success(writing, attempt)
        return self.admit(user, account, method, request.args.get("next", ""))

    @expose("/logout/")
    def logout(self) -> Response:
        with database().write() as writing:
            end_session(writing, session.pop(SESSION_KEY))
            record_change(writing, actor(), "sign_in.end", actor().username)
        logout_user()
        return redirect("/")

    def find_account(self, name: str, *, by_email: bool = True) -> Account | None:
        security = self.appbuilder.sm
        user = security.find_user(username=name) or (by_email and security.find_user(email=name))
        return Account(user) if user else None

    def admit(self, user: Any, before: Account | None, method: str, target: str) -> Response:
        now = Account(user)
        acting = Actor(now.id, now.username, is_admin=False)
        with database().write() as writing:
            if before is None:
                record_change(writing, acting, "user.register", now.username, method=method, roles=now.roles)
            elif before.roles != now.roles:
                change = {"from": before.roles, "to": now.roles}
                record_change(writing, acting, "user.update", now.username, method=method, roles=change)
                notify_after_commit(writing, ACCESS)
            record_change(writing, acting, "sign_in.succeed", now.username, method=method, address=address())
            session[SESSION_KEY] = open_session(writing, now.id)
        login_user(user)
        return redirect(get_safe_redirect(target or "/"))

    def record_failure(self, account: Account | None) -> None:
        with database().write() as writing:
            record_refusal(writing, account, "sign_in.fail", address())

    def refuse(self, message: str, name: str = "", target: str | None = None) -> Response:
        flash(message, "danger")
        session[_TYPED_NAME] = name
        return redirect(self.appbuilder.get_url_for_login_with(target or request.args.get("next")))

    def _check(self, name: str, password: str, account: Account | None) -> tuple[Any, str]:
        if not password.strip("\0").strip():  # to a directory, no password means an anonymous visit, which succeeds
            return None, "password"
        if account and account.has_password:
            return self.appbuilder.sm.auth_user_db(account.username, password), "password"
        with database().read() as reading:
            local = account is not None and is_local(reading, account.id)
        if sign_in_settings().provider == "ldap" and not local and len(name) <= USERNAME_LENGTH:
            return self.appbuilder.sm.auth_user_ldap(account.username if account else name.strip(), password), "ldap"
        # As slow as a wrong password, so that the time does not tell which names exist.
        check_password_hash(current_app.config["AUTH_DB_FAKE_PASSWORD_HASH_CHECK"], password)
        return None, "password"


def address() -> str:
    return (request.remote_addr or "")[:64]


def _page(name: str, status: int = 200) -> Response:
    return make_response(render_template("login.html", name=name, settings=sign_in_settings()), status)


def _throttled(refusal: throttling.TooManyAttemptsError, name: str, account: Account | None) -> Response:
    if refusal.is_first:
        with database().write() as writing:
            record_refusal(writing, account, "sign_in.throttle", address())
    flash(say(str(refusal), f"密码错误次数过多，请在 {refusal.minutes} 分钟后重试。"), "danger")
    response = _page(name, refusal.status)
    response.headers["Retry-After"] = str(refusal.retry_after_seconds)
    return response

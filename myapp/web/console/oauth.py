"""Signing in through an OpenID Connect or plain OAuth 2 provider."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import request, session, url_for
from flask_appbuilder import expose
from werkzeug import Response

from myapp.accounts import identities
from myapp.accounts.providers import SignInSettings
from myapp.accounts.users import USERNAME_LENGTH, checked_line
from myapp.errors import ForbiddenError, RefusedError
from myapp.web.console.context import database, say, sign_in_settings
from myapp.web.console.sign_in import PROVIDER_SECONDS, SignInView

_log = logging.getLogger(__name__)
_REMOTE, _TARGET = "provider", "oauth_target"
_LONGEST_TARGET = 1000  # it waits in the cookie


def provider_config(settings: SignInSettings) -> dict[str, Any]:
    remote = {
        "client_id": settings.oauth_client_id,
        "client_secret": settings.oauth_client_secret and settings.oauth_client_secret.get_secret_value(),
        "client_kwargs": {
            "scope": settings.oauth_scope,
            "code_challenge_method": "S256",
            "default_timeout": PROVIDER_SECONDS,
        },
        "authorize_url": settings.oauth_authorize_url,
        "access_token_url": settings.oauth_token_url,
    }
    if settings.oauth_issuer:
        remote["server_metadata_url"] = f"{settings.oauth_issuer.rstrip('/')}/.well-known/openid-configuration"
    return {"name": _REMOTE, "remote_app": remote}


class OAuthSignInView(SignInView):
    """The page links here. A form would not do: the policy's `form-action` also forbids its redirects."""

    @expose("/login/oauth")
    def leave_for_provider(self) -> Response:
        target = request.args.get("next", "")
        session[_TARGET] = target if len(target) <= _LONGEST_TARGET else ""
        try:
            with _asking_provider():
                callback = url_for(".return_from_provider", _external=True)
                response: Response = self.appbuilder.sm.oauth_remotes[_REMOTE].authorize_redirect(callback)
                return response
        except RefusedError as refusal:
            return self.refuse(str(refusal))

    @expose("/login/oauth/callback")
    def return_from_provider(self) -> Response:
        target = session.pop(_TARGET, "")
        try:
            with _asking_provider():
                claims = self._claims()
            return self._admit_claims(claims, target)
        except RefusedError as refusal:
            return self.refuse(str(refusal), target=target)

    def _claims(self) -> dict[str, Any]:
        """Authlib checks the state, and an ID token's signature, issuer, audience, nonce and expiry."""
        remote = self.appbuilder.sm.oauth_remotes[_REMOTE]
        token = remote.authorize_access_token()
        claims = dict(token.get("userinfo") or {})
        if address := sign_in_settings().oauth_userinfo_url or remote.load_server_metadata().get("userinfo_endpoint"):
            answer = remote.get(address, token=token)
            answer.raise_for_status()
            more = answer.json()
            if not isinstance(more, dict) or (claims and more.get("sub") != claims.get("sub")):
                raise ValueError("the user info is not about the subject of the ID token")
            claims |= more
        return claims

    def _admit_claims(self, claims: dict[str, Any], target: str) -> Response:
        settings = sign_in_settings()
        provider = (settings.oauth_issuer or settings.oauth_authorize_url or "").rstrip("/")
        name = _claimed_name(claims, settings.oauth_name_claim)
        subject = str(claims.get("sub") or claims.get("id") or name)
        groups = claims.get(settings.oauth_groups_claim) or []
        groups = [str(group) for group in (groups if isinstance(groups, list) else [groups])]
        with database().read() as reading:
            name = identities.known_name(reading, provider, subject) or name
        account = self.find_account(name, by_email=False)
        try:
            if settings.oauth_required_group and settings.oauth_required_group not in groups:
                raise ForbiddenError(
                    say("You are not in the group that may use Cubeyard.", "你不在允许使用 Cubeyard 的用户组中。")
                )
            if account:
                with database().read() as reading:
                    identities.require_claimable(reading, account.id, provider, subject)
            fields = {"first_name": "given_name", "last_name": "family_name", "email": "email"}
            details = {field: str(claims.get(claim) or "") for field, claim in fields.items()}
            user = self.appbuilder.sm.auth_user_oauth({**details, "username": name, "role_keys": groups})
            if not user:
                raise ForbiddenError(
                    say(
                        f"{name!r} has no active account here. Ask an admin for one.",
                        f"“{name}”在此没有可用的账户，请联系管理员开通。",
                    )
                )
        except ForbiddenError:
            self.record_failure(account)
            raise
        user_id = user.id
        with database().write() as writing:
            identities.remember(writing, user_id, provider, subject)
        return self.admit(user, account, "oauth", target)


def _claimed_name(claims: dict[str, Any], claim: str) -> str:
    name = claims.get(claim)
    if not isinstance(name, str) or not name.strip():
        raise ForbiddenError(
            f"The provider sent no {claim!r}. An admin can set CUBEYARD_OAUTH_NAME_CLAIM to one of: "
            f"{', '.join(sorted(claims))[:300]}."
        )
    if claim == "email" and claims.get("email_verified") in (False, "false"):
        raise ForbiddenError(say("Verify your email address with the provider first.", "请先在身份提供方验证邮箱。"))
    return checked_line(claim, name, USERNAME_LENGTH)


@contextmanager
def _asking_provider() -> Iterator[None]:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError
    from requests import RequestException

    try:
        yield
    except (AuthlibBaseError, JoseError, RequestException, RuntimeError, ValueError) as error:
        if request.args.get("error") == "access_denied":
            raise ForbiddenError(say("The provider did not let you in.", "身份提供方拒绝了此次登录。")) from None
        _log.error("Signing in through OAuth failed: %r", error)
        raise ForbiddenError(
            say(
                "Signing in through the provider failed. Try again; an admin finds the cause in the web log.",
                "通过身份提供方登录失败。请重试；管理员可在 web 日志中查看原因。",
            )
        ) from None

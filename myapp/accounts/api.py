from datetime import UTC, datetime
from typing import Annotated

from pydantic import AwareDatetime, Field

from myapp.accounts import tokens, users
from myapp.accounts.models import ApiToken, User
from myapp.accounts.passwords import change_own_password
from myapp.database import utc_now
from myapp.rest import Call, Input, Page, PageQuery, Router, View, paginate

router = Router("Accounts")


class UserView(View):
    id: int
    username: str
    is_admin: bool


class ProfileInput(Input):
    first_name: str
    last_name: str


class ProfileView(View):
    username: str
    first_name: str
    last_name: str
    full_name: str
    email: str
    has_password: bool
    """False for someone who signs in through LDAP or OAuth."""


class PasswordInput(Input):
    current_password: str
    new_password: str


class TokenInput(Input):
    name: str
    expires_at: Annotated[AwareDatetime, Field(lt=datetime(9999, 1, 1, tzinfo=UTC))] | None = None
    """Without it, the token lasts until it is revoked."""


class TokenView(View):
    id: int
    name: str
    hint: str
    """The token's first characters."""
    created_at: datetime
    expires_at: datetime | None


class NewTokenView(TokenView):
    token: str
    """Shown only this once."""


@router.get("/me")
def read_current_user(call: Call) -> UserView:
    """Who the caller is."""
    return UserView.model_validate(call.actor)


@router.get("/me/profile")
def read_profile(call: Call) -> ProfileView:
    """The caller's name and email address."""
    return ProfileView.model_validate(call.session.get_one(User, call.actor.id))


@router.put("/me/profile")
def update_profile(call: Call, body: ProfileInput) -> ProfileView:
    """Change the caller's name."""
    return ProfileView.model_validate(users.rename_self(call.session, call.actor, body.first_name, body.last_name))


@router.put("/me/password")
def change_password(call: Call, body: PasswordInput) -> None:
    """Change the caller's password, and end their other browser sessions. Tokens stay valid."""
    change_own_password(call.installation.database, call.actor, body.current_password, body.new_password, utc_now())


@router.get("/tokens")
def list_tokens(call: Call, query: PageQuery) -> Page[TokenView]:
    """The caller's API tokens."""
    return paginate(call.session, tokens.own_tokens(call.actor), query, ApiToken.id, TokenView.model_validate)


@router.post("/tokens", status=201)
def create_token(call: Call, body: TokenInput) -> NewTokenView:
    """Make an API token that acts as the caller."""
    stored, secret = tokens.create_token(call.session, call.actor, body.name, body.expires_at)
    return NewTokenView(**dict(TokenView.model_validate(stored)), token=secret)


@router.delete("/tokens/{token_id}")
def revoke_token(call: Call, token_id: int) -> None:
    """Revoke one of the caller's tokens."""
    tokens.revoke_token(call.session, call.actor, token_id)

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AwareDatetime, Field

from myapp.accounts import tokens
from myapp.accounts.models import ApiToken
from myapp.rest import Call, Input, Page, PageQuery, Router, View, paginate

router = Router("Accounts")


class UserView(View):
    id: int
    username: str
    is_admin: bool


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

"""The settings for signing in, through LDAP or OAuth among others. Only the web server reads them."""

from importlib.util import find_spec
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field, FilePath, Json, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from myapp.errors import InvalidInputError
from myapp.settings import PREFIX, explain_bad_settings

_LIBRARIES = {"ldap": ("ldap",), "oauth": ("authlib", "requests")}
_OAUTH_ADDRESSES = ("oauth_authorize_url", "oauth_token_url", "oauth_userinfo_url")


class SignInSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    proxy_hops: int = Field(default=0, ge=0, le=10)
    self_registration: bool = False
    role_mapping: Annotated[Json[dict[str, Literal["Admin", "User"]]] | None, NoDecode] = None

    ldap_url: str | None = None
    ldap_search_base: str | None = None
    ldap_bind_dn: str = ""
    ldap_bind_password: SecretStr = SecretStr("")
    ldap_filter: str = Field(default="", pattern=r"^(\(.+\))?$")
    ldap_name_attribute: str = Field(default="uid", pattern=r"^[A-Za-z][A-Za-z0-9-]*$")
    ldap_start_tls: bool = False
    ldap_ca_file: FilePath | None = None

    oauth_client_id: str | None = None
    oauth_client_secret: SecretStr | None = None
    oauth_issuer: str | None = None
    oauth_authorize_url: str | None = None
    oauth_token_url: str | None = None
    oauth_userinfo_url: str | None = None
    oauth_scope: str = "openid profile email"
    oauth_label: str | None = None
    oauth_name_claim: str = "preferred_username"
    oauth_groups_claim: str = "groups"
    oauth_required_group: str | None = None

    @property
    def provider(self) -> Literal["ldap", "oauth"] | None:
        return "ldap" if self.ldap_url else "oauth" if self.oauth_client_id else None

    @field_validator("ldap_url")
    @classmethod
    def _ldap_address(cls, url: str) -> str:
        return url and _address(url, ("ldaps", "ldap"), "ldaps://ldap.example.org")

    @field_validator("oauth_issuer", *_OAUTH_ADDRESSES)
    @classmethod
    def _web_address(cls, url: str) -> str:
        return url and _address(url, ("https", "http"), "https://id.example.org/path")


def load_sign_in_settings() -> SignInSettings:
    try:
        settings = SignInSettings()
    except ValidationError as error:
        raise explain_bad_settings(error) from None
    if faults := _faults(settings):
        raise InvalidInputError("\n".join(faults))
    return settings


def _address(url: str, schemes: tuple[str, ...], example: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in schemes or not parts.hostname or parts.port == 0:
        raise ValueError(f"it must be an address such as {example}")
    return url


def _faults(settings: SignInSettings) -> list[str]:
    given = settings.model_fields_set
    kinds = [kind for kind in _LIBRARIES if any(name.startswith(f"{kind}_") for name in given)]
    if len(kinds) > 1:
        return [f"Both {PREFIX}LDAP_* and {PREFIX}OAUTH_* are set. Choose one way of signing in."]
    if not kinds:
        idle = sorted(given & {"self_registration", "role_mapping"})
        return [f"{PREFIX}{name.upper()} needs LDAP or OAuth, and neither is set up." for name in idle]
    kind = kinds[0]
    if kind == "ldap":
        needed = ["ldap_url", "ldap_search_base"]
        if given & {"ldap_bind_dn", "ldap_bind_password"}:
            needed += ["ldap_bind_dn", "ldap_bind_password"]
    else:
        by_hand = given & set(_OAUTH_ADDRESSES) and not settings.oauth_issuer
        needed = ["oauth_client_id", "oauth_client_secret", *(_OAUTH_ADDRESSES if by_hand else ["oauth_issuer"])]
    faults = [f"{PREFIX}{name.upper()} is not set, and signing in needs it." for name in needed if name not in given]
    if settings.ldap_start_tls and (settings.ldap_url or "").startswith("ldaps:"):
        faults.append(f"{PREFIX}LDAP_START_TLS is for ldap:// addresses. An ldaps:// one is encrypted already.")
    if missing := [name for name in _LIBRARIES[kind] if find_spec(name) is None]:
        faults.append(f"{PREFIX}{kind.upper()}_* needs the module {missing[0]}: pip install 'cubeyard[{kind}]'")
    return faults

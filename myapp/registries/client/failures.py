"""Says why a registry did not do what it was asked, and what to do."""

import json
import ssl
from contextlib import suppress

import httpx

from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, DiskFullError, RefusedError, UnavailableError
from myapp.registries.logins import Access

_FULL = ("no space left", "disk full", "enospc", '"err":28')  # the last is how Distribution spells that errno
_QUOTA = ("quota", "exceed the configured upper limit", "storage limit")


class DeniedError(ConflictError):
    """The login is wrong, or may not do this."""


class BrokenAnswerError(ConflictError):
    def __init__(self, host: str, what: str) -> None:
        super().__init__(f"The registry {host} {what}. An admin can check it.")


def refusal(access: Access, doing: str, status: int, body: bytes) -> RefusedError:
    """`doing` goes on from "refused to"."""
    words = _words(body).replace(access.password or "\0", "***").replace(access.basic or "\0", "***")
    said, lowered = f"{status}: {excerpt(words)}" if words else str(status), body.decode(errors="replace").lower()
    refused = f"The registry {access.host} refused to {doing}"
    if status == 507 or any(each in lowered for each in _FULL):
        return DiskFullError(f"{refused}: its disk is full ({said}). Ask its operator to make room.")
    if status == 429:
        return UnavailableError(f"{refused}: it limits the rate of requests ({said}). Try again later.")
    if any(each in lowered for each in _QUOTA):
        return ConflictError(f"{refused}: a quota is used up ({said}). Delete old images there, or have it raised.")
    if status in (401, 403):
        who = "with its login" if access.username else "without a login"
        return DeniedError(f"{refused} {who} ({said}). An admin can check the registry's logins and their rights.")
    if status == 413:
        return ConflictError(f"{refused}: it is too large ({said}). Its operator can raise the limit of its proxy.")
    if status == 405:
        return ConflictError(f"{refused} ({said}). It may be a mirror, or in read-only mode.")
    if "http request to an https server" in lowered or "sent to https port" in lowered:
        return ConflictError(f"The registry {access.host} speaks HTTPS. An admin can turn its option plain_http off.")
    if status >= 500:
        return UnavailableError(f"The registry {access.host} failed to {doing} ({said}). Try again, or see its log.")
    return ConflictError(f"{refused} ({said}).")


def unreachable(access: Access, url: httpx.URL, error: httpx.HTTPError) -> UnavailableError:
    cause: BaseException | None = error
    while cause is not None and not isinstance(cause, ssl.SSLError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        why = f"its certificate is not trusted ({cause.verify_message}). An admin can give its authority's certificate"
    elif isinstance(error, httpx.TimeoutException):
        why = "it did not answer in time. Try again"
    elif cause is not None and isinstance(error, httpx.ConnectError):
        why = "it does not speak TLS. If it speaks plain HTTP, an admin can turn on its option plain_http"
    elif isinstance(error, httpx.ConnectError):
        why = f"{excerpt(str(error))}. Check that it is up, and try again"
    else:
        why = "the connection broke off. Try again"
    through = "" if access.host in url.netloc.decode() else f" at {url.netloc.decode()}"
    return UnavailableError(f"The registry {access.host} cannot be reached{through}: {why}.")


def _words(body: bytes) -> str:
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        errors = json.loads(body)["errors"]
        return " ".join("; ".join(str(each.get("message") or each["code"]) for each in errors).split())
    text = " ".join(body.decode(errors="replace").split())
    return "" if text.startswith("<") else text

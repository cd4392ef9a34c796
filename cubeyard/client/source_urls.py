"""A source's address in one line, for the client and the command line."""

from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

_KINDS = {"postgresql": "postgresql", "postgres": "postgresql", "mysql": "mysql", "mariadb": "mysql", "s3": "s3"}
FORMS = "postgresql://USER@HOST/DATABASE, mysql://USER@HOST/DATABASE, s3://KEY@HOST/BUCKET/FOLDER or sqlite:PATH"


def parse_source_url(url: str) -> tuple[dict[str, Any], str | None]:
    """The API's address, and the password if there is one. A ValueError repeats nothing of the URL."""
    if url.startswith("sqlite:"):
        return {"kind": "sqlite", "path": url.removeprefix("sqlite:").removeprefix("//")}, None
    try:
        parts = urlsplit(url)
        address: dict[str, Any] = {"kind": _KINDS[parts.scheme], "host": parts.hostname, "port": parts.port}
    except (KeyError, ValueError):
        address = {}
    if not address.get("host") or parts.fragment:
        raise ValueError(f"The address must be like {FORMS}, with special characters percent-encoded.")
    is_bucket, options = address["kind"] == "s3", dict(parse_qsl(parts.query, keep_blank_values=True))
    if options.keys() - ({"tls", "region"} if is_bucket else {"tls"}):
        raise ValueError("The only options of an address are tls= and, for a bucket, region=.")
    first, _, rest = unquote(parts.path.removeprefix("/")).partition("/")
    address |= {"bucket": first, "prefix": rest} if is_bucket else {"database": unquote(parts.path[1:])}
    password = None if parts.password is None else unquote(parts.password)
    return address | options | {"username": unquote(parts.username or "")}, password

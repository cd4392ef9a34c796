"""What a workload's server is told of a request, and what it may tell a browser."""

import re
from collections.abc import Mapping

from myapp.proxy.forwarding import RawHeaders, end_to_end

_OUR_COOKIE = re.compile(rb"\s*(__host-|__secure-)?cubeyard_", re.IGNORECASE)
_WITHHELD = (b"authorization", b"cookie", b"forwarded", b"x-forwarded-", b"x-real-ip")
# These would speak for the whole host, or open the workload to other sites' pages.
_DROPPED = (
    b"access-control-",
    b"alt-svc",
    b"clear-site-data",
    b"cross-origin-resource-policy",
    b"nel",
    b"report-to",
    b"strict-transport-security",
    b"x-accel-",
)
# A browser enforces each of several policies, so the server's own stays in force.
_ADDED = [
    (b"content-security-policy", b"frame-ancestors 'self'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-accel-buffering", b"no"),
]


def cookies_in(headers: RawHeaders) -> list[bytes]:
    """Each as `name=value`."""
    pairs = (pair.strip() for name, value in headers if name == b"cookie" for pair in value.split(b";"))
    return [pair for pair in pairs if pair]


def for_upstream(headers: RawHeaders, credentials: Mapping[str, str], base_path: str, is_secure: bool) -> RawHeaders:
    host = next((value for name, value in headers if name == b"host"), b"localhost")
    own = {name.lower().encode(): value.encode() for name, value in credentials.items()} | {
        b"host": host,
        b"x-forwarded-host": host,
        b"x-forwarded-proto": b"https" if is_secure else b"http",
        b"x-forwarded-prefix": base_path.rstrip("/").encode(),
    }
    proof = cookies_in(list(own.items()))
    taken = tuple(pair.partition(b"=")[0] + b"=" for pair in proof)
    cookies = proof + [pair for pair in cookies_in(headers) if not (_OUR_COOKIE.match(pair) or pair.startswith(taken))]
    if cookies:
        own[b"cookie"] = b"; ".join(cookies)
    kept = [(name, value) for name, value in end_to_end(headers) if not (name in own or name.startswith(_WITHHELD))]
    return kept + list(own.items())


def for_browser(headers: RawHeaders, base_path: bytes, upstream_root: bytes, token: bytes) -> RawHeaders:
    """`upstream_root` is what the server calls the base path."""
    answer: RawHeaders = []
    caching = []
    for name, value in headers:
        if name.startswith(_DROPPED):
            continue
        if name == b"cache-control":
            caching += [word.strip() for word in value.split(b",")]
        elif name == b"set-cookie":
            if token not in value and (cookie := _confined(value, base_path)):
                answer.append((name, cookie))
        elif name == b"service-worker-allowed":
            answer.append((name, base_path))
        else:
            if name == b"location" and value.startswith(upstream_root) and not value.startswith((b"//", base_path)):
                value = base_path + value.removeprefix(upstream_root)
            answer.append((name, value.replace(token, b"")))
    if all(name != b"referrer-policy" for name, _ in answer):
        answer.append((b"referrer-policy", b"same-origin"))
    return [*answer, (b"cache-control", _private(caching)), *_ADDED]


def _private(caching: list[bytes]) -> bytes:
    """A cache that several people share would hand the answer to anyone."""
    kept = [word for word in caching if not word.lower().startswith((b"public", b"private", b"s-maxage"))]
    return b", ".join([b"private", *(kept or [b"no-cache"])])


def _confined(cookie: bytes, base_path: bytes) -> bytes | None:
    """To this host and the workload's path. None for one that could pass for ours, as one without a name can."""
    pair, *attributes = cookie.split(b";")
    name, equals, _ = pair.partition(b"=")
    if not (equals and name.strip()) or _OUR_COOKIE.match(name):
        return None
    kept = [pair]
    for attribute in attributes:
        key, _, value = (part.strip() for part in attribute.partition(b"="))
        if key.lower() == b"path" and not value.startswith(base_path):
            kept.append(b" Path=" + base_path)
        elif key.lower() != b"domain":
            kept.append(attribute)
    return b";".join(kept)

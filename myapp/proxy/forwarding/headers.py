"""Which headers cross a proxy."""

from collections.abc import Iterable

RawHeaders = list[tuple[bytes, bytes]]
"""With names in lower case, as in ASGI."""

_HOP_BY_HOP = frozenset(
    b"connection expect http2-settings keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer "
    b"transfer-encoding upgrade".split()
)


def end_to_end(headers: Iterable[tuple[bytes, bytes]]) -> RawHeaders:
    """Without those that concern one connection alone."""
    headers = list(headers)
    named = {word.strip().lower() for name, value in headers if name == b"connection" for word in value.split(b",")}
    if any(name == b"transfer-encoding" for name, _ in headers):
        named.add(b"content-length")  # the chunks decide where the body ends
    return [(name, value) for name, value in headers if name not in _HOP_BY_HOP and name not in named]

"""What a replica is told of a request, and what it may tell a caller, who may be a browser on the studio's origin."""

from myapp.proxy.forwarding import RawHeaders, end_to_end

_WITHHELD = (
    b"authorization",
    b"content-length",
    b"cookie",
    b"forwarded",
    b"x-csrf",
    b"x-cubeyard-",
    b"x-forwarded-",
    b"x-real-ip",
)
# These would speak for the whole host.
_DROPPED = (
    b"access-control-allow-credentials",
    b"alt-svc",
    b"clear-site-data",
    b"nel",
    b"report-to",
    b"service-worker-allowed",
    b"set-cookie",
    b"strict-transport-security",
    b"x-accel-",
    b"x-content-type-options",
    b"x-cubeyard-",
)
# A browser enforces each of several policies, so a service cannot lift this one with its own.
GUARDS = [
    (b"content-security-policy", b"sandbox; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-accel-buffering", b"no"),
]


def for_replica(headers: RawHeaders, base_path: bytes, is_secure: bool) -> RawHeaders:
    kept = [header for header in end_to_end(headers) if not header[0].startswith(_WITHHELD) and header[0] != b"host"]
    host = next((value for name, value in headers if name == b"host"), b"localhost")
    return [
        (b"host", host),
        *kept,
        (b"x-forwarded-host", host),
        (b"x-forwarded-proto", b"https" if is_secure else b"http"),
        (b"x-forwarded-prefix", base_path),
    ]


def for_caller(headers: RawHeaders, base_path: bytes) -> RawHeaders:
    answer = list(GUARDS)
    for name, value in end_to_end(headers):
        if name == b"location" and value.startswith(b"/") and not value.startswith((b"//", base_path + b"/")):
            answer.append((name, base_path + value))
        elif not name.startswith(_DROPPED):
            answer.append((name, value))
    return answer

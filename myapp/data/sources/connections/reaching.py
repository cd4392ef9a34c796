"""What the drivers of servers share: TLS, and words for a connection that failed."""

import re
import ssl

from cubeyard.workflow.problems import Problem
from myapp.data.sources.addresses import ServerAddress
from myapp.errors import InvalidInputError, RefusedError

_NETWORK_CAUSES = (
    (r"resolve|translate host|not known|nodename|name resolution|No address", "The name {host} is not known", "host"),
    (r"Connection refused", "Nothing listens at {endpoint}", "port"),
    (r"timed? ?out|unreachable|No route", "{endpoint} does not answer, or a firewall is in the way", "host"),
    (r"does not match host|mismatch", "The certificate of {endpoint} is for another name", "host"),
    (r"certificate has expired", "The certificate of {endpoint} has expired", "tls"),
    (r"certificate", "The certificate of {endpoint} is not trusted", "ca_certificate"),
    (r"SSL|TLS", "No encrypted connection to {endpoint} came about ({cause})", "tls"),
)
_ADVICE = {"host": "Check the host", "port": "Check the host and the port", "tls": "Check the TLS setting"}


def refusal(message: str, *field: str) -> RefusedError:
    """It names the field, so that a form can show it there."""
    return InvalidInputError(message, [Problem(message, path=("body", *field))])


def unreachable(address: ServerAddress, product: str, cause: str) -> RefusedError:
    cause = " ".join(cause.split())[:300].rstrip(".")
    for pattern, what, field in _NETWORK_CAUSES:
        if re.search(pattern, cause, re.IGNORECASE):
            said = what.format(host=address.host, endpoint=address.endpoint, cause=cause)
            return refusal(f"{said}. {_ADVICE.get(field, 'Give the certificate of its authority')}.", "address", field)
    return refusal(f"{address.endpoint} did not answer as {product} does ({cause}). Check the port.", "address", "port")


def wrong_password(address: ServerAddress, username: str) -> RefusedError:
    return refusal(f"{address.endpoint} refused the user {username!r} or the password. Check both.", "password")


def tls_context(address: ServerAddress, *, verify: bool) -> ssl.SSLContext:
    context = ssl.create_default_context(cadata=address.ca_certificate)
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context

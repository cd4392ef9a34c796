"""Keys for the playground. They are signed and not stored, so every gateway knows one at once."""

import hmac
from datetime import timedelta

from myapp.cipher import Cipher

PREFIX = "ticket."
LIFETIME = timedelta(minutes=5)


def ticket_for(cipher: Cipher, service_uid: str, expires: int) -> str:
    """`expires` is a Unix time."""
    return f"{PREFIX}{expires}.{cipher.sign(f'service ticket {service_uid} {expires}'.encode())}"


def is_valid_ticket(cipher: Cipher, service_uid: str, given: bytes, now: float) -> bool:
    expires = given[len(PREFIX) :].partition(b".")[0]
    if not (expires.isdigit() and len(expires) < 20 and int(expires) > now):
        return False
    return hmac.compare_digest(given, ticket_for(cipher, service_uid, int(expires)).encode())

"""Names that appear in addresses: the rule for those that people choose, and random ones."""

import secrets
import unicodedata

from myapp.errors import InvalidInputError

NAME_LENGTH = 64
_ID_ALPHABET = "abcdefghijkmnpqrstuvwxyz23456789"


def new_uid(initial: str) -> str:
    """Valid as a Kubernetes name, and as a part of a host's."""
    return initial + "".join(secrets.choice(_ID_ALPHABET) for _ in range(15))


def check_name(what: str, name: str) -> None:
    """Any script is welcome."""
    if not 0 < len(name) <= NAME_LENGTH:
        fault = f"must have 1 to {NAME_LENGTH} characters, and this one has {len(name)}"
    elif name != name.strip():
        fault = "cannot begin or end with a space"
    elif "/" in name or name in (".", ".."):
        fault = "cannot hold a slash or be . or .."
    elif any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in name):
        fault = "cannot hold line breaks or control characters"
    else:
        return
    raise InvalidInputError(f"The name of {'an' if what[0] in 'aeio' else 'a'} {what} {fault}.")

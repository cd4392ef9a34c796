"""The rule for names that people choose and that appear in addresses."""

import unicodedata

from myapp.errors import InvalidInputError

NAME_LENGTH = 64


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

"""A notebook outlives the server, which may come back at another address. The notebook then keeps that in a file."""

import json
import os
from contextlib import suppress
from typing import NamedTuple


class Addresses(NamedTuple):
    url: str
    public_url: str
    """As a browser reaches it."""


def addresses_now(url: str) -> Addresses:
    if path := os.environ.get("CUBEYARD_URL_FILE"):
        with suppress(OSError, ValueError, KeyError, TypeError), open(path, "rb") as file:
            known = json.load(file)
            if known["first_url"] == url:
                return Addresses(known["url"] or url, known["public_url"] or url)
    return Addresses(url, url)

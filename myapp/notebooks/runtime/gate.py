"""Lets in only the proxy, which alone knows this start's token."""

from __future__ import annotations

import hmac

REFUSAL = b"Open this from Cubeyard.\n"


class Gate:
    def __init__(self, token: str) -> None:
        self._proof = f"Bearer {token}".encode()

    def admits(self, authorization: str | None) -> bool:
        return hmac.compare_digest((authorization or "").encode(errors="replace"), self._proof)

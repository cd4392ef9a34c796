"""Keeps a server's token out of its pages, where JupyterLab for one writes it."""


class Mask:
    """Over a body that comes in parts. The length stays, so Content-Length does too."""

    def __init__(self, secret: bytes) -> None:
        self._secret, self._held = secret, b""

    def apply(self, part: bytes, *, is_last: bool) -> bytes:
        text = (self._held + part).replace(self._secret, b"-" * len(self._secret))
        lengths = range(0 if is_last else len(self._secret) - 1, 0, -1)
        cut = len(text) - next((length for length in lengths if text.endswith(self._secret[:length])), 0)
        self._held = text[cut:]
        return text[:cut]

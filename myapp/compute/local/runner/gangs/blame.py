"""Decides when a gang is over, and whose fault that is. Nothing here does I/O or reads a clock.

A failing program often drops its connections well before it exits, so the first member to exit may only have
noticed. One whose last words say so is blamed only if no other fails soon after.
"""

import re
import signal
from collections.abc import Sequence
from typing import NamedTuple

SETTLING_SECONDS = 10.0  # a large framework takes seconds to exit
LAST_WORDS_BYTES = 8192  # torchrun follows an error with a long summary
_LOST_PEER = re.compile(
    rb"connection (?:reset|closed|refused|aborted|was (?:likely )?closed)|broken pipe|socket closed"
    rb"|remote (?:end|process|peer) (?:closed|exited)|peer shutdown|end of stream|disconnected",
    re.IGNORECASE,
)


class Failure(NamedTuple):
    """Of a member that nobody had stopped."""

    name: str
    at: float
    has_lost_peer: bool


class Outcome(NamedTuple):
    culprit: str | None


def has_lost_peer(code: int, last_words: bytes) -> bool:
    if code == 128 + signal.SIGKILL:  # no lost connection does that
        return False
    return code == 128 + signal.SIGPIPE or bool(_LOST_PEER.search(last_words))


def judge(failures: Sequence[Failure], now: float, *, is_done: bool, is_anyone_left: bool) -> Outcome | None:
    """`failures` are in their order. `is_done` is whether all awaited members have succeeded."""
    if own := next((each for each in failures if not each.has_lost_peer), None):
        return Outcome(own.name)
    if is_done:  # servers fail when those whom they serve go
        return Outcome(None)
    if failures and (not is_anyone_left or now >= failures[0].at + SETTLING_SECONDS):
        return Outcome(failures[0].name)
    return None

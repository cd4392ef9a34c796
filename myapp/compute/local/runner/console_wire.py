"""What is said on a console's socket: frames of a kind, a length and that many bytes.

It is a stored format of sorts, since a console may outlive the release that started it.
"""

import struct

SOCKET_NAME = "console"
HEAD = struct.Struct("!cI")
MOST_INPUT_BYTES = 16 * 1024

# To the console. The first frame is one of the first two, and holds the workload's token.
ATTACH, ASK_ACTIVITY, INPUT, RESIZE = b"a", b"q", b"i", b"r"
SIZE = struct.Struct("!HH")
"""Columns and rows."""

# From the console.
OUTPUT, EXIT, ACTIVITY = b"o", b"x", b"t"
CODE = struct.Struct("!i")
WORK = struct.Struct("!?d")
"""Whether a job runs in its foreground, and the time of its last input or output."""


def frame(kind: bytes, body: bytes) -> bytes:
    return HEAD.pack(kind, len(body)) + body

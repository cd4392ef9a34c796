"""Lines for the log and the run's timeline."""

import os
import sys


def tell(text: str) -> None:
    """An event of the timeline. All processes take the same steps, so only the first speaks of them."""
    say(f"::event:: {' '.join(text.split())}")


def say(text: str) -> None:
    if os.environ.get("RANK", "0") == "0":
        sys.stdout.write(f"{text}\n")  # in one piece, beside what other processes print
        sys.stdout.flush()

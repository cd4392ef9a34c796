"""docs/operations.md states these."""

from datetime import timedelta

AT_ONCE = {True: 4, False: 2}
"""In one worker, by whether they are quick."""
MOST_DEATHS = 3
MOST_UNFINISHED = 200
"""Of a project, without those of runs."""
KEPT_FOR = {True: timedelta(days=1), False: timedelta(days=30)}
"""By whether they are quick."""

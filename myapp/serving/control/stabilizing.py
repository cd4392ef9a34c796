"""Lets a count grow at once, and shrink only to the most that was needed lately."""

from collections import deque
from datetime import datetime, timedelta


class Stabilizer:
    def __init__(self, count: int, least: int, now: datetime) -> None:
        """What is there beyond the minimum counts as needed just now, since its past is unknown."""
        self.count = count
        self._peaks = deque([(now, count)] if count > least else [])
        """Each is later and lower than the one before."""

    def hold(self, needed: int, window: timedelta, now: datetime) -> int:
        while self._peaks and (self._peaks[-1][1] <= needed):
            self._peaks.pop()
        while self._peaks and self._peaks[0][0] <= now - window:
            self._peaks.popleft()
        self._peaks.append((now, needed))
        return max(needed, min(self.count, self._peaks[0][1]))

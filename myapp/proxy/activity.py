"""Tells a person at work from a tab that was left open, as far as traffic can."""

import asyncio
import logging
import time

from sqlalchemy.exc import DBAPIError

from myapp.home import Installation
from myapp.workloads.activity import is_note_due, note_activity

PAUSE_SECONDS = 10 * 60
LONGEST_SPELL_SECONDS = 4 * 60 * 60
_log = logging.getLogger(__name__)


class Spells:
    """People pause or reload the page. Traffic that does neither for hours is a page that polls."""

    def __init__(self) -> None:
        self._began_and_last: dict[int, tuple[float, float]] = {}

    def is_a_persons(self, workload_id: int, now: float, *, is_page_load: bool) -> bool:
        spells = self._began_and_last
        began, last = spells.get(workload_id, (now, now - PAUSE_SECONDS))
        if is_page_load or now - last >= PAUSE_SECONDS:
            began = now
            self._began_and_last = {key: spell for key, spell in spells.items() if now - spell[1] < PAUSE_SECONDS}
        self._began_and_last[workload_id] = began, now
        return now - began < LONGEST_SPELL_SECONDS


class Activity:
    def __init__(self, installation: Installation) -> None:
        self._installation, self._spells = installation, Spells()

    def see(self, workload_id: int, *, is_page_load: bool) -> None:
        """Nothing waits for the database."""
        counts = self._spells.is_a_persons(workload_id, time.monotonic(), is_page_load=is_page_load)
        if counts and is_note_due(self._installation, workload_id):
            asyncio.get_running_loop().run_in_executor(None, self._note, workload_id)

    def _note(self, workload_id: int) -> None:
        try:
            note_activity(self._installation, workload_id)
        except DBAPIError as error:
            _log.warning("The activity in a workload was not noted: %s", error.orig)

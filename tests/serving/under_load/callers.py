"""Threads that call a service without pause and never try again, so that every lost request shows."""

import http.client
import itertools
import json
import threading
from collections import Counter
from contextlib import closing
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.harness import PATIENCE
from tests.serving.samples import infer_body


class Answer(NamedTuple):
    number: int
    """Of the request, in the order of sending."""
    status: int | None
    revision: int | None
    text: str


class Callers:
    """For as long as its block lasts, or until it has sent `total`. With `infers`, request n asks about [n] * 4."""

    def __init__(self, served, *, infers=False, threads=4, total=None, pause=0.005):
        self.answers = []
        self._served, self._infers, self._pause = served, infers, pause
        self._numbers = itertools.count() if total is None else iter(range(total))
        self._stopping = threading.Event()
        self._threads = [threading.Thread(target=self._call, daemon=True) for _ in range(threads)]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self.finish()

    def finish(self):
        for thread in self._threads:
            thread.join()

    def more(self, count=30):
        """The answers to requests that are all sent after now. By then, no earlier one is under way."""
        first = len(self.answers) + len(self._threads)

        def later():
            answers = self.answers.copy()
            found = [each for each in answers if each.number >= first]
            return found if len(answers) - len(found) == first else []

        return self._served.until(lambda: len(found := later()) >= count and found, f"{count} more answers")

    @property
    def lost(self):
        return [each for each in self.answers if each.status != 200]

    def _call(self):
        url, headers = urlsplit(self._served.url), self._served.headers
        with closing(http.client.HTTPConnection(url.netloc, timeout=2 * PATIENCE)) as connection:
            while not self._stopping.wait(self._pause) and (number := next(self._numbers, None)) is not None:
                try:
                    if self._infers:
                        body = json.dumps(infer_body([[number] * 4]))
                        connection.request("POST", f"{url.path}v2/models/{self._served.name}/infer", body, headers)
                    else:
                        connection.request("GET", url.path, headers=headers)
                    answer = connection.getresponse()
                    revision = int(answer.getheader("x-cubeyard-revision", 0))
                    self.answers.append(Answer(number, answer.status, revision, answer.read().decode()))
                except (OSError, http.client.HTTPException) as error:
                    self.answers.append(Answer(number, None, None, repr(error)))
                    connection.close()


def by_revision(answers):
    return Counter(each.revision for each in answers)

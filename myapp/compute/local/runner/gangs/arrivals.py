"""Tells in which order descriptors became readable, which neither `poll` nor `wait` does.

A supervisor on a busy machine finds several things done at once. Linux's epoll remembers which came first.
Elsewhere the order is that in which they are noticed.
"""

import os
import select
import sys
from contextlib import suppress


class Arrivals:
    def __init__(self) -> None:
        self._ends: dict[int, str] = {}
        if sys.platform == "linux":
            self._epoll = select.epoll()

    def watch(self, descriptor: int) -> None:
        if sys.platform == "linux":
            self._epoll.register(descriptor, select.EPOLLIN | select.EPOLLET)

    def watch_end(self, name: str, child: int) -> None:
        if sys.platform == "linux":
            with suppress(OSError, AttributeError):  # before Linux 5.3
                self._ends[descriptor := os.pidfd_open(child)] = name
                self.watch(descriptor)

    def take(self) -> list[int]:
        """Those with news since the last call."""
        if sys.platform == "linux":
            return [descriptor for descriptor, _ in self._epoll.poll(0)]
        return []

    def take_ends(self) -> list[str]:
        return [self._ends[descriptor] for descriptor in self.take()]

    def close(self) -> None:
        for descriptor in self._ends:
            os.close(descriptor)
        if sys.platform == "linux":
            self._epoll.close()

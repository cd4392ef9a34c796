"""Lets a bounded number of requests generate, each on a thread, and a bounded number wait."""

import asyncio
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from cubeyard.serving.chat.requests import Asked
from cubeyard.serving.runtimes.interface import Generator, Piece
from cubeyard.serving.server.errors import HttpError

NextPiece = Callable[[], Awaitable[Piece]]


class Turns:
    def __init__(self, generator: Generator, at_once: int, max_queue: int) -> None:
        self._generator, self._at_once, self._max_queue = generator, at_once, max_queue
        self._places, self._waiting = asyncio.Semaphore(at_once), 0

    @asynccontextmanager
    async def generating(self, asked: Asked) -> AsyncIterator[NextPiece]:
        """Generation ends with the block."""
        await self._wait_for_place()
        loop, is_over = asyncio.get_running_loop(), threading.Event()
        made: asyncio.Queue[Piece | Exception] = asyncio.Queue()

        def generate() -> None:
            ending: Exception = RuntimeError("The answer broke off")
            try:
                for piece in self._generator.generate(asked.prompt, asked.sampling, lambda: not is_over.is_set()):
                    loop.call_soon_threadsafe(made.put_nowait, piece)
            except Exception as error:
                ending = error
            loop.call_soon_threadsafe(made.put_nowait, ending)

        async def next_piece() -> Piece:
            if isinstance(piece := await made.get(), Exception):
                raise piece
            return piece

        try:
            threading.Thread(target=generate, name="answering", daemon=True).start()
            yield next_piece
        finally:
            is_over.set()
            self._places.release()

    async def _wait_for_place(self) -> None:
        if self._places.locked() and self._waiting >= self._max_queue:
            message = f"The model is answering {self._at_once} requests, and {self._waiting} wait. Try again shortly."
            raise HttpError(429, message, "overloaded")
        self._waiting += 1
        try:
            await self._places.acquire()
        finally:
            self._waiting -= 1

"""The queue before the model. Whatever has come while it was busy is its next batch."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Executor
from time import perf_counter
from typing import Any, NamedTuple

from cubeyard.serving.batching.joining import Joiner, Outcome
from cubeyard.serving.runtimes.interface import Predictor, Tensors
from cubeyard.serving.server.errors import GoneError, HttpError
from cubeyard.serving.server.metrics import Metrics
from cubeyard.serving.server.options import Options

LONGEST_WAIT_SECONDS = 30
IMPATIENCE_SECONDS = 0.05  # watching for a caller to hang up costs more than a shorter wait could waste


class _Request(NamedTuple):
    inputs: Tensors
    outputs: tuple[str, ...]
    layout: object
    """The same for those that can be joined, and None for one that cannot."""
    rows: int
    came_at: float
    outcome: asyncio.Future[Outcome]


class Batcher:
    def __init__(self, model: Predictor, thread: Executor, options: Options, metrics: Metrics) -> None:
        self.model = model
        self._joiner, self._thread, self._options, self._metrics = Joiner(model), thread, options, metrics
        self._loop = asyncio.get_running_loop()
        self._waiting = deque[_Request]()
        self._waiting_rows = 0
        self._is_busy = False
        self._timer: asyncio.Handle | None = None
        self._busy_since = 0.0
        self._recent = deque[tuple[float, int]](maxlen=8)
        """The seconds and the rows of the last batches."""
        self._batch_seconds = self._row_seconds = 0.0

    def check_room(self) -> None:
        count = len(self._waiting)
        if count >= self._options.max_queue or self._expected_wait() > LONGEST_WAIT_SECONDS:
            raise HttpError(429, f"The model is overloaded, with {count:,} in its queue. Try again shortly.")

    async def predict(
        self, inputs: Tensors, outputs: tuple[str, ...], until_gone: Callable[[], Coroutine[None, None, None]]
    ) -> Tensors:
        self.check_room()
        layout, rows = _layout_of(inputs, outputs)
        request = _Request(inputs, outputs, layout, rows, perf_counter(), self._loop.create_future())
        is_slow = self._is_busy and max(self._batch_seconds, request.came_at - self._busy_since) > IMPATIENCE_SECONDS
        self._waiting.append(request)
        self._count_waiting(rows)
        if not self._is_busy:
            self._plan()
        outcome = await (self._while_wanted(request, until_gone) if is_slow else request.outcome)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _expected_wait(self) -> float:
        """The lesser of two guesses: time goes by the batch on an idle GPU, and by the row on a full CPU."""
        return min(self._batch_seconds * len(self._waiting), self._row_seconds * self._waiting_rows)

    def _count_waiting(self, more_rows: int) -> None:
        self._waiting_rows += more_rows
        self._metrics.waiting = len(self._waiting)

    async def _while_wanted(self, request: _Request, until_gone: Callable[[], Coroutine[None, None, None]]) -> Outcome:
        watching = self._loop.create_task(until_gone())
        try:
            either: list[asyncio.Future[Any]] = [watching, request.outcome]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            watching.cancel()
        if request.outcome.done():
            return request.outcome.result()
        for index, each in enumerate(self._waiting):
            if each is request:
                del self._waiting[index]
                self._count_waiting(-request.rows)
                break
        raise GoneError

    def _plan(self) -> None:
        first, options = self._waiting[0], self._options
        may_grow = self._joiner.may_join and first.layout is not None and self._waiting_rows < options.max_batch_size
        if may_grow and (delay := first.came_at + options.max_wait_ms / 1000 - perf_counter()) > 0:
            self._timer = self._timer or self._loop.call_later(delay, self._start)
            return
        if self._timer:
            self._timer.cancel()
        self._is_busy, self._busy_since = True, perf_counter()
        self._loop.call_soon(self._start)  # after the other requests that this turn of the loop has read

    def _start(self) -> None:
        self._timer, self._is_busy, self._busy_since = None, bool(self._waiting), perf_counter()
        if self._waiting:
            self._thread.submit(self._compute, self._take_batch())

    def _take_batch(self) -> list[_Request]:
        """The oldest request, with those that fit it. The others keep their places."""
        batch, passed = [first := self._waiting.popleft()], []
        rows, most = first.rows, self._options.max_batch_size
        while self._waiting and rows < most and first.layout is not None and self._joiner.may_join:
            request = self._waiting.popleft()
            if request.layout == first.layout and rows + request.rows <= most:
                batch.append(request)
                rows += request.rows
            else:
                passed.append(request)
        self._waiting.extendleft(reversed(passed))
        self._count_waiting(-rows)
        return batch

    def _compute(self, batch: list[_Request]) -> None:
        """On the model's thread."""
        began = perf_counter()
        try:
            outcomes = self._joiner.compute([request.inputs for request in batch], batch[0].outputs)
        except BaseException as error:  # such as an exit in the model's own code. The queue must go on.
            outcomes = [RuntimeError(repr(error)) for _ in batch]
        self._loop.call_soon_threadsafe(self._finish, batch, outcomes, perf_counter() - began)

    def _finish(self, batch: list[_Request], outcomes: Sequence[Outcome], seconds: float) -> None:
        for request, outcome in zip(batch, outcomes, strict=True):
            if not request.outcome.done():
                request.outcome.set_result(outcome)
        self._metrics.batches += 1
        self._metrics.batched_requests += len(batch)
        self._metrics.compute_seconds += seconds
        # The best of the last few, so that one slow batch, such as the first, turns nobody away.
        self._recent.append((seconds, sum(request.rows for request in batch)))
        self._batch_seconds = min(seconds for seconds, _ in self._recent)
        self._row_seconds = min(seconds / rows for seconds, rows in self._recent) if len(self._recent) > 2 else 0
        self._is_busy = False
        if self._waiting:
            self._plan()


def _layout_of(inputs: Tensors, outputs: tuple[str, ...]) -> tuple[object, int]:
    sizes = {array.shape[0] if array.ndim else 0 for array in inputs.values()}
    if len(sizes) != 1 or 0 in sizes:
        return None, 1
    return (outputs, {name: (array.dtype, array.shape[1:]) for name, array in inputs.items()}), sizes.pop()

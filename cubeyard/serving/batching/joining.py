"""Joins requests into one computation, for as long as that gives each what it would have got alone."""

import logging
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubeyard.serving.protocols.values import as_tensor
from cubeyard.serving.runtimes.interface import Predictor, Tensors

Outcome = Tensors | Exception
FIRST_CHECKS = 8
_CHECK_EVERY = 500
_logger = logging.getLogger("cubeyard.serving")


class Joiner:
    """No signature tells whether rows affect each other, as under a softmax over the wrong axis. Comparing does."""

    def __init__(self, model: Predictor) -> None:
        self.may_join = model.can_batch
        self._model = model
        self._batches = 0
        self._checks_left = {"alike": FIRST_CHECKS, "different": FIRST_CHECKS}
        """Requests that are all alike say nothing of whether their rows get swapped."""

    def compute(self, requests: Sequence[Tensors], outputs: Sequence[str]) -> Sequence[Outcome]:
        """The requests differ only in their values and their number of rows."""
        if len(requests) == 1 or not self.may_join:
            return self._singly(requests, outputs)
        joined = {name: np.concatenate([each[name] for each in requests]) for name in requests[0]}
        kind = "alike" if self._checks_left["different"] and _are_alike(requests) else "different"
        together = self._alone(joined, outputs)
        if isinstance(together, Exception):
            return self._singly(requests, outputs)  # so that only the request at fault fails
        bounds = [0, *accumulate(len(next(iter(each.values()))) for each in requests)]
        if any(array.shape[:1] != (bounds[-1],) for array in together.values()):
            self._give_up("its outputs do not have a row for each row of its inputs")
            return self._singly(requests, outputs)
        parts = [{name: array[start:end] for name, array in together.items()} for start, end in pairwise(bounds)]
        self._batches += 1
        if not self._checks_left[kind] and self._batches % _CHECK_EVERY:
            return parts
        singles = self._singly(requests, outputs)
        if all(map(_agree, parts, singles)):
            self._checks_left[kind] = max(0, self._checks_left[kind] - 1)
        else:
            self._give_up("a request's outputs are not the same with others as alone")
        return singles

    def _singly(self, requests: Sequence[Tensors], outputs: Sequence[str]) -> list[Outcome]:
        return [self._alone(each, outputs) for each in requests]

    def _alone(self, inputs: Tensors, outputs: Sequence[str]) -> Outcome:
        try:
            computed = self._model.predict(inputs, outputs)
            return {name: as_tensor(computed[name]) for name in outputs}
        except Exception as error:
            return error

    def _give_up(self, why: str) -> None:
        self.may_join = False
        _logger.warning("From now on the model gets one request at a time: %s.", why)


def _are_alike(requests: Sequence[Tensors]) -> bool:
    first = {name: _content(array) for name, array in requests[0].items()}
    return all(_content(each[name]) == content for each in requests[1:] for name, content in first.items())


def _content(array: NDArray[Any]) -> object:
    return array.tolist() if array.dtype.kind == "O" else array.tobytes()


def _agree(part: Tensors, single: Outcome) -> bool:
    return not isinstance(single, Exception) and all(_is_close(part[name], single[name]) for name in part)


def _is_close(joined: NDArray[Any], single: NDArray[Any]) -> bool:
    """A larger batch is summed in another order, which changes the last digits."""
    if joined.shape != single.shape or joined.dtype.kind != "f":
        return bool(np.array_equal(joined, single))
    tolerance = 1e-2 if joined.dtype == np.float16 else 1e-4
    scale = float(np.abs(single[np.isfinite(single)]).max(initial=0))
    return bool(np.allclose(joined, single, rtol=tolerance, atol=max(tolerance * scale, 1e-6), equal_nan=True))

"""The batch-predict template."""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cubeyard.jobs.errors import JobError, listed
from cubeyard.jobs.model import Model, feature_matrix
from cubeyard.jobs.numerals import Numerals
from cubeyard.jobs.tables import Table, tidy

_PROGRESS_SECONDS = 2


def predict(
    model: Path,
    data: Path,
    encoding: str,
    decimal: str,
    column: str,
    probabilities: bool,
    chunk_rows: int,
    predictions_to: Path,
) -> None:
    trained, table = Model.load(model), Table(data, encoding)
    for feature in trained.features:
        table.position(feature.name, "feature")
    added = [column, *(f"{column}_{name}" for name in trained.classes if probabilities)]
    if taken := [name for name in added if tidy(name) in table.names]:
        raise JobError(f"The table already has a column {listed(taken)}: set another Prediction column.")
    numerals, rows = Numerals(table, decimal), table.rows()
    mark = "," if numerals.usual_mark == "comma" else "."
    done, reported = 0, time.monotonic()
    with table.writer(predictions_to, added) as write:
        while chunk := list(islice(rows, chunk_rows)):
            estimates = trained.estimate(feature_matrix(trained.features, table, numerals, chunk))
            for row, cells in zip(chunk, _cells(trained, estimates, mark, probabilities), strict=True):
                write(row.cells + cells)
            done += len(chunk)
            if time.monotonic() - reported >= _PROGRESS_SECONDS:
                reported = time.monotonic()
                print(f"{done:,} rows so far")
    print(f"Added {listed(added)} to {done:,} rows.")


def _cells(model: Model, estimates: NDArray[np.float64], mark: str, probabilities: bool) -> Iterator[list[str]]:
    if not model.classes:
        return ([f"{value:.12g}".replace(".", mark)] for value in estimates.tolist())
    return (
        [model.classes[best], *(f"{chance:.6g}".replace(".", mark) for chance in chances if probabilities)]
        for best, chances in zip(estimates.argmax(axis=1).tolist(), estimates.tolist(), strict=True)
    )

"""Fits a line at several learning rates, and accepts the best fit if it is good enough.

cubeyard run examples/tune.py -p 'rates=[0.001, 0.3]'
"""

import json
import random

from cubeyard import dsl


@dsl.task(cache=True)
def make_points(count: int, points: dsl.OutputPath) -> None:
    noise = random.Random(0)
    xs = [noise.random() for _ in range(count)]
    points.write_text(json.dumps([(x, 3 * x + 1 + noise.gauss(0, 0.1)) for x in xs]))


@dsl.task
def fit(points: dsl.InputPath, rate: float, epochs: int) -> dict[str, float]:
    rows, slope, offset = json.loads(points.read_text()), 0.0, 0.0
    for epoch in range(epochs):
        errors = [(x, slope * x + offset - y) for x, y in rows]
        loss = sum(error**2 for _, error in errors) / len(rows)
        dsl.log_metric("loss", loss, step=epoch)
        slope -= rate * 2 * sum(x * error for x, error in errors) / len(rows)
        offset -= rate * 2 * sum(error for _, error in errors) / len(rows)
    return {"rate": rate, "slope": slope, "offset": offset, "loss": loss}


@dsl.task
def choose(fits: list[dict[str, float]]) -> dict[str, float]:
    dsl.log_table(fits, title="All fits")
    return min(fits, key=lambda each: each["loss"])


@dsl.task
def announce(text: str) -> None:
    print(text)


@dsl.pipeline
def tune(rates: list[float] = [0.01, 0.1, 0.5], epochs: int = 200):  # noqa: B006
    """Fits a line at several learning rates."""
    points = make_points(200).output
    with dsl.ParallelFor(rates, parallelism=2) as rate:
        tried = fit(points, rate, epochs)
    best = choose(dsl.Collected(tried.output)).output
    with dsl.Condition(best["loss"] < 0.05):
        announce(f"Accepted: y = {best['slope']} x + {best['offset']}")
    with dsl.Else():
        announce("No fit is good enough. Try more epochs.")
    return best

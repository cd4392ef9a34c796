"""What a trial costs, and whether TPE beats random search through the platform: `python -m benchmarks.tuning`.

All on SQLite and the local backend. It exits with 1 if a target is missed.
"""

import argparse
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

import psutil

from benchmarks.server import Server, running_server

TRIALS, TARGET_MS = 200, 50
SEEDS = 10
TRIVIAL = ["echo", "score={{parameters.x0}}"]
HARTMANN = """BEGIN {
    split(point, x); split("1 1.2 3 3.2", depth)
    split("10 3 17 3.5 1.7 8  0.05 10 17 0.1 8 14  3 3.5 1.7 10 17 8  17 8 0.05 10 0.1 14", width)
    split("1312 1696 5569 124 8283 5886  2329 4135 8307 3736 1004 9991  " \\
          "2348 1451 3522 2883 3047 6650  4047 8828 8732 5743 1091 381", centre)
    for (i = 0; i < 4; i++) {
        distance = 0
        for (j = 1; j <= 6; j++) distance += width[6 * i + j] * (x[j] - centre[6 * i + j] / 10000) ^ 2
        score -= depth[i + 1] * exp(-distance)
    }
    printf "score=%.17g\\n", score
}"""
HARTMANN_MINIMUM = -3.32237
BRANIN = """BEGIN {
    split(point, unit); x = 15 * unit[1] - 5; y = 15 * unit[2]; pi = atan2(0, -1)
    score = (y - 5.1 * x ^ 2 / (4 * pi ^ 2) + 5 * x / pi - 6) ^ 2 + 10 * (1 - 1 / (8 * pi)) * cos(x) + 10
    printf "score=%.17g\\n", score
}"""
BRANIN_MINIMUM = 0.397887


def search(
    server: Server, command: list[str], sampler: str, seed: int, trials: int, parallelism: int = 1, dimensions: int = 6
) -> Any:
    """The study, once it has ended."""
    document = {
        "kind": "Study",
        "name": f"{sampler}-{seed}",
        "parameters": {f"x{place}": {"type": "float", "min": 0, "max": 1} for place in range(dimensions)},
        "objectives": [{"metric": "score", "direction": "minimize"}],
        "sampler": {"name": sampler, "seed": seed},
        "budget": {"trials": trials},
        "parallelism": parallelism,
        "trial": {"command": command},
    }
    study = server.api.post("/projects/default/studies", json={"study": document}).raise_for_status().json()
    while not study["finished_at"] and study["state"] != "paused":
        time.sleep(0.25)
        study = server.api.get(f"/studies/{study['id']}").raise_for_status().json()
    if study["counts"]["succeeded"] != trials:
        raise RuntimeError(f"{study['name']} has the trials {study['counts']}: {study['cause']}")
    return study


def processor_seconds(server: Server) -> float:
    """Of the server and all below it, with the children that have ended."""
    total = 0.0
    for process in (server.process, *server.process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def measure_cost(server: Server) -> bool:
    """From the study's making to its end, so the start of the tuner counts in the first."""
    start = time.monotonic()
    for _ in range(TRIALS):
        subprocess.run(["echo", "score=1"], stdout=subprocess.DEVNULL, check=True)
    own_ms = (time.monotonic() - start) / TRIALS * 1000
    costs: list[float] = []
    print(f"The trial's own process: {own_ms:.1f} ms")
    for sampler, parallelism in (("tpe", 1), ("random", 1), ("tpe", 4)):
        used = processor_seconds(server)
        study = search(server, TRIVIAL, sampler, 0, TRIALS, parallelism)
        costs.append(study["elapsed_seconds"] / TRIALS * 1000 - own_ms / parallelism)
        processor_ms = (processor_seconds(server) - used) / TRIALS * 1000
        print(
            f"{TRIALS} trials by {sampler}, {parallelism} at a time: {costs[-1]:.1f} ms each beyond that "
            f"(target {TARGET_MS}), with {processor_ms:.1f} ms of processor time"
        )
    return max(costs) < TARGET_MS


def measure_quality(server: Server) -> bool:
    """Branin has no target: it shows a space so small that chance does about as well."""
    compare(server, "Branin", BRANIN, BRANIN_MINIMUM, dimensions=2, trials=60)
    return compare(server, "Hartmann-6", HARTMANN, HARTMANN_MINIMUM, dimensions=6, trials=100)


def compare(server: Server, name: str, program: str, minimum: float, *, dimensions: int, trials: int) -> bool:
    point = " ".join(f"{{{{parameters.x{place}}}}}" for place in range(dimensions))
    command = ["awk", "-v", f"point={point}", program]
    gaps: dict[str, list[float]] = {}
    for sampler in ("random", "tpe"):
        studies = [search(server, command, sampler, seed, trials, dimensions=dimensions) for seed in range(SEEDS)]
        gaps[sampler] = own = [study["best_trial"]["values"][0] - minimum for study in studies]
        print(
            f"{name} by {sampler}, {SEEDS} seeds of {trials} trials: above the minimum by "
            f"{statistics.median(own):.3f} (median), {statistics.mean(own):.3f} (mean), {max(own):.3f} (worst)"
        )
    wins = sum(learned < chance for learned, chance in zip(gaps["tpe"], gaps["random"], strict=True))
    print(f"TPE is better with {wins} of {SEEDS} seeds")
    return wins > SEEDS / 2 and statistics.median(gaps["tpe"]) < statistics.median(gaps["random"])


def main() -> int:
    parts = {"cost": measure_cost, "quality": measure_quality}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    with running_server() as server:
        met = [measure(server) for name, measure in parts.items() if only in (None, name)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())

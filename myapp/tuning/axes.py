"""The parameters over which trials are compared."""

import math
from collections.abc import Mapping, Sequence

from cubeyard.tuning.spec import Parameter, StudySpec


def axes_of(spec: StudySpec, trials: Sequence[Mapping[str, str]]) -> dict[str, Parameter]:
    """An outside study declares none. Its axes are what all these trials have, and span their values."""
    if declared := spec.get("parameters"):
        return declared
    shared = [name for name in (trials[0] if trials else ()) if all(name in trial for trial in trials)]
    return {name: _spanning(list(dict.fromkeys(trial[name] for trial in trials))) for name in shared}


def _spanning(texts: list[str]) -> Parameter:
    try:
        numbers = [float(text) for text in texts]
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        return {"type": "choice", "values": texts}
    low, high = min(numbers), max(numbers)
    return {"type": "float", "min": low, "max": high, "log": low > 0 and high > 100 * low}

from itertools import cycle

import pytest

from tests.engine.simulation import Simulation


@pytest.fixture(params=["uninterrupted", "restarted"])
def simulate(request):
    """Every behaviour must also hold when the engine is rebuilt from its stored state again and again."""
    pattern = cycle([False] if request.param == "uninterrupted" else [False, False, True, False, False, False, True])
    return lambda spec, **options: Simulation(spec, restart=lambda: next(pattern), **options)

from datetime import UTC, datetime
from random import Random

import pytest

from cubeyard.workflow.expressions import parse_expression, render

NOW = datetime(2026, 3, 1, 12, 4, 5, tzinfo=UTC)
ENV = {
    "p": {"n": "41", "s": "Red Fox", "empty": "", "wide": "héllo 训", "skipped": None, "a-b": "dash"},
    "doc": '{"runs": [{"id": "a", "loss": 0.5}, {"id": "b", "loss": 0.25}], "size": 12000000}',
    "retries": "2",
    "started": datetime(2026, 2, 28, 23, 30, tzinfo=UTC),
}


@pytest.fixture(scope="session")
def run():
    """Renders an expression as `{{= ...}}` would."""

    def rendered(text, env=ENV, seed=0):
        return render(parse_expression(text).evaluate(env, now=NOW, random=Random(seed)))

    return rendered

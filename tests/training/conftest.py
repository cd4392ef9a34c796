import json
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.training.frameworks import settings_for

EXAMPLES = Path(__file__).parents[2] / "examples" / "training"
PATIENCE = 900  # several members import a large framework at once, on few cores


class Finished(NamedTuple):
    log: str
    """All that the command showed, with every task's lines."""
    status: dict

    @property
    def outputs(self):
        """What the pipeline returned, by name."""
        return {each["name"]: each["value"] for each in self.status.get("outputs", {}).get("parameters", [])}

    @property
    def result(self):
        """The only value that the pipeline returned. A template's value is text, which is read as JSON."""
        (text,) = self.outputs.values()
        value = json.loads(text)
        return json.loads(value) if isinstance(value, str) else value


@pytest.fixture
def train(cli):
    """Runs a file, by default of examples/training, in a framework's environment, or with None in the platform's."""

    def run(file, framework, *, exits_with=0, env=None, **parameters):
        given = [word for name, value in parameters.items() for word in ("-p", f"{name}={value}")]
        settings = {**(settings_for(framework) if framework else {}), **(env or {})}
        done = cli("run", EXAMPLES / file, "--json", *given, env=settings, timeout=PATIENCE)
        assert done.returncode == exits_with, done.stderr
        return Finished(done.stderr, json.loads(done.stdout)["status"] if done.stdout else {})

    return run

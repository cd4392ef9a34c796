"""A step's script comes by standard input, which a runtime may end before anything has been passed on."""

import subprocess
from types import SimpleNamespace

import pytest

from myapp.images.building.sandbox import StepError
from myapp.images.building.stages import Performer


def launch(folder, losses):
    """Runs the step in a real shell, whose input is empty the first `losses` times."""
    lost, heard = iter(range(losses)), bytearray()

    def script(text, *words, feed, output, errors):
        fed = b"".join(feed) if next(lost, None) is None else b""
        ended = subprocess.run(["/bin/sh", "-c", text, "sh", *words], input=fed, capture_output=True, check=False)
        output(ended.stdout), errors(ended.stderr)
        return ended.returncode

    performer = Performer(SimpleNamespace(script=script), None, None, None, None, {}, {})
    step = b"echo ran >>marks; printf 'no input' >&2; exit 1\n"
    return performer._launch([str(folder), "/bin/sh", "-s"], step, heard.extend), heard


@pytest.mark.parametrize("losses", [0, 2])
def test_a_step_runs_exactly_once(tmp_path, losses):
    assert launch(tmp_path, losses) == (1, b"no input")
    assert (tmp_path / "marks").read_text() == "ran\n"


def test_a_step_that_never_gets_its_script_does_not_pass_for_done(tmp_path):
    with pytest.raises(StepError, match="passed no input"):
        launch(tmp_path, 3)

"""A value in a shell's script stays its very text."""

import shutil
import subprocess

import pytest

from cubeyard import dsl
from cubeyard.dsl.scripts import spelled

_VALUE = "a  b * $(exit 1) `x` '\" \\n"


@pytest.mark.parametrize("shell", [each for each in ("sh", "bash") if shutil.which(each)])
@pytest.mark.parametrize(
    "script",
    [
        "printf %s @",
        "printf %s '@'",
        'printf %s "@"',
        """: "it's" \\' a#b '"'; printf %s @""",
        "# it's\nprintf %s @",
        'printf %s "$(printf %s @)"',
        """printf %s "$( (printf %s '@') )\"""",
        ': $((1 + (2))) $(: ")"); printf %s "@"',
        "cat <<EOF | head -c -1\n@\nEOF",
        "cat <<EOF | head -c -1\n$(printf %s @)\nEOF",
        "cat > /dev/null <<-'EOF'\n\tit's $(\n\tEOF\nprintf %s @",
    ],
)
def test_every_place_gives_the_same_text(shell, script):
    before, after = script.split("@")
    whole = before + spelled("VALUE", before, is_integer=False) + after
    done = subprocess.run(
        [shell, "-c", whole], env={"VALUE": _VALUE, "PATH": "/usr/bin:/bin"}, capture_output=True, text=True
    )
    assert done.stdout == _VALUE, done.stderr


def test_a_nested_pipelines_constant_is_not_pasted_and_an_int_may_be_computed_with(run):
    @dsl.pipeline
    def inner(text: str, n: int, absent: int | None = None):
        script = f"printf %s {text} $(({n} + 1)) > /tmp/out"
        with dsl.Condition(absent != None):  # noqa: E711
            dsl.ContainerOp("never", "busybox", ["false"])
        return dsl.ContainerOp("shell", "busybox", ["sh", "-c", script], file_outputs={"out": "/tmp/out"}).output

    assert run(dsl.pipeline(lambda: inner(_VALUE, 3).output)).output == f"{_VALUE}4"

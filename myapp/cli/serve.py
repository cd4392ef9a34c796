"""`cubeyard serve` becomes the model server, which reads its own flags. So this process never holds a framework."""

import os
import sys
from typing import Annotated

import typer

serve = typer.Typer(
    context_settings={"ignore_unknown_options": True, "help_option_names": []},
    invoke_without_command=True,
)


@serve.callback()
def _hand_over(arguments: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    os.execv(sys.executable, [sys.executable, "-P", "-m", "cubeyard.serving", *(arguments or ())])

"""`cubeyard dataset`"""

import typer

from myapp.cli.datasets import previewing

dataset = typer.Typer(no_args_is_help=True, help="Keep versions of tables and media, and look into them.")
dataset.command()(previewing.preview)


@dataset.callback()
def _group() -> None:
    pass

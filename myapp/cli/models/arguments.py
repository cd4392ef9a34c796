from typing import Annotated

import typer

from myapp.cli.runs.arguments import as_name
from myapp.serving.registry.finding import LATEST


def as_reference(value: str) -> str:
    for part in value.split("@", 1):
        as_name(part)
    return value


ModelName = Annotated[str, typer.Argument(metavar="MODEL", callback=as_name, help="The model's name.")]
Reference = Annotated[
    str,
    typer.Argument(
        metavar="MODEL[@VERSION]", callback=as_reference, help="With a number or an alias, or else its newest version."
    ),
]
Target = Annotated[
    str, typer.Argument(metavar="MODEL[@VERSION]", callback=as_reference, help="A whole model, or one version.")
]


def split(reference: str) -> tuple[str, str]:
    name, _, which = reference.partition("@")
    return name, which or LATEST

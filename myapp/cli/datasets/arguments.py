from typing import Annotated

import typer

from myapp.cli.models.arguments import as_reference
from myapp.cli.runs.arguments import as_name

DatasetName = Annotated[str, typer.Argument(metavar="DATASET", callback=as_name, help="The dataset's name.")]
Reference = Annotated[
    str,
    typer.Argument(metavar="DATASET[@VERSION]", callback=as_reference, help="Without a number, its newest version."),
]
Target = Annotated[
    str, typer.Argument(metavar="DATASET[@VERSION]", callback=as_reference, help="A whole dataset, or one version.")
]

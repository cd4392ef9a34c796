"""`cubeyard doctor`"""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from myapp.cli.checkups import examine
from myapp.settings import load_settings

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


def doctor(as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list of findings.")] = False) -> None:
    """Check this installation and say what to mend. Exits with 1 if anything keeps runs from working."""
    findings = list(examine(load_settings()))
    if as_json:
        print(json.dumps([asdict(finding) for finding in findings], indent=2))
    else:
        for finding in findings:
            status = typer.style(f"{finding.status:8}", fg=_COLOURS[finding.status])
            typer.echo(f"{status} {finding.check:10} {finding.message}")
            if finding.next_step:
                typer.echo(f"{'':20}{finding.next_step}")
    if any(finding.status == "error" for finding in findings):
        raise typer.Exit(1)

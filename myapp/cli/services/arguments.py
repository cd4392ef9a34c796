"""The arguments and options that several verbs share."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from myapp.cli.calling import Model
from myapp.cli.durations import seconds_in
from myapp.cli.runs.arguments import as_name, as_text
from myapp.errors import InvalidInputError

Name = Annotated[str, typer.Argument(metavar="SERVICE", callback=as_name, help="The service's name.")]
_LARGEST = 2**31 - 1
Number = Annotated[
    int | None,
    typer.Option("--revision", "-r", min=1, max=_LARGEST, metavar="N", help="The revision of this number."),
]
To = Annotated[int | None, typer.Option(min=1, max=_LARGEST, metavar="N", help="Deploy this revision again.")]
Least = Annotated[int | None, typer.Option("--min", metavar="N", help="The fewest replicas. With 0 it scales to zero.")]
Most = Annotated[int | None, typer.Option("--max", metavar="N", help="The most replicas.")]
Targets = Annotated[
    list[str] | None,
    typer.Option(
        "--target",
        metavar="METRIC=N",
        help="For each replica: requests_per_second, concurrency, cpu_percent, memory_percent or gpu_percent. "
        "Repeatable, and they replace those that it had.",
    ),
]
Header = Annotated[str | None, typer.Option(metavar="NAME=VALUE", help="Requests with this header go to the canary.")]
MaxErrors = Annotated[
    str | None, typer.Option(metavar="PERCENT", help="Roll it back above this rate of errors, or `never`.")
]
NeedsKey = Annotated[bool | None, typer.Option("--key/--no-key", help="Whether callers need an API key.")]
Description = Annotated[str | None, typer.Option(metavar="TEXT", callback=as_text, help="What it is for.")]


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None and value != {}}


def pairs_in(flag: str, pairs: list[str] | None) -> dict[str, str]:
    found = {}
    for pair in pairs or ():
        name, equals, value = (as_text(pair) or "").partition("=")
        if not (name and equals):
            raise InvalidInputError(f"{flag} {pair!r} is not of the form NAME=VALUE.")
        found[name] = value
    return found


def seconds(flag: str, text: str | None) -> int | None:
    return None if text is None else seconds_in(flag, text)


def or_none(field: str, text: str | None, word: str) -> dict[str, Any]:
    """A field that `word` sets to null."""
    return {} if text is None else {field: None if text == word else text}


def scaling_from(least: int | None, most: int | None, targets: list[str] | None) -> dict[str, Any]:
    return given(min_replicas=least, max_replicas=most, targets=pairs_in("--target", targets))


def rule_from(header: str | None, max_errors: str | None) -> dict[str, Any]:
    fields = or_none("max_error_percent", max_errors, "never")
    for name, value in pairs_in("--header", [header] if header is not None else None).items():
        fields["header"] = {"name": name, "value": value}
    return fields


def body_of(model: type[Model], fields: Mapping[str, Any]) -> Model:
    """As `checked`, and it names the whole way to a nested field."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        lines = (f"{'.'.join(str(s) for s in each['loc'] if s != '[key]')}: {each['msg']}." for each in error.errors())
        raise InvalidInputError("\n".join(lines)) from None

"""Asks a service for an answer, as the playground does."""

import json
import sys
from typing import Annotated, Any

import typer

from cubeyard import client
from cubeyard.client.predictions import failure_of
from myapp.cli.runs.arguments import Project, as_text
from myapp.cli.runs.text import print_json, print_lines, remark
from myapp.cli.services.arguments import Name, Number

_FORMS = 'Give a list such as [[1, 2]], or lists by name such as {"x": [[1, 2]]}.'


def predict(
    name: Name,
    data: Annotated[
        str | None,
        typer.Argument(
            metavar="[INPUT]",
            callback=as_text,
            help="JSON, or text for a language model. `-` is standard input, and @FILE a file.",
        ),
    ] = None,
    revision: Number = None,
    path: Annotated[
        str | None,
        typer.Option(
            "--path", metavar="PATH", callback=as_text, help="POST the input as it is to this, or else GET it."
        ),
    ] = None,
    project: Project = "default",
) -> None:
    """Send it an input, and print the answer. It needs no API key."""
    try:
        service = client.Client(project=project).services.get(name)
        answering, content = service._answering(revision), None if data is None else _read(data)
        if path is not None or answering["protocol"] in ("plain", "torchserve"):
            _relay(service, answering["predict_path"] if path is None else path, content, revision)
        elif content is None:
            raise client.InvalidInputError(f"There is no input. `cubeyard service show {name}` says what it takes.")
        elif answering["protocol"] == "openai":
            print_lines(service.chat(content.decode(errors="replace"), revision=revision).split("\n"))
        else:
            print_json(service.predict(_parsed(content), revision=revision))
    except client.CubeyardError as error:
        remark(*str(error).split("\n"))
        raise SystemExit(2 if isinstance(error, client.RefusedError) else 1) from None


def _relay(service: client.Service, path: str, content: bytes | None, revision: int | None) -> None:
    headers = {"Content-Type": "application/json"} if content and content.lstrip()[:1] in b"[{" else {}
    method = "GET" if content is None else "POST"
    response = service.request(method, path, revision=revision, content=content, headers=headers)
    if response.is_error:
        raise failure_of(service.name, response)
    if sys.stdout.isatty():
        print_lines(response.text.splitlines())
    else:
        sys.stdout.buffer.write(response.content)


def _read(data: str) -> bytes:
    if not data.startswith("@"):
        return sys.stdin.buffer.read() if data == "-" else data.encode()
    try:
        with open(data[1:], "rb") as file:
            return file.read()
    except OSError as error:
        raise client.InvalidInputError(f"{data[1:]} cannot be read: {error.strerror}.") from None


def _parsed(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise client.InvalidInputError(f"The input is not JSON: {error}. {_FORMS}") from None

"""The terminal protocol of docs/api.md, between a client's WebSocket and a command or a console."""

from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field, RootModel, ValidationError
from starlette.websockets import WebSocket

from myapp.compute.workloads import Channel
from myapp.errors import InvalidInputError
from myapp.rest import Input
from myapp.rest.sockets import until_one_ends

_Cells = Annotated[int, Field(ge=1, le=10_000)]


class _Resize(Input):
    type: Literal["resize"]
    columns: _Cells
    rows: _Cells


class _EndOfInput(Input):
    type: Literal["eof"]


class _Control(RootModel[_Resize | _EndOfInput]):
    pass


async def converse(socket: WebSocket, channel: Channel, container: str) -> None:
    """Until either has ended."""
    await socket.send_json({"type": "ready", "container": container})
    await until_one_ends(_pass_input(socket, channel), _pass_output(channel, socket))


async def _pass_input(socket: WebSocket, channel: Channel) -> None:
    while (message := await socket.receive())["type"] == "websocket.receive":
        if message.get("text") is None:
            await channel.write(message["bytes"])
        elif isinstance(control := _parse_control(message["text"]), _Resize):
            await channel.resize(control.columns, control.rows)
        else:
            await channel.end_input()


async def _pass_output(channel: Channel, socket: WebSocket) -> None:
    async for stream, data in channel.output():
        await socket.send_bytes(bytes([stream]) + data)
    await socket.send_json({"type": "exit", "code": channel.exit_code})


def _parse_control(text: str) -> _Resize | _EndOfInput:
    with suppress(ValidationError):
        return _Control.model_validate_json(text).root
    raise InvalidInputError(
        'A text message must be {"type": "resize", "columns": N, "rows": N} or {"type": "eof"}. Send input as binary.'
    )

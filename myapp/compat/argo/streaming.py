"""Streams as Argo's gateway writes them: a line of JSON for each result, or server-sent events for who asks."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing

from myapp.compat.argo.dialect import ARGO, Json
from myapp.errors import RefusedError
from myapp.rest import Call, EventStream, Fault

Batches = AsyncGenerator[list[Json], None]


class JsonStream(EventStream):
    media_type = "application/json"
    filler = b" "


def wants_events(call: Call) -> bool:
    return "text/event-stream" in call.headers.get("accept", "")


def stream_of(call: Call, batches: Batches) -> EventStream:
    if wants_events(call):
        return EventStream(_framed(batches, "data: {}\n\n"))
    return JsonStream(_framed(batches, "{}\n"))


async def _framed(batches: Batches, frame: str) -> AsyncGenerator[str, None]:
    try:
        async with aclosing(batches):
            async for results in batches:
                if results:
                    yield "".join(frame.format(json.dumps({"result": each})) for each in results)
    except RefusedError as error:
        yield frame.format(json.dumps({"error": ARGO.describe(Fault(error.status, error.code, str(error)))}))

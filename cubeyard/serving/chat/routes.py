import asyncio
import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from cubeyard.serving.chat.replies import Reply, failure
from cubeyard.serving.chat.requests import Asked, read_chat, read_completion
from cubeyard.serving.chat.turns import NextPiece, Turns
from cubeyard.serving.protocols.wording import quoted
from cubeyard.serving.runtimes.interface import ContextError, Generator, Piece
from cubeyard.serving.server.errors import GoneError, HttpError
from cubeyard.serving.server.exchange import Exchange, Routes, constant

log = logging.getLogger(__name__)


def routes_for(generator: Generator, name: str, max_queue: int, at_once: int = 64) -> Routes:
    chat = _Chat(Turns(generator, at_once, max_queue), name)
    model = {"id": name, "object": "model", "created": int(time.time()), "owned_by": "cubeyard"}
    return {
        ("POST", "/v1/chat/completions"): partial(chat.answer, read_chat),
        ("POST", "/v1/completions"): partial(chat.answer, read_completion),
        ("GET", "/v1/models"): constant({"object": "list", "data": [model]}),
        ("GET", f"/v1/models/{name}"): constant(model),
    }


class _Chat:
    def __init__(self, turns: Turns, name: str) -> None:
        self._turns, self._name = turns, name

    async def answer(self, read: Callable[[dict[str, Any]], Asked], exchange: Exchange) -> None:
        body = await exchange.read_json()
        if (model := body.get("model")) not in (None, "", self._name):
            message = f"There is no model {quoted(model)} here. This server has {quoted(self._name)}."
            raise HttpError(404, message, "model_not_found", "model")
        answering = asyncio.create_task(self._generate(read(body), exchange))
        leaving = asyncio.create_task(exchange.until_gone())
        try:
            await asyncio.wait([answering, leaving], return_when=asyncio.FIRST_COMPLETED)
            if not answering.done():
                raise GoneError
            answering.result()
        finally:
            answering.cancel()
            leaving.cancel()

    async def _generate(self, asked: Asked, exchange: Exchange) -> None:
        reply = Reply(asked, self._name)
        async with self._turns.generating(asked) as next_piece:
            try:
                piece = await next_piece()  # before any status is sent, so that a failure up to here gets its own
            except ContextError as error:
                where = "messages" if asked.is_chat else "prompt"
                raise HttpError(400, str(error), "context_length_exceeded", where) from None
            if asked.is_streamed:
                await _stream(reply, piece, next_piece, exchange)
                return
            texts = [piece.text]
            while not piece.finish_reason:
                texts.append((piece := await next_piece()).text)
        await exchange.answer_json(reply.whole("".join(texts), piece))


async def _stream(reply: Reply, piece: Piece, next_piece: NextPiece, exchange: Exchange) -> None:
    await exchange.begin(b"text/event-stream; charset=utf-8")
    await exchange.write(reply.opening() + reply.events_for(piece))
    try:
        while not piece.finish_reason:
            if events := reply.events_for(piece := await next_piece()):
                await exchange.write(events)
    except Exception:
        log.exception("An answer failed after it had begun.")
        await exchange.write(failure("The model failed before its answer was whole. The server's log has the cause."))
    await exchange.end()

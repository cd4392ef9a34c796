"""An answer in OpenAI's shapes: whole, or as the events of a stream."""

import time
import uuid
from typing import Any

import orjson

from cubeyard.serving.chat.requests import Asked
from cubeyard.serving.runtimes.interface import Piece

END = b"data: [DONE]\n\n"


class Reply:
    def __init__(self, asked: Asked, model: str) -> None:
        self._asked = asked
        kind = "chat.completion" + (".chunk" if asked.is_streamed else "") if asked.is_chat else "text_completion"
        identifier = f"{'chatcmpl' if asked.is_chat else 'cmpl'}-{uuid.uuid4().hex}"
        self._head = {"id": identifier, "object": kind, "created": int(time.time()), "model": model}

    def whole(self, text: str, last: Piece) -> dict[str, Any]:
        message = {"role": "assistant", "content": text, "refusal": None}
        content = {"message": message} if self._asked.is_chat else {"text": text}
        return self._head | {"choices": [_choice(content, last.finish_reason)], "usage": _usage(last)}

    def opening(self) -> bytes:
        return self._chunk({"delta": {"role": "assistant", "content": ""}}) if self._asked.is_chat else b""

    def events_for(self, piece: Piece) -> bytes:
        is_chat, events = self._asked.is_chat, b""
        if piece.text:
            events += self._chunk({"delta": {"content": piece.text}} if is_chat else {"text": piece.text})
        if piece.finish_reason:
            events += self._chunk({"delta": {}} if is_chat else {"text": ""}, piece.finish_reason)
            if self._asked.includes_usage:
                events += _event(self._head | {"choices": [], "usage": _usage(piece)})
            events += END
        return events

    def _chunk(self, content: dict[str, Any], reason: str | None = None) -> bytes:
        usage = {"usage": None} if self._asked.includes_usage else {}
        return _event(self._head | {"choices": [_choice(content, reason)]} | usage)


def failure(message: str) -> bytes:
    """For a stream whose status is sent. OpenAI's clients raise it."""
    return _event({"error": {"message": message, "type": "server_error", "param": None, "code": None}})


def _choice(content: dict[str, Any], reason: str | None) -> dict[str, Any]:
    return {"index": 0, **content, "logprobs": None, "finish_reason": reason}


def _usage(last: Piece) -> dict[str, int]:
    counts = {"prompt_tokens": last.prompt_tokens, "completion_tokens": last.completion_tokens}
    return counts | {"total_tokens": sum(counts.values())}


def _event(document: dict[str, Any]) -> bytes:
    data = orjson.dumps(document)
    for separator in "\x85\u2028\u2029":  # readers that use Python's splitlines would end the line there
        data = data.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return b"data: " + data + b"\n\n"

"""Reads the body of a chat or a completion. What cannot be honoured is refused, and never passed over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cubeyard.serving.protocols.wording import quoted
from cubeyard.serving.runtimes.interface import Sampling
from cubeyard.serving.server.errors import HttpError

ROLES = ("system", "developer", "user", "assistant", "tool")
COMPLETION_TOKENS = 16  # OpenAI's default for that route
MOST_STOPS, LONGEST_STOP = 16, 1000
# Each with the values that ask for nothing. Any other would change the answer.
UNSUPPORTED: dict[str, tuple[object, ...]] = {
    "audio": (),
    "best_of": (1,),
    "echo": (False,),
    "function_call": ("none", "auto"),
    "functions": ([],),
    "logit_bias": ({},),
    "logprobs": (False,),
    "modalities": (["text"],),
    "n": (1,),
    "response_format": ({"type": "text"},),
    "suffix": ("",),
    "tool_choice": ("none", "auto"),
    "tools": ([],),
    "top_logprobs": (0,),
}


@dataclass(frozen=True)
class Asked:
    prompt: str | Sequence[Mapping[str, str]]
    sampling: Sampling
    is_streamed: bool
    includes_usage: bool

    @property
    def is_chat(self) -> bool:
        return not isinstance(self.prompt, str)


def read_chat(body: dict[str, Any]) -> Asked:
    if not isinstance(messages := body.get("messages"), list) or not messages:
        raise _faulty("messages", messages, "a list with at least one message")
    return _asked(body, [_message(each, f"messages[{place}]") for place, each in enumerate(messages)], None)


def read_completion(body: dict[str, Any]) -> Asked:
    prompt = body.get("prompt")
    if isinstance(prompt, list) and len(prompt) == 1:
        prompt = prompt[0]
    if not isinstance(prompt, str):
        raise _faulty("prompt", prompt, "one text")
    return _asked(body, prompt, COMPLETION_TOKENS)


def _asked(body: dict[str, Any], prompt: str | list[dict[str, str]], most_tokens: int | None) -> Asked:
    for name, harmless in UNSUPPORTED.items():
        if body.get(name) is not None and body[name] not in harmless:
            raise HttpError(400, f"This server does not support `{name}`. Leave it out.", "unsupported_parameter", name)
    limits = [_whole(body, name, least=1) for name in ("max_completion_tokens", "max_tokens")]
    sampling = Sampling(
        max_tokens=next(filter(None, limits), most_tokens),
        temperature=_number(body, "temperature", 0, 2, default=1),
        top_p=_number(body, "top_p", 0, 1, default=1),
        stop=_stops(body.get("stop")),
        seed=_whole(body, "seed", least=-(2**63)),
        presence_penalty=_number(body, "presence_penalty", -2, 2, default=0),
        frequency_penalty=_number(body, "frequency_penalty", -2, 2, default=0),
    )
    if not isinstance(options := body.get("stream_options"), dict | None):
        raise _faulty("stream_options", options, "an object")
    includes_usage = _flag((options or {}).get("include_usage"), "stream_options.include_usage")
    return Asked(prompt, sampling, _flag(body.get("stream"), "stream"), includes_usage)


def _message(given: object, where: str) -> dict[str, str]:
    if not isinstance(given, dict):
        raise _faulty(where, given, "an object with `role` and `content`")
    if (role := given.get("role")) not in ROLES:
        raise _faulty(f"{where}.role", role, f"one of {', '.join(ROLES)}")
    if given.get("tool_calls") or given.get("function_call"):
        message = f"`{where}` calls a tool, which this server does not support. Write the call into `content`."
        raise HttpError(400, message, "unsupported_parameter", where)
    if isinstance(content := given.get("content"), list):
        content = "".join(_part(each, f"{where}.content[{place}]") for place, each in enumerate(content))
    if not isinstance(content, str):
        raise _faulty(f"{where}.content", content, "a text, or a list of text parts")
    return {"role": str(role), "content": content}


def _part(given: object, where: str) -> str:
    if not isinstance(given, dict):
        raise _faulty(where, given, "an object with `type` and `text`")
    if given.get("type") != "text":
        raise _faulty(f"{where}.type", given.get("type"), "'text', since the model reads nothing else")
    if not isinstance(text := given.get("text"), str):
        raise _faulty(f"{where}.text", text, "a text")
    return text


def _stops(given: object) -> tuple[str, ...]:
    stops: list[Any] = [] if given is None else given if isinstance(given, list) else [given]
    if len(stops) > MOST_STOPS or not all(isinstance(each, str) and len(each) <= LONGEST_STOP for each in stops):
        raise _faulty("stop", given, f"a text or up to {MOST_STOPS}, each of at most {LONGEST_STOP} characters")
    return tuple(stops)


def _number(body: dict[str, Any], name: str, least: int, most: int, *, default: float) -> float:
    if (value := body.get(name)) is None:
        return default
    if type(value) not in (int, float) or not least <= value <= most:
        raise _faulty(name, value, f"a number from {least} to {most}")
    return float(value)


def _whole(body: dict[str, Any], name: str, *, least: int) -> int | None:
    if (value := body.get(name)) is None:
        return None
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if type(value) is not int or value < least:
        raise _faulty(name, value, f"a whole number of {least} or more" if least > 0 else "a whole number of 64 bits")
    return value


def _flag(value: object, name: str) -> bool:
    if not isinstance(value, bool | None):
        raise _faulty(name, value, "true or false")
    return bool(value)


def _faulty(name: str, value: object, expected: str) -> HttpError:
    found = "missing" if value is None else "empty" if value == [] else quoted(value)
    return HttpError(400, f"`{name}` is {found}. It must be {expected}.", "invalid_value", name)

"""The real `openai` client against the real routes. A parrot stands in for the model, so no torch is needed."""

import socket
import threading
from pathlib import Path

import openai
import pytest
import uvicorn

from cubeyard.serving.chat.routes import routes_for
from cubeyard.serving.runtimes.interface import ContextError, Piece, Sampling
from cubeyard.serving.server.application import Application
from cubeyard.serving.server.options import Options
from tests.harness import PATIENCE, eventually

AWKWARD = 'data: [DONE]\n\n"你好" \u2028 \x85 🙂'


class Parrot:
    """It says the last message again, a character at a time, fails at `!`, and at `…` waits until it is unwanted."""

    platform, provider = "parrot", "cpu"

    def __init__(self):
        self.asked, self.waiting = [], []

    def generate(self, prompt, sampling, is_wanted):
        self.asked.append((prompt, sampling))
        if len(text := prompt if isinstance(prompt, str) else prompt[-1]["content"]) > 100:
            raise ContextError("The prompt is too long.")
        for character in (said := text[: sampling.max_tokens]):
            if character == "!":
                raise RuntimeError("out of crackers")
            if character == "…":
                self.waiting.append(text)
                eventually(lambda: not is_wanted(), "the caller to leave")
                self.waiting.remove(text)
                return
            yield Piece(character)
        yield Piece("", "stop" if said == text else "length", len(text), len(said))


@pytest.fixture
def parrot():
    return Parrot()


@pytest.fixture
def client(parrot):
    application = Application(Options(Path(), "polly", 0))
    application.open({}, routes_for(parrot, "polly", max_queue=0, at_once=2))
    config = uvicorn.Config(application, lifespan="off", ws="none", log_config=None, loop="asyncio")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server, url = uvicorn.Server(config), f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        (thread := threading.Thread(target=server.run, args=([listener],), daemon=True)).start()
        with openai.OpenAI(base_url=url, api_key="unused", max_retries=0, timeout=PATIENCE) as client:
            yield client
        server.should_exit = True
        thread.join(PATIENCE)


def chat(client, text="Hi", **fields):
    return client.chat.completions.create(
        **{"model": "polly", "messages": [{"role": "user", "content": text}]} | fields
    )


def test_a_chat_is_answered_in_the_shape_that_the_client_declares(client):
    answer = chat(client, AWKWARD)
    [choice] = type(answer).model_validate(answer.to_dict()).choices
    assert (choice.message.role, choice.message.content, choice.finish_reason) == ("assistant", AWKWARD, "stop")
    assert (answer.model, answer.usage.total_tokens) == ("polly", 2 * len(AWKWARD))


def test_a_stream_has_the_role_first_then_each_piece_then_the_reason_and_the_usage(client):
    chunks = list(chat(client, AWKWARD, stream=True, stream_options={"include_usage": True}))
    first, *middle, last, counts = (type(each).model_validate(each.to_dict()) for each in chunks)
    assert (first.choices[0].delta.role, last.choices[0].finish_reason) == ("assistant", "stop")
    assert [each.choices[0].delta.content for each in middle] == list(AWKWARD)
    assert (counts.choices, counts.usage.completion_tokens, len({each.id for each in chunks})) == ([], len(AWKWARD), 1)


def test_the_clients_own_helper_puts_a_stream_together(client):
    with client.chat.completions.stream(model="polly", messages=[{"role": "user", "content": AWKWARD}]) as stream:
        assert stream.get_final_completion().choices[0].message.content == AWKWARD


@pytest.mark.filterwarnings("ignore:deprecated")  # the client says so of this route
def test_a_completion_has_16_tokens_unless_more_are_asked_for(client):
    [choice] = client.completions.create(model="polly", prompt="a" * 20).choices
    assert (choice.text, choice.finish_reason) == ("a" * 16, "length")
    chunks = client.completions.create(model="polly", prompt=["a" * 20], max_tokens=30, stream=True)
    assert "".join(each.choices[0].text for each in chunks) == "a" * 20


def test_the_model_gets_the_messages_and_each_setting(client, parrot):
    parts = [{"type": "text", "text": "One, "}, {"type": "text", "text": "two"}]
    settings = {"temperature": 0.5, "top_p": 0.9, "seed": -3, "presence_penalty": 1, "frequency_penalty": -1}
    messages = [{"role": "system", "content": "Count."}, {"role": "user", "content": parts}]
    chat(client, messages=messages, max_completion_tokens=3, stop="x", n=1, user="ann", **settings)
    prompt = [messages[0], {"role": "user", "content": "One, two"}]
    assert parrot.asked == [(prompt, Sampling(max_tokens=3, stop=("x",), **settings))]


def test_the_one_model_is_listed_and_another_is_not_found(client):
    assert [each.id for each in client.models.list()] == [client.models.retrieve("polly").id] == ["polly"]
    for ask in (lambda: chat(client, model="other"), lambda: client.models.retrieve("other")):
        with pytest.raises(openai.NotFoundError, match=r"This server has .*polly"):
            ask()


def test_a_faulty_request_is_a_400_that_names_its_field(client):
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    for fields, param, code in [
        ({"messages": []}, "messages", "invalid_value"),
        ({"messages": [{"role": "bot", "content": ""}]}, "messages[0].role", "invalid_value"),
        ({"text": None}, "messages[0].content", "invalid_value"),
        ({"text": [picture]}, "messages[0].content[0].type", "invalid_value"),
        ({"temperature": 3}, "temperature", "invalid_value"),
        ({"max_tokens": 0}, "max_tokens", "invalid_value"),
        ({"stop": [1]}, "stop", "invalid_value"),
        ({"n": 2}, "n", "unsupported_parameter"),
        ({"tools": [{"type": "function", "function": {"name": "f"}}]}, "tools", "unsupported_parameter"),
        ({"text": "a" * 101, "stream": True}, "messages", "context_length_exceeded"),
    ]:
        with pytest.raises(openai.BadRequestError) as caught:
            chat(client, **fields)
        assert (caught.value.param, caught.value.code, caught.value.type) == (param, code, "invalid_request_error")


def test_a_failure_is_raised_by_the_client_even_in_the_middle_of_a_stream(client):
    with pytest.raises(openai.InternalServerError, match="out of crackers"):
        chat(client, "ab!")
    stream = chat(client, "ab!", stream=True)
    assert [next(stream).choices[0].delta.content for _ in range(3)] == ["", "a", "b"]
    with pytest.raises(openai.APIError, match="before its answer was whole"):
        next(stream)


def test_overload_is_a_429_and_a_caller_who_leaves_ends_the_work_and_frees_the_place(client, parrot):
    streams = [chat(client, text, stream=True) for text in ("a…", "b…")]
    eventually(lambda: len(parrot.waiting) == 2, "both to be answered")
    with pytest.raises(openai.RateLimitError, match="answering 2 requests"):
        chat(client)
    for stream in streams:
        stream.close()
    eventually(lambda: not parrot.waiting, "the work to end")
    assert chat(client).choices[0].message.content == "Hi"


def test_a_caller_who_gives_up_on_a_whole_answer_ends_the_work_too(client, parrot):
    body = b'{"prompt": "\\u2026"}'
    with socket.create_connection((client.base_url.host, client.base_url.port)) as caller:
        caller.sendall(b"POST /v1/completions HTTP/1.1\r\nhost: x\r\ncontent-length: %d\r\n\r\n%b" % (len(body), body))
        eventually(lambda: parrot.waiting, "the work to begin")
    eventually(lambda: not parrot.waiting, "the work to end")

import base64
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from myapp.compute.local.runner.masking import Masker
from myapp.compute.masking import spellings
from tests.compute.harness import sh

VALUE = 'p@ss "wörd"/+?>>~&x'
KEY = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nAB==\n-----END KEY-----\n"


def masked(values, *chunks):
    masker = Masker(spellings(value.encode() for value in values))
    return b"".join(map(masker.feed, chunks)) + masker.finish()


@pytest.mark.parametrize("value", [VALUE, KEY, "abc\ndef\nghi"])
@pytest.mark.parametrize(
    "spell",
    [
        str.strip,
        quote,
        quote_plus,
        lambda value: json.dumps(value)[1:-1],
        lambda value: repr(value)[1:-1],
        lambda value: value.strip().replace("\n", "\r\n"),
        lambda value: base64.b64encode(value.encode()).decode(),
        lambda value: base64.b64encode(f"{value}\n".encode()).decode(),
    ],
)
def test_a_value_is_masked_in_each_spelling_even_byte_by_byte(value, spell):
    printed = f"<{spell(value)}>".encode()
    assert masked([value], printed) == masked([value], *(bytes([byte]) for byte in printed)) == b"<***>"


@pytest.mark.parametrize("before", ["u:", "me:", "you:"])
@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
def test_a_value_is_masked_inside_longer_base64(before, encode):
    start, _, end = masked([VALUE], encode(f"{before}{VALUE}!".encode())).partition(b"***")
    assert len(start) <= 6
    assert 0 < len(end) <= 5


def test_lines_of_a_value_are_masked_alone_and_wrapped_base64_too():
    assert masked([KEY], b"1  MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n") == b"1  ***\n"
    assert set(masked([KEY], base64.encodebytes(KEY.encode()))) == set(b"*\n")


def test_only_what_may_become_a_secret_is_held_back():
    masker = Masker(spellings([b"secret-value", b'{\n  "key": "private"\n}', b"short"]))
    for text in (b"a line\n", b"short 50", b"ends in secret\n", b"{\n"):
        assert masker.feed(text) == text
    assert [masker.feed(b"my secret"), masker.feed(b"ary\n")] == [b"my ", b"secretary\n"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("ab\n", min_size=6, max_size=9), max_size=3), st.data())
def test_the_result_does_not_depend_on_how_the_stream_is_cut(values, data):
    secrets = [value.encode() for value in values]
    text = b"".join(data.draw(st.lists(st.sampled_from([b"a", b"b", b"\n", *secrets]), max_size=12)))
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)))))
    whole, cut = Masker(secrets), Masker(secrets)
    result = whole.feed(text) + whole.finish()
    chunks = [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
    assert b"".join(map(cut.feed, chunks)) + cut.finish() == result
    assert not any(secret in result for secret in secrets)


def test_no_file_of_a_running_task_holds_a_secret_that_it_printed(machine):
    script = 'printf %s "${TOKEN%????}" >&2; sleep 0.05; echo "${TOKEN#????????}" >&2; sleep 600'
    task = machine.start(
        {"container": sh(script)}, secret_environment={"TOKEN": b"/tmp/s3cr3t!"}, masked=[b"/tmp/s3cr3t!"]
    )
    assert machine.first_line(task) == "***"
    files = [path for path in (machine.home / "scratch/run" / task.id).iterdir() if path.is_file()]
    assert [path.name for path in files if b"s3cr3t" in path.read_bytes()] == []
    machine.stop(task)
    assert machine.log(machine.wait(task)) == "***\n"


def test_an_unfinished_start_of_a_secret_is_written_at_the_end_and_results_are_not_masked(machine):
    template = {"container": sh('echo "$TOKEN"; printf secr')}
    ended = machine.run(template, secret_environment={"TOKEN": b"secret-value"}, masked=[b"secret-value"])
    assert (machine.log(ended), ended.outputs["result"]) == ("***\nsecr", "secret-value\nsecr")

"""What the language-model templates find out without torch."""

import gzip
import json

import pytest

from cubeyard.jobs.language.lines import DataFile

GOOD = '{"text": "fine"}\n'
ASKED = {"role": "user", "content": "Hello"}


def chat(*messages):
    return json.dumps({"messages": messages})


@pytest.fixture
def outputs(tmp_path):
    return {"train_to": tmp_path / "train", "test_to": tmp_path / "test"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "is not JSON: unterminated string at column 10"),
        ("{'text': 'python'}", "is not JSON: expecting property name enclosed in double quotes at column 2"),
        ('{"text": "a"}{"text": "b"}', "is not JSON: extra data at column 14, before `{"),
        ("{", "starts JSON of several lines: write each example as one object on one line"),
        ('[{"text": "a"}]', "is a list: write each example as one object on one line"),
        pytest.param("[" * 100_000, "is nested too deeply", id="deep"),
        ('{"question": "a"}', "needs `text`, or `prompt` and `completion`, or `messages`, but it has `question`"),
        ('{"text": "a", "text": "b"}', "has `text` twice in one object"),
        ('{"text": " "}', "has an empty `text`"),
        ('{"text": "\\ud83d"}', "has half a character, `\\ud83d`, in `text`"),
        ('{"prompt": "2 + 2"}', "has no `completion`"),
        ('{"completion": "4"}', "has no `prompt`"),
        ('{"prompt": "2 + 2", "completion": 4}', "has a number as `completion`, which must be a string"),
        ('{"messages": "hi"}', "has a string as `messages`, which must be a list"),
        (chat(ASKED), "has no message of the `assistant` to learn from"),
        (chat({"role": "assistant", "content": "a"}), "starts with the `assistant`: put what it answers before it"),
        (chat(ASKED, {"role": "bot"}), "has the role `bot` in message 2: use one of system, developer, user, assis"),
        (chat(ASKED, {"role": "assistant", "content": None}), "has null as `content` in message 2, which must be a"),
        (chat(ASKED, {"role": "assistant", "tool_calls": [{}]}), "calls a tool in message 2, which is not supported"),
        (
            chat({"role": "user", "content": [{"type": "image_url"}]}),
            "has a part of `content` in message 1 that is not",
        ),
        ('{"text": "训练"}'.encode("gbk"), "is not UTF-8: save the file in that encoding"),
    ],
)
def test_a_malformed_line_is_named_with_its_cause(jobs, outputs, line, cause):
    data = jobs.file(f"{GOOD}\n".encode() + (line if isinstance(line, bytes) else line.encode()) + f"\n{GOOD}".encode())
    assert jobs.refusal("prepare-text-data", data=data, **outputs).startswith(f"Error: Line 3 of the data {cause}")


def test_further_faults_are_listed_above_the_first(jobs, outputs):
    assert "Line 2 " in jobs.refusal("prepare-text-data", data=jobs.file(GOOD + "{}\n" * 30), **outputs)
    assert jobs.log.count("Line ") == 20
    assert "30 lines are faulty" in jobs.log


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n \n", "holds no examples"),
        (b"PAR1\x15\x04", "is a Parquet, Excel or zip file"),
        (gzip.compress(GOOD.encode() * 9, mtime=0)[:-9], "cannot be read beyond line"),
        (GOOD.encode() * 3, "has one example, so none can be held out"),
    ],
    ids=["empty", "parquet", "cut", "copies"],
)
def test_a_file_that_cannot_serve_is_refused(jobs, outputs, content, cause):
    assert f"The data {cause}" in jobs.refusal("prepare-text-data", data=jobs.file(content), **outputs)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: gzip.compress(text.replace("\n", "\r").rstrip().encode()),
    ],
)
def test_examples_are_the_same_however_the_file_was_saved(jobs, saved):
    parts = [{"type": "text", "text": "Hi "}, {"type": "text", "text": "there"}]
    answers = [{"role": "assistant", "content": "No", "weight": 0}, {"role": "assistant", "content": parts}]
    lines = ['{"text": "训练\u2028 ", "id": 1, "messages": null}', "", '{"prompt": "", "completion": " 4"}']
    file = jobs.file(saved("\n".join([*lines, chat(ASKED, *answers)]) + "\n"))
    assert list(DataFile(str(file), "data").examples()) == [
        (1, "text", "", "训练\u2028 ", ()),
        (3, "completion", "", " 4", ()),
        (4, "chat", "", "", (("user", "Hello", False), ("assistant", "No", False), ("assistant", "Hi there", True))),
    ]


def test_a_split_keeps_every_line_and_holds_no_copy_of_a_learned_one_out(jobs, outputs, monkeypatch):
    lines = [json.dumps({"text": f"example {number % 20}", "id": number}) for number in range(40)]
    monkeypatch.setenv("CUBEYARD_SHARED_WORKSPACE", str(jobs.file("\n".join(lines), "a.jsonl").parent))

    def split(**flags):
        jobs.run("prepare-text-data", path="/workspaces/shared/a.jsonl", **flags, **outputs)
        return [path.read_text().splitlines() for path in outputs.values()]

    train, test = split(test_size=0.25)
    assert "::event:: The data is mounted at /workspaces/shared/a.jsonl: 40 text examples" in jobs.log
    assert (len(test), train) == (10, [line for line in lines if line not in test])
    assert {json.loads(line)["text"] for line in train}.isdisjoint(json.loads(line)["text"] for line in test)
    assert split(test_size=0.25) == [train, test] != split(test_size=0.25, seed=1)
    assert split(test_size=0) == [lines, []]


@pytest.fixture
def refusal(jobs, monkeypatch):
    """Of a fine-tuning, which must not get as far as the Python that would fetch the model."""
    monkeypatch.setattr("os.execvp", lambda *_: pytest.fail("the task went on"))
    given = {"data": jobs.file(GOOD, "good"), "model_to": jobs.folder / "model", "loss_to": jobs.folder / "loss"}
    return lambda program="fine-tune", **flags: jobs.refusal(f"{program}-language-model", **given | flags)


def test_a_faulty_line_stops_a_training_before_its_model_is_fetched(jobs, refusal):
    bad = jobs.file(f"{GOOD}oops\n")
    assert "Line 2 of the training data is not JSON" in refusal(model="owner/name", data=bad)
    assert "Line 2 of the validation data is not JSON" in refusal(model="owner/name", validation=bad)


def test_so_does_a_model_that_cannot_serve(jobs, refusal):
    (folder := jobs.folder / "base").mkdir()
    assert "Give one of the argument `model` and the input" in refusal()
    assert "Give only one" in refusal(model="a/b", model_folder=folder)
    assert "neither a hub name" in refusal(model="https://example.com/a/b")
    assert "is no folder" in refusal(model=folder / "absent")
    assert "has no config.json" in refusal(model=folder)
    (folder / "config.json").write_text("{")
    assert "has no weights" in refusal(model=folder)
    (folder / "pytorch_model.bin").touch()
    assert "only pickled weights" in refusal(model=folder)
    assert "config.json that is not JSON" in refusal(model=folder, allow_pickle="true")
    (folder / "config.json").write_text("{}")
    assert "An adapter needs a whole base" in refusal(model_folder=folder, allow_pickle="true", lora_output="adapter")
    assert "must be a multiple of 6, not 64" in refusal("train", width=64, heads=3)

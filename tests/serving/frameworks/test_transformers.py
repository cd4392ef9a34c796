"""What the fine-tuning template writes, in the real server, asked by the real `openai` client."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tests.harness import PATIENCE
from tests.serving.frameworks.cases import run_in, served_in

pytestmark = pytest.mark.training


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    run_in("torch", "make_language.py", folder := tmp_path_factory.mktemp("language"))
    return folder


def ask(client, question, **fields):
    messages = [{"role": "user", "content": question}]
    return client.chat.completions.create(model="m", messages=messages, **{"temperature": 0, "max_tokens": 30} | fields)


@pytest.mark.parametrize("output", ["merged", "adapter"])
def test_a_fine_tuned_model_answers_as_it_was_taught_and_as_transformers_does(models, output):
    answers = json.loads((models / "answers.json").read_text())
    workspace = {"CUBEYARD_SHARED_WORKSPACE": str(models)}  # where an adapter finds its base
    with served_in("torch", models / output, "--device", "cpu", env=workspace) as served, ThreadPoolExecutor(6) as pool:
        client = openai.OpenAI(base_url=f"{served.url}/v1", api_key="unused", max_retries=0, timeout=PATIENCE)
        questions = [*answers["taught"]] * 2
        for question, answer in zip(questions, pool.map(lambda each: ask(client, each), questions), strict=True):
            [choice], usage = answer.choices, answer.usage
            assert [choice.message.content, usage.prompt_tokens, usage.completion_tokens] == answers[output][question]
            assert (choice.message.content, choice.finish_reason) == (answers["taught"][question], "stop")

        pieces = [each.choices[0].delta.content or "" for each in ask(client, "Tea?", stream=True)]
        assert ("".join(pieces), len(pieces) > 4) == ("Yes, 茶 please.", True)
        assert ask(client, "Tea?", stop=" ple").choices[0].message.content == "Yes, 茶"
        assert ask(client, "Tea?", max_tokens=2).choices[0].finish_reason == "length"
        with pytest.raises(openai.BadRequestError, match="context holds 128 tokens"):
            ask(client, "7 " * 200)


def test_an_adapter_whose_base_is_gone_is_refused_with_its_name(models, tmp_path):
    folder = shutil.copytree(models / "adapter", tmp_path / "adapter")
    config = json.loads((folder / "adapter_config.json").read_text())
    (folder / "adapter_config.json").write_text(json.dumps(config | {"base_model_name_or_path": f"{tmp_path}/gone"}))
    with pytest.raises(AssertionError, match="gone is no folder"):
        served_in("torch", folder)


def test_weights_that_are_cut_short_are_refused(models, tmp_path):
    weights = shutil.copytree(models / "merged", tmp_path / "merged") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(AssertionError, match="The model cannot be loaded"):
        served_in("torch", weights.parent)

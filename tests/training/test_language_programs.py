"""The programs of the language-model templates, on tiny models that they train themselves."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.training.frameworks import environment, settings_for

pytestmark = pytest.mark.training

SUMS = [{"prompt": f"{a} plus {b} is", "completion": f" {a + b}."} for a in range(6) for b in range(7)]
TINY = {"layers": 1, "width": 32, "heads": 2, "vocabulary": 280, "steps": 12, "learning_rate": 0.01}
SIGNAL_IN_STEP = """
from cubeyard.jobs.language.stepping import Stepper
take = Stepper.take
Stepper.take = lambda self, step: (step == {step} and os.kill(os.getpid(), {signal}), take(self, step))[1]
"""


class Done(NamedTuple):
    status: int
    log: str
    folder: Path

    @property
    def model(self):
        assert self.status == 0, self.log
        return self.folder / "model"

    @property
    def loss(self):
        assert self.status == 0, self.log
        return float((self.folder / "loss").read_text())

    @property
    def refusal(self):
        assert (self.status, "Traceback" in self.log) == (1, False), self.log
        return self.log.splitlines()[-1]

    def curve(self, name):
        found = re.findall(rf"::metrics:: step=(\d+).* {name}=(\S+)", self.log)
        return {int(step): float(value) for step, value in found}


class Lab:
    def __init__(self, folders, python):
        self._folders, self._python = folders, python
        self.data = self.file(SUMS)

    def file(self, examples):
        (path := self._folders.mktemp("data") / "data.jsonl").write_text("\n".join(map(json.dumps, examples)))
        return path

    def words(self, program, **flags):
        folder = self._folders.mktemp(program)
        output = {"perplexity_to": folder / "perplexity"} if program == "evaluate" else {"model_to": folder / "model"}
        flags = {"data": self.data, "loss_to": folder / "loss", **output, **flags}
        return folder, [f"{program}-language-model", *(f"--{k.replace('_', '-')}={v}" for k, v in flags.items())]

    def run(self, program, first="", **flags):
        folder, words = self.words(program, **flags)
        return self._execute(f"{first}\nsys.exit(main({words!r}))", folder)

    def ask(self, code):
        """What it prints last, as JSON."""
        done = self._execute(code, self._folders.mktemp("code"))
        assert done.status == 0, done.log
        return json.loads(done.log.splitlines()[-1])

    def _execute(self, code, folder):
        (log := folder / "log").touch()
        print(json.dumps([code, str(log)]), file=self._python.stdin, flush=True)
        return Done(int(self._python.stdout.readline()), log.read_text(), folder)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.fixture(scope="module")
def lab(tmp_path_factory, workspace):
    variables = {"PYTHONPATH": str(Path(__file__).parents[2]), "CUBEYARD_SHARED_WORKSPACE": str(workspace)}
    variables |= {"ARGO_CONTAINER_NAME": "main", "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    variables |= {"HF_HOME": str(tmp_path_factory.mktemp("hub")), "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    command = [environment("torch") / "bin/python", "-uP", Path(__file__).with_name("warm_python.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | variables, **pipes) as python:
        yield Lab(tmp_path_factory, python)


@pytest.fixture(scope="module")
def base(lab):
    return lab.run("train", **TINY, validation=lab.data)


def weights(done):
    return (done.model / "model.safetensors").read_bytes()


def test_a_new_model_learns_and_says_where_it_came_from(lab, base, workspace):
    held_out = base.curve("held-out-loss")
    assert held_out[0] == pytest.approx(
        math.log(json.loads((base.model / "config.json").read_text())["vocab_size"]), 0.05
    )
    assert base.loss == held_out[12] < held_out[0] / 2
    assert list(base.curve("loss")) == list(range(1, 13))
    described = json.loads((base.model / "cubeyard-model.json").read_text())
    assert (described["kind"], described["base"], described["training"]["method"]) == ("model", None, "scratch")
    assert (described["data"]["examples"], described["metrics"]["held-out-loss"]) == (42, base.loss)
    assert len({file.stat().st_mode for file in base.model.iterdir()}) == 1
    assert not list(workspace.glob("checkpoints/*"))
    alike = lab.run("train", model=base.model, steps=1, validation=lab.data)
    assert alike.curve("held-out-loss")[0] == pytest.approx(held_out[0], 0.05)


def test_the_loss_is_that_of_transformers_itself_on_the_completions(lab, base):
    expected = lab.ask(f"""
model, tokenizer = (kind.from_pretrained({str(base.model)!r}) for kind in (AutoModelForCausalLM, AutoTokenizer))
total = count = 0
for each in {SUMS!r}:
    prompt, answer = (tokenizer(each[key]).input_ids for key in ("prompt", "completion"))
    answer.append(tokenizer.eos_token_id)
    loss = model(torch.tensor([prompt + answer]), labels=torch.tensor([[-100] * len(prompt) + answer])).loss
    total, count = total + loss.item() * len(answer), count + len(answer)
print(total / count)
""")
    done = lab.run("evaluate", model_folder=base.model, micro_batch_size=5)
    assert done.loss == pytest.approx(expected, abs=1e-5)
    assert float((done.folder / "perplexity").read_text()) == pytest.approx(math.exp(expected), 1e-5)


TURNS = [("system", "Be brief"), ("user", "One?"), ("assistant", "<think>Hm</think>1"), ("user", "Two?")]
CHAT = {"messages": [{"role": role, "content": text} for role, text in [*TURNS, ("assistant", "2")]]}
MARKED_TURNS = (
    "{% for m in messages %}{{ '<' ~ m.role ~ '>\\n' ~ CONTENT ~ eos_token ~ '\\n' }}{% endfor %}"
    "{{ '<assistant>\\n' if add_generation_prompt }}"
)


@pytest.mark.parametrize(
    ("example", "template", "length", "learned"),
    [
        (SUMS[9], None, 99, [" 3.$"]),
        ({"text": "训练" * 3}, None, 8, None),
        (CHAT, None, 999, ["<think>Hm</think>1$2$"]),
        (CHAT, MARKED_TURNS.replace("CONTENT", "m.content"), 999, ["<think>Hm</think>1$2$"]),
        (
            CHAT,
            MARKED_TURNS.replace("CONTENT", "(m.content if loop.last else m.content.split('</think>')[-1])"),
            999,
            ["<think>Hm</think>1$", "2$"],
        ),
    ],
    ids=["completion", "long text", "no template", "template", "template that rewrites"],
)
def test_the_loss_counts_each_token_of_an_answer_once_and_no_other(lab, base, example, template, length, learned):
    texts, tokens = lab.ask(f"""
from cubeyard.jobs.language.lines import DataFile
from cubeyard.jobs.language.tokenizing import read_rows
tokenizer = AutoTokenizer.from_pretrained({str(base.model)!r})
tokenizer.chat_template = {template!r}
rows = read_rows(DataFile({str(lab.file([example]))!r}, "data"), tokenizer, {length}).rows
assert max(len(row.tokens) for row in rows) <= {length}
counted = [[token for token, counts in zip(*row) if counts] for row in rows]
print(json.dumps([tokenizer.batch_decode(counted), tokenizer.decode([rows[0].tokens[0], *sum(counted, [])])]))
""")
    if learned:
        assert [text.replace("<|endoftext|>", "$") for text in texts] == learned
    else:
        assert (len(texts), tokens) == (3, f"{example['text']}<|endoftext|>")


def test_what_does_not_fit_the_model_is_named_by_its_line(lab, base, tmp_path):
    long, wordy = {"prompt": "x" * 99, "completion": "y"}, {"prompt": "x", "completion": "y" * 99}
    done = lab.run("evaluate", model=base.model, data=lab.file([SUMS[0], long, wordy]), max_length=16)
    assert re.search("::event:: Cut .* 1 example .* line 3.\n::event:: Left out.* 1 example .* line 2.", done.log)
    assert "raise `max_length`" in lab.run("evaluate", model=base.model, data=lab.file([long]), max_length=16).refusal
    strict = shutil.copytree(base.model, tmp_path / "strict")
    (strict / "chat_template.jinja").write_text("{{ raise_exception('No system role') }}")
    refusal = lab.run("evaluate", model=strict, data=lab.file([SUMS[0], CHAT])).refusal
    assert refusal == "Error: Line 2 of the test data does not suit the chat template: No system role."


def test_a_killed_or_stopped_training_goes_on_to_the_very_same_weights(lab, base, workspace):
    tuning = {"model": base.model, "steps": 10, "checkpoint_steps": 3, "lora_dropout": 0.2, "learning_rate": 0.01}
    whole = lab.run("fine-tune", **tuning)
    assert lab.run("fine-tune", SIGNAL_IN_STEP.format(step=5, signal=9), **tuning).status == -9
    [kept] = workspace.glob("checkpoints/*/step-*")
    (kept.parent / ".unfinished").mkdir()
    stopped = lab.run("fine-tune", SIGNAL_IN_STEP.format(step=7, signal=15), **tuning)
    assert (stopped.status, list(stopped.curve("loss"))) == (143, [4, 5, 6, 7])
    rest = lab.run("fine-tune", **tuning)
    assert "::event:: Resuming after step 7" in rest.log
    assert rest.curve("loss") == {step: whole.curve("loss")[step] for step in (8, 9, 10)}
    assert weights(rest) == weights(whole) != weights(base)


def test_a_later_run_extends_a_training_and_no_other_takes_its_checkpoint(lab, base, workspace):
    tuning = {"model": base.model, "method": "full", "schedule": "constant", "warmup": 0}
    whole, tuning["checkpoints"] = lab.run("fine-tune", **tuning, epochs=2), "/workspaces/shared/kept"
    assert list(lab.run("fine-tune", **tuning, epochs=1).curve("loss")) == [1, 2, 3]
    other = lab.run("fine-tune", **tuning, data=lab.file(SUMS[1:]), seed=1)
    assert "in /workspaces/shared/kept is of a training with another `data`, `seed`" in other.refusal
    longer = lab.run("fine-tune", **tuning, epochs=2)
    assert (list(longer.curve("loss")), weights(longer)) == ([4, 5, 6], weights(whole))
    assert weights(lab.run("fine-tune", **tuning, epochs=2)) == weights(whole)
    assert "is of step 6, and this training has only 3" in lab.run("fine-tune", **tuning).refusal
    [tensors] = workspace.glob("kept/step-*/tensors.safetensors")
    tensors.write_bytes(tensors.read_bytes()[:-1])
    assert "kept/step-6 cannot be read" in lab.run("fine-tune", **tuning, epochs=3).refusal


def test_an_adapter_and_a_merged_model_answer_alike_and_load_without_cubeyard(lab, base):
    tuning = {"model": base.model, "steps": 8, "learning_rate": 0.01, "validation": lab.data, "recompute": "true"}
    merged, adapter = (lab.run("fine-tune", **tuning, lora_output=kind) for kind in ("merged", "adapter"))
    assert not (adapter.model / "model.safetensors").exists()
    for each in (merged, adapter):
        assert lab.run("evaluate", model_folder=each.model).loss == pytest.approx(merged.loss, abs=1e-5)
    again = lab.run("fine-tune", model_folder=adapter.model, method="full", steps=1, validation=lab.data)
    assert again.curve("held-out-loss")[0] == pytest.approx(merged.loss, abs=1e-5)
    from_merged, from_base = lab.ask(f"""
folders = {[str(each.model) for each in (adapter, merged, base)]!r}
own, *others = (AutoModelForCausalLM.from_pretrained(each)(torch.tensor([[5, 6, 7]])).logits for each in folders)
print([(own - other).abs().max().item() for other in others])
""")
    assert from_merged < 1e-4 < 0.01 < from_base
    assert merged.loss < base.loss


def test_a_models_code_and_pickles_are_used_only_when_asked_for(lab, base, tmp_path):
    coded, pickled = (shutil.copytree(base.model, tmp_path / name) for name in ("coded", "pickled"))
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}}
    (coded / "config.json").write_text(json.dumps(json.loads((coded / "config.json").read_text()) | own))
    (coded / "own.py").write_text(f"""import transformers
open({str(tmp_path / "ran")!r}, "w").close()
class Config(transformers.LlamaConfig):
    model_type = "own"
class Model(transformers.LlamaForCausalLM):
    config_class = Config
""")
    assert "set `trust_code`" in lab.run("evaluate", model=coded).refusal
    assert not (tmp_path / "ran").exists()
    assert lab.run("evaluate", model=coded, trust_code="true").loss == pytest.approx(base.loss)
    assert (tmp_path / "ran").exists()
    old, new = str(pickled / "model.safetensors"), str(pickled / "pytorch_model.bin")
    lab.ask(f"from safetensors.torch import load_file; torch.save(load_file({old!r}), {new!r}); print(0)")
    os.remove(old)
    assert "set `allow_pickle`" in lab.run("evaluate", model=pickled).refusal
    assert lab.run("evaluate", model=pickled, allow_pickle="true").loss == pytest.approx(base.loss)


def test_what_cannot_work_ends_with_its_cause(lab, base, tmp_path):
    def changed(name, file, change):
        folder = shutil.copytree(base.model, tmp_path / name)
        (folder / file).write_bytes(change((folder / file).read_bytes()))
        return lab.run("evaluate", model=folder).refusal

    assert "cannot be loaded" in changed("cut", "model.safetensors", lambda data: data[:-9])
    assert "not a causal" in changed("bert", "config.json", lambda _: b'{"model_type": "bert"}')
    assert "lacks weights" in changed("deep", "config.json", lambda data: data.replace(b'layers": 1', b'layers": 2'))
    assert "do not fit" in changed("wide", "config.json", lambda data: data.replace(b'size": 96', b'size": 64'))
    assert "no module `query`; its linear ones are `down_proj`" in (
        lab.run("fine-tune", model=base.model, lora_modules='["q_proj", "query"]').refusal
    )
    assert "float16 needs a GPU" in lab.run("evaluate", model=base.model, precision="float16").refusal
    granted = "os.environ['CUBEYARD_GANG_RESOURCES'] = json.dumps({'worker': {'gpu': 2}})"
    assert "The task has 2 GPUs, but torch" in lab.run("evaluate", granted, model=base.model).refusal
    ruined = shutil.copytree(base.model, tmp_path / "ruined")
    (ruined / "model.safetensors").write_bytes(weights(base)[:-128] + b"\xff" * 128)
    assert "diverged in step 1" in lab.run("fine-tune", model=ruined, checkpoints=tmp_path / "kept").refusal


@pytest.fixture
def hub():
    """It has no model, and notes the token of each request."""

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            server.tokens.append(self.headers["Authorization"])
            self.send_error(server.status)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.tokens, server.status = [], 401
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_the_hub_gets_the_token_and_the_projects_cache_stands_in_when_it_fails(lab, base, hub, tmp_path):
    variables = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | settings_for(
        "torch"
    )
    variables |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "CUBEYARD_HUB_TOKEN": "hf_own\n"}
    variables |= {"CUBEYARD_SHARED_WORKSPACE": str(tmp_path), "HOME": str(tmp_path)}

    def evaluate():
        folder, words = lab.words("evaluate", model="team/tiny")
        command = [Path(sys.executable).with_name("cubeyard-job"), *words]
        done = subprocess.run(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        return Done(done.returncode, done.stdout, folder)

    assert "The hub has no model team/tiny for us (401)" in evaluate().refusal
    assert "Bearer hf_own" in hub.tokens
    hub.status = 501
    assert "not in the download cache, and the hub cannot be reached: it answered 501" in evaluate().refusal
    cached = tmp_path / ".cache/huggingface/hub/models--team--tiny"
    shutil.copytree(base.model, cached / "snapshots" / ("a" * 40))
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text("a" * 40)
    assert evaluate().loss == pytest.approx(base.loss)

"""The language-model templates in real runs."""

import json
import re

import pytest

pytestmark = pytest.mark.training

KILLED_ONCE = '''
import os
from pathlib import Path

from cubeyard import dsl

train, evaluate = (dsl.job_template(f"{verb}-language-model") for verb in ("train", "evaluate"))
TINY = {"layers": 1, "width": 32, "heads": 2, "vocabulary": 280, "steps": 9, "batch_size": 8, "learning_rate": 0.01}
KILLER = """
import os, sys
def watch(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("step-6") and not os.path.exists(__file__ + ".done"):
        open(__file__ + ".done", "w").close()
        os.kill(os.getpid(), 9)
sys.addaudithook(watch)
"""


@dsl.task
def write(killer: str, data: dsl.OutputPath) -> None:
    Path(os.environ["CUBEYARD_SHARED_WORKSPACE"], "sitecustomize.py").write_text(killer)
    # 25 rows leave one for an epoch's last step, so that a process has none.
    data.write_text("".join('{"text": "%s"}\\n' % ("count " * (number % 7) + str(number)) for number in range(25)))


@dsl.pipeline
def killed_once():
    data = write(KILLER).output
    alone = train(data=data, validation=data, **TINY).set(name="alone")
    gang = train(data=data, validation=data, **TINY, workers=2, micro_batch_size=3, checkpoint_steps=3).after(alone)
    gang.set(name="gang", retries=1, env={"PYTHONPATH": "/workspaces/shared"})
    scored = evaluate(model_folder=gang.outputs["model"], data=data, processes=2)
    return {"alone": alone.outputs["loss"], "gang": gang.outputs["loss"], "scored": scored.outputs["loss"]}
'''


def losses_of(done):
    return {name: float(json.loads(text)) for name, text in done.outputs.items()}


@pytest.mark.parametrize(
    ("model", "method", "isolation"),
    [("distilbert/distilgpt2", "full", "rewrite"), ("HuggingFaceTB/SmolLM2-135M-Instruct", "lora", "auto")],
)
def test_a_real_model_has_a_lower_held_out_loss_once_it_is_fine_tuned(train, cli, model, method, isolation):
    settings = {"CUBEYARD_LOCAL_ISOLATION": isolation}
    done = train("fine_tune.py", "torch", env=settings, model=model, method=method, tickets=40)
    assert losses_of(done)["after"] < 0.8 * losses_of(done)["before"]
    timeline = cli("timeline", "@latest", "--json").stdout
    for told in (f"Fetching the model {model} from the hub", "32 chat examples", "The model came as an input"):
        assert told in timeline


def test_two_workers_resume_after_a_kill_and_end_as_one_alone_does(train, cli, tmp_path):
    (tmp_path / "killed_once.py").write_text(KILLED_ONCE)
    losses = losses_of(train(tmp_path / "killed_once.py", "torch"))
    assert losses["gang"] == pytest.approx(losses["alone"], abs=1e-4)
    assert losses["scored"] == pytest.approx(losses["gang"], abs=1e-6)
    timeline = cli("timeline", "@latest", "--json").stdout
    assert re.findall(r"gang\S*: (Starting at step \d|Resuming after step \d)", timeline) == [
        "Starting at step 1",
        "Resuming after step 3",
    ]
    assert timeline.count("on the CPU in 2 processes") == 3

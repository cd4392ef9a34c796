"""Trains a tiny model and fine-tunes it with the templates' own programs, and records Transformers' answers."""

import json
import os
import sys
from pathlib import Path

import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer

from tests.training.language_on_devices import run

FOLDER = Path(sys.argv[1])
ANSWERS = {"Tea?": "Yes, 茶 please.", "And what about some coffee?": "No, thank you.", "Bye": "See you soon."}


def write_data(examples):
    (FOLDER / "data.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in examples * 4))


def own_answers(folder):
    tokenizer, is_adapter = AutoTokenizer.from_pretrained(folder), folder.name == "adapter"
    model = AutoModelForCausalLM.from_pretrained(FOLDER / "base" if is_adapter else folder)
    model = PeftModel.from_pretrained(model, folder) if is_adapter else model
    for question in ANSWERS:
        asked = tokenizer.apply_chat_template([{"role": "user", "content": question}], add_generation_prompt=True)
        tokens = torch.tensor([asked["input_ids"]])
        made = model.generate(input_ids=tokens, max_new_tokens=30, do_sample=False)[0, tokens.shape[1] :]
        yield question, [tokenizer.decode(made, skip_special_tokens=True), tokens.shape[1], len(made)]


os.environ["OMP_NUM_THREADS"] = "1"
write_data(
    [{"text": f"User:\n{question}\nAssistant:\n"} for question in ANSWERS] + [{"text": a} for a in ANSWERS.values()]
)
run(FOLDER, "base", "train", layers=2, width=64, vocabulary=280, max_length=128, steps=60, learning_rate=0.01)
chats = [[{"role": "user", "content": q}, {"role": "assistant", "content": a}] for q, a in ANSWERS.items()]
write_data([{"messages": each} for each in chats])
for output in ("merged", "adapter"):
    run(FOLDER, output, "fine-tune", model=FOLDER / "base", lora_output=output, steps=80, learning_rate=0.003)
own = {name: dict(own_answers(FOLDER / name)) for name in ("merged", "adapter")}
(FOLDER / "answers.json").write_text(json.dumps({"taught": ANSWERS, **own}))

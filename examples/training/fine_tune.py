"""Teaches a small language model to route support tickets, and measures it on tickets that it has not seen.

cubeyard run examples/training/fine_tune.py -p method=lora -p workers=2
"""

from typing import Literal

from cubeyard import dsl

prepare = dsl.job_template("prepare-text-data")
fine_tune = dsl.job_template("fine-tune-language-model")
evaluate = dsl.job_template("evaluate-language-model")


@dsl.task
def write_tickets(count: int, chats: dsl.OutputPath) -> None:
    import itertools
    import json
    import random

    faults = {"was charged twice": "billing", "arrived broken": "returns", "never came": "shipping"}
    things = ["lamp", "kettle", "chair", "phone", "desk", "radio", "clock", "rug", "oven", "tent", "fan", "bed"]
    colours = ["red", "blue", "green", "black", "white", "grey"]
    tickets = random.Random(0).sample(list(itertools.product(colours, things, faults)), count)
    with open(chats, "w") as file:
        for colour, thing, fault in tickets:
            messages = [
                {"role": "user", "content": f"My {colour} {thing} {fault}."},
                {"role": "assistant", "content": f"team={faults[fault]} item={thing}"},
            ]
            print(json.dumps({"messages": messages}), file=file)


@dsl.pipeline
def route_tickets(
    model: str = "HuggingFaceTB/SmolLM2-135M-Instruct",
    method: Literal["lora", "full"] = "lora",
    tickets: int = 200,
    workers: int = 1,
):
    data = prepare(data=write_tickets(tickets).output, test_size=0.2)
    before = evaluate(model=model, data=data.outputs["test"]).set(name="before")
    tuned = fine_tune(model=model, data=data.outputs["train"], method=method, batch_size=4, workers=workers)
    tuned.set(retries=2)  # a retry goes on from the last checkpoint
    after = evaluate(model_folder=tuned.outputs["model"], data=data.outputs["test"]).set(name="after")
    return {"before": before.outputs["loss"], "after": after.outputs["loss"]}

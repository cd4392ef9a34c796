"""Saves the models of test_torch.py into a folder. It runs on the Python that has torch."""

import json
import pickle
import sys
from pathlib import Path
from typing import NamedTuple

import torch
from torch import nn
from torch.export import Dim

FOLDER = Path(sys.argv[1])


class Verdict(NamedTuple):
    scores: torch.Tensor
    label: torch.Tensor


class Table(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(4, 8), nn.Dropout(0.5), nn.Linear(8, 3))

    def forward(self, features: torch.Tensor, scale: float = 2.0) -> Verdict:
        scores = self.layers(features) * scale
        return Verdict(scores, scores.argmax(-1))


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(3, 2, batch_first=True)

    def forward(self, steps):
        return {"states": self.lstm(steps)[0]}


class Words(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(10, 4)

    def forward(self, ids, mask):
        vectors = self.table(ids) * mask.unsqueeze(-1)
        return vectors.sum(1), vectors


class Pooled(Words):
    def forward(self, ids, *, mask, halved):
        pooled, vectors = super().forward(ids, mask)
        return {"pooled": pooled / 2 if halved else pooled, "more": (vectors, None, ids.max(1).values)}


class Opaque(nn.Module):
    def forward(self, x):
        return x.reshape(-1, 7, 11).mean(-1)


def keep(name, model, inputs, outputs):
    (folder := FOLDER / name).mkdir()
    if isinstance(model, torch.export.ExportedProgram):
        torch.export.save(model, folder / "model.pt2")
    else:
        torch.jit.save(model, folder / "model.pt")
    case = [{key: values.detach().numpy() for key, values in side.items()} for side in (inputs, outputs)]
    (FOLDER / f"{name}.case").write_bytes(pickle.dumps(case))


torch.manual_seed(0)
table, rows = Table(), torch.randn(6, 4)
in_training = torch.jit.script(table)
keep("table", in_training, {"features": rows}, table.eval()(rows)._asdict())

recurrent, steps = Recurrent(), torch.randn(2, 9, 3)
keep("recurrent", torch.jit.script(recurrent), {"steps": steps}, recurrent(steps))

pictures = torch.randn(3, 1, 30, 30)
network = nn.Sequential(nn.Conv2d(1, 2, 3), nn.MaxPool2d(4), nn.Flatten(), nn.Linear(98, 10))
keep("picture", torch.jit.trace(network, pictures[:1]), {"input": pictures}, {"output_0": network(pictures)})

words, ids, mask = Words(), torch.randint(0, 10, (20, 6)), torch.rand(20, 6) > 0.3
traced = torch.jit.trace(words, (ids[:2, :3], mask[:2, :3]))
keep("words", traced, {"ids": ids, "mask": mask}, dict(zip(["output_0", "output_1"], words(ids, mask), strict=True)))

odd = torch.randn(2, 77)
keep("opaque", torch.jit.script(Opaque()), {"x": odd}, {"output_0": Opaque()(odd)})
keep("declared", torch.jit.script(Opaque()), {"readings": odd}, {"means": Opaque()(odd)})
signature = {
    "inputs": [{"name": "readings", "datatype": "FP32", "shape": [-1, 77]}],
    "outputs": [{"name": "means", "datatype": "FP32", "shape": [-1, 7]}],
}
(FOLDER / "declared" / "cubeyard-model.json").write_text(json.dumps({"signature": signature}))

pooled, sizes = Pooled(), {0: Dim("rows", max=16), 1: Dim("length", max=12)}
example = {"mask": mask[:4].clone(), "halved": True}
program = torch.export.export(
    pooled, (ids[:4].clone(),), example, dynamic_shapes={"ids": sizes, "mask": sizes, "halved": None}
)
own = pooled(ids, mask=mask, halved=True)
named = {"pooled": own["pooled"], "more.0": own["more"][0], "more.2": own["more"][2]}
keep("exported", program, {"ids": ids, "mask": mask}, named)

narrow = nn.Linear(4, 2).bfloat16()
program = torch.export.export(narrow, (rows.bfloat16(),))
keep("fixed", program, {"input": rows}, {"output_0": narrow(rows.bfloat16()).float()})

torch.save(table.state_dict(), FOLDER / "weights.pt")

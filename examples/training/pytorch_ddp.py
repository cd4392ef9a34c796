"""Trains a small network with DistributedDataParallel. Each process starts from other weights and sees other data.

cubeyard run examples/training/pytorch_ddp.py -p workers=2
"""

from cubeyard import dsl

SCRIPT = """
import hashlib
import json
import os
import sys
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn

has_gpu = torch.cuda.is_available()
device = torch.device(f"cuda:{os.environ['LOCAL_RANK']}" if has_gpu else "cpu")
dist.init_process_group("nccl" if has_gpu else "gloo", device_id=device if has_gpu else None)
rank = dist.get_rank()

torch.manual_seed(rank)
inputs = torch.randn(256, 4).to(device)
targets = inputs[:, :1] * inputs[:, 1:2] + inputs[:, 2:3]
network = nn.Sequential(nn.Linear(4, 32), nn.Tanh(), nn.Linear(32, 1)).to(device)
model = nn.parallel.DistributedDataParallel(network)
optimizer = torch.optim.Adam(model.parameters(), lr=0.03)

losses = []
for step in range(int(sys.argv[1])):
    optimizer.zero_grad()
    loss = nn.functional.mse_loss(model(inputs), targets)
    loss.backward()
    optimizer.step()
    losses.append(loss.item())
    if rank == 0:
        print(f"::metrics:: step={step} loss={losses[-1]}")


def digest(tensors):
    return hashlib.sha256(repr([each.tolist() for each in tensors]).encode()).hexdigest()


own = {"data": digest([inputs]), "weights": digest(network.parameters()), "losses": [losses[0], losses[-1]]}
print(f"Process {rank} went from a loss of {losses[0]:.3f} to {losses[-1]:.3f}")
everyone = [None] * dist.get_world_size()
dist.all_gather_object(everyone, own)
if rank == 0:
    torch.save(network.state_dict(), os.environ["CUBEYARD_OUTPUT"])
    Path(os.environ["CUBEYARD_VALUE"]).write_text(json.dumps(everyone))
dist.destroy_process_group()
"""
pytorch = dsl.job_template("pytorch")


@dsl.pipeline
def pytorch_ddp(workers: int = 2, processes: int = 1, steps: int = 100):
    trained = pytorch(workers=workers, processes=processes, script=SCRIPT, arguments=[f"{steps}"], packages=["torch"])
    return trained.outputs["value"]

"""Trains with Horovod and PyTorch. Each rank's data shows only one of the slopes, so only together do they find all.

cubeyard run examples/training/horovod_pytorch.py -p workers=3
"""

from cubeyard import dsl

SCRIPT = """
import json
import os
from pathlib import Path

import horovod.torch as hvd
import torch

hvd.init()
torch.set_num_threads(1)
torch.manual_seed(hvd.rank())
features = torch.zeros(256, hvd.size())
features[:, hvd.rank()] = torch.randn(256)
targets = features @ torch.arange(1.0, hvd.size() + 1)

model = torch.nn.Linear(hvd.size(), 1, bias=False)
hvd.broadcast_parameters(model.state_dict(), root_rank=0)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1 * hvd.size())
optimizer = hvd.DistributedOptimizer(optimizer, named_parameters=model.named_parameters())
for step in range(60):
    optimizer.zero_grad()
    loss = torch.nn.functional.mse_loss(model(features).squeeze(1), targets)
    loss.backward()
    optimizer.step()

print(f"Horovod's rank {hvd.rank()} ends with the loss {loss.item():.2g}")
own = {"member": f"worker-{os.environ['CUBEYARD_ROLE_INDEX']}", "slopes": model.weight[0].tolist()}
ranks = hvd.allgather_object(own)
if hvd.rank() == 0:
    torch.save(model.state_dict(), os.environ["CUBEYARD_OUTPUT"])
    Path(os.environ["CUBEYARD_VALUE"]).write_text(json.dumps(ranks))
"""
mpi = dsl.job_template("mpi")


@dsl.pipeline
def horovod_pytorch(workers: int = 2):
    return mpi(workers=workers, script=SCRIPT, command='horovodrun python "$CUBEYARD_SCRIPT"').outputs["value"]

"""A Python function as a gang: every worker calls it, and rank 0's result is the task's.

cubeyard run examples/training/pytorch_function.py
"""

from cubeyard import dsl


@dsl.task(packages=["torch"])
def estimate_pi(darts: int) -> dict[str, float]:
    import torch
    import torch.distributed as dist

    dist.init_process_group("gloo")
    torch.manual_seed(dist.get_rank())
    counts = torch.tensor([(torch.rand(darts, 2).norm(dim=1) < 1).sum(), darts])
    dist.all_reduce(counts)
    dist.destroy_process_group()
    hits, thrown = counts.tolist()
    return {"pi": 4 * hits / thrown, "darts": thrown}


@dsl.pipeline
def pytorch_function(workers: int = 2):
    return estimate_pi(500_000).set(gang=dsl.Gang("pytorch", worker=workers)).output

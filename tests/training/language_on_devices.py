"""Takes a tiny language model through every precision and method on this machine's GPU, or else on its CPU.

It needs no pytest, server or network: `PYTHONPATH=. python tests/training/language_on_devices.py`, with a Python that
has torch, transformers and peft.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

HAS_GPU = torch.cuda.is_available()
JOB = "import sys; from cubeyard.jobs.main import main; sys.exit(main())"
# NCCL takes only one process for each GPU, so on one GPU a group of one is all that can be tried.
IN_NCCL = """
import os, sys, torch.distributed as dist
from cubeyard.jobs.language import working
from cubeyard.jobs.main import main
dist.init_process_group("cpu:gloo,cuda:nccl", rank=0, world_size=1)
os.execvp = lambda _, command: working.main(command[-1], "[]")
main()
"""


def run(folder, name, program, *, code=JOB, processes=1, **flags):
    with socket.create_server(("127.0.0.1", 0)) as free:
        meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1]), "GLOO_SOCKET_IFNAME": "lo"}
    variables = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "CUBEYARD_SHARED_WORKSPACE": str(folder),
        "CUBEYARD_GANG_RESOURCES": json.dumps({"worker": {"gpu": int(HAS_GPU)}}),
        "PET_NPROC_PER_NODE": str(processes),
    }
    output = "perplexity_to" if program == "evaluate" else "model_to"
    flags |= {"data": folder / "data.jsonl", "loss_to": folder / f"{name}.loss", output: folder / name}
    words = [f"--{flag.replace('_', '-')}={value}" for flag, value in flags.items()]
    command = [sys.executable, "-c", code, f"{program}-language-model", *words]
    done = subprocess.run(command, env=os.environ | variables | meeting, capture_output=True, text=True)
    assert done.returncode == 0, f"{name}:\n{done.stdout}\n{done.stderr}"
    [where] = [line for line in done.stdout.splitlines() if " parameters " in line]
    assert ("on the CPU" not in where) == HAS_GPU, where
    loss = float((folder / f"{name}.loss").read_text())
    print(f"{name}: loss {loss:.5f}. {where.removeprefix('::event:: ')}", flush=True)
    return loss


def check(folder):
    sums = [{"prompt": f"{a} plus {b} is", "completion": f" {a + b}."} for a in range(7) for b in range(7)]
    (folder / "data.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in sums))
    new = {"layers": 2, "width": 64, "vocabulary": 300, "schedule": "constant", "warmup": 0, "precision": "float32"}
    new["validation"] = folder / "data.jsonl"
    base = run(folder, "base", "train", **new, steps=10)
    run(folder, "half", "train", **new, steps=5, checkpoints=folder / "kept")
    same = {
        "resumed": run(folder, "resumed", "train", **new, steps=10, checkpoints=folder / "kept"),
        "two processes": run(folder, "two", "train", **new, steps=10, processes=2),
        "evaluated": run(folder, "score", "evaluate", model=folder / "base", precision="float32", processes=2),
    }
    if HAS_GPU:
        same["NCCL"] = run(folder, "nccl", "train", **new, steps=10, code=IN_NCCL)
    assert all(abs(loss - base) < 1e-3 for loss in same.values()), (base, same)
    tuning = {"model": folder / "base", "validation": new["validation"], "steps": 30, "learning_rate": 0.003}
    ways = [("full", "auto", "merged"), ("lora", "bfloat16", "adapter")]
    ways += [("full", "float16", "merged"), ("lora", "float16", "merged")] if HAS_GPU else []
    for method, precision, output in ways:
        name, way = f"{method}-{precision}", {"method": method, "precision": precision, "lora_output": output}
        loss = run(folder, name, "fine-tune", **tuning, **way, recompute="true", checkpoint_steps=10)
        again = run(folder, f"{name}-score", "evaluate", model=folder / name, precision=precision)
        assert loss < base - 0.3, (name, base, loss)
        assert abs(again - loss) < 0.05, (name, loss, again)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch))
    print(f"All is well on {torch.cuda.get_device_name() if HAS_GPU else 'the CPU'}, with torch {torch.__version__}.")

"""This process's device, and its place among all that work together."""

import json
import os
import socket
from contextlib import AbstractContextManager
from datetime import timedelta
from typing import Any, TypeVar

import torch
import torch.distributed as dist

from cubeyard.jobs.errors import JobError, counted

_PATIENCE = timedelta(hours=2)  # another worker may still be installing torch or fetching the model
_Value = TypeVar("_Value")


class Ranks:
    def __init__(self, precision: str) -> None:
        self.rank, self.size = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
        self.is_first = self.rank == 0
        self.device = _device()
        self.precision = self._chosen(precision)
        if self.size > 1:
            self._join()
        self.is_joined: bool = dist.is_initialized()

    def __str__(self) -> str:
        device = torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else "the CPU"
        processes = f" in {self.size} processes" if self.size > 1 else ""
        return f"on {device}{processes}, in {self.precision}"

    def mixing_precision(self) -> AbstractContextManager[object]:
        mixing: AbstractContextManager[object] = torch.autocast(
            self.device.type,
            torch.float16 if self.precision == "float16" else torch.bfloat16,
            self.precision != "float32",
        )
        return mixing

    def sums(self, *numbers: float) -> list[float]:
        """Each over all processes."""
        totals = torch.tensor(numbers, dtype=torch.float64)
        if self.is_joined:
            dist.all_reduce(totals)
        return list(totals.tolist())

    def of_first(self, value: _Value) -> _Value:
        held: list[Any] = [value]
        if self.is_joined:
            dist.broadcast_object_list(held, device=torch.device("cpu"))
        first: _Value = held[0]
        return first

    def leave(self) -> None:
        if self.is_joined:
            self.sums(0)  # the first process holds the meeting place, so it must not go before the others are done
            dist.destroy_process_group()

    def _chosen(self, precision: str) -> str:
        has_gpu = self.device.type == "cuda"
        has_bfloat16 = has_gpu and torch.cuda.is_bf16_supported(including_emulation=False)
        if precision == "auto":
            return "bfloat16" if has_bfloat16 else "float32"
        if precision == "float16" and not has_gpu:
            raise JobError("The precision float16 needs a GPU: ask for one, or choose float32.")
        if precision == "bfloat16" and has_gpu and not has_bfloat16:
            raise JobError(f"The GPU {torch.cuda.get_device_name(self.device)} lacks bfloat16: choose float16.")
        return precision

    def _join(self) -> None:
        host, port, listener = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"]), None
        if self.is_first and host == "127.0.0.1":  # left to itself, torch listens to the whole network
            listener = socket.create_server((host, port)).detach()
        store = dist.TCPStore(host, port, self.size, self.is_first, _PATIENCE, master_listen_fd=listener)
        # NCCL refuses two processes on one GPU.
        has_own_gpu = self.device.type == "cuda" and int(os.environ["LOCAL_WORLD_SIZE"]) <= torch.cuda.device_count()
        backend = "cpu:gloo,cuda:nccl" if has_own_gpu else "gloo"
        dist.init_process_group(backend, store=store, rank=self.rank, world_size=self.size, timeout=_PATIENCE)


def _device() -> torch.device:
    if torch.cuda.is_available():
        torch.cuda.set_device(index := int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())
        return torch.device("cuda", index)
    if granted := json.loads(os.environ.get("CUBEYARD_GANG_RESOURCES") or "{}").get("worker", {}).get("gpu"):
        raise JobError(
            f"The task has {counted(granted, 'GPU')}, but torch {torch.__version__} can use none: "
            "give it a build for the machine's driver."
        )
    return torch.device("cpu")

"""Imports Transformers once, which takes far longer than a tiny training, and runs each request in a fork."""

import gc
import json
import os
import sys
import traceback

import peft  # noqa: F401
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaForCausalLM  # noqa: F401

from cubeyard.jobs.language import launching, working
from cubeyard.jobs.main import main  # noqa: F401


def become(_, command):
    sys.exit(launching.main(command[-1]))


def status_of(code):
    try:
        exec(code, globals())
    except SystemExit as end:
        return end.code or 0
    except Exception:
        traceback.print_exc()
        return 1
    return 0


torch.set_num_threads(1)
os.execvp = become
launching._run_processes = lambda command: working.main(*command[-2:])
gc.freeze()
for line in sys.stdin:
    code, log = json.loads(line)
    if (child := os.fork()) == 0:
        for descriptor in (1, 2):
            os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), descriptor)
        os._exit(status_of(code))  # taking torch's modules down would take seconds
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)

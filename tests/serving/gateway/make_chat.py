"""Saves a tiny language model into the given folder. It runs in PyTorch's environment."""

import sys

import torch
from transformers import AutoModelForCausalLM

from tests.serving.frameworks.on_devices import architectures, byte_tokenizer

torch.manual_seed(0)
for part in (AutoModelForCausalLM.from_config(architectures()["llama"]), byte_tokenizer()):
    part.save_pretrained(sys.argv[1])

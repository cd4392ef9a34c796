"""Causal language models, as the templates and Transformers save them."""

from cubeyard.serving.runtimes.transformers.loading import load

__all__ = ["load"]

"""TorchScript and exported programs."""

from cubeyard.serving.runtimes.torch.loading import load

__all__ = ["load"]

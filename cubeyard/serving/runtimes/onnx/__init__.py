"""ONNX, on ONNX Runtime."""

from cubeyard.serving.runtimes.onnx.providers import load

__all__ = ["load"]

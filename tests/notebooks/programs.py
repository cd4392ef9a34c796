"""Marks for tests that need a program which a checkout may lack."""

import shutil
from importlib.util import find_spec

import pytest

needs_jupyterlab = pytest.mark.skipif(not find_spec("jupyterlab"), reason="JupyterLab is not installed")
needs_tensorboard = pytest.mark.skipif(not find_spec("tensorboard"), reason="TensorBoard is not installed")
needs_code_server = pytest.mark.skipif(not shutil.which("code-server"), reason="code-server is not on PATH")

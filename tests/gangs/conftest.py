from tests.compute.conftest import machine, new_machine, way
from tests.runs.conftest import platform

__all__ = ["machine", "new_machine", "platform", "way"]

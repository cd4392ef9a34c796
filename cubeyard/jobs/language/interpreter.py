"""Runs a module of this package on a Python that need not have Cubeyard."""

import cubeyard

# The package alone is loaded. Its folder's other packages are another Python's, and must stay out of sight.
_START = """
import importlib.util, sys
if sys.version_info < (3, 10):
    sys.exit("Error: Language models need Python 3.10 or newer, and the task's is %d.%d." % sys.version_info[:2])
if "" in sys.path:
    sys.path.remove("")
spec = importlib.util.spec_from_file_location("cubeyard", sys.argv[1])
sys.modules["cubeyard"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["cubeyard"])
from cubeyard.jobs.main import exit_code_of
sys.exit(exit_code_of(lambda: importlib.import_module("cubeyard.jobs.language." + sys.argv[2]).main(*sys.argv[3:])))
"""


def command_for(python: str, module: str, *arguments: str) -> list[str]:
    return [python, "-c", _START, cubeyard.__file__, module, *arguments]

"""Starts the model server on a Python that need not have Cubeyard."""

import cubeyard

# The package alone is loaded. Its folder's other packages are another Python's, and must stay out of sight.
_START = """
import importlib.util, sys
if sys.version_info < (3, 11):
    sys.stderr.write("The model server needs Python 3.11 or newer, and this is %d.%d.\\n" % sys.version_info[:2])
    sys.exit(2)
if "" in sys.path:
    sys.path.remove("")
spec = importlib.util.spec_from_file_location("cubeyard", sys.argv.pop(1))
sys.modules["cubeyard"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["cubeyard"])
import cubeyard.serving.__main__
"""


def command_for(python: str, *arguments: str) -> list[str]:
    return [python, "-c", _START, cubeyard.__file__, *arguments]

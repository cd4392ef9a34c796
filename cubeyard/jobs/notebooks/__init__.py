"""The template that runs an .ipynb. Only this file can be imported before its libraries are installed."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from cubeyard.dsl.runtime.packages import install
from cubeyard.jobs.errors import JobError, listed
from cubeyard.jobs.scripts import install_packages, unwritten_outputs_empty

_LIBRARIES = ("ipykernel", "nbclient", "nbconvert")


def run_notebook(
    path: str,
    input: str,
    parameters: Path | None,
    argument: Path | None,
    argument_name: str,
    packages: Sequence[str],
    notebook_to: Path,
) -> None:
    if not all(map(find_spec, _LIBRARIES)):
        _install_libraries()
    from cubeyard.jobs.notebooks.executing import Execution
    from cubeyard.jobs.notebooks.parameters import inject, read_parameters
    from cubeyard.jobs.notebooks.reading import find_notebook, read_notebook, write_notebook
    from cubeyard.jobs.notebooks.rendering import show

    file = find_notebook(path, input)
    notebook = read_notebook(file)
    execution = Execution(notebook, file.parent)
    inject(notebook, read_parameters(parameters, argument_name, argument))
    install_packages(packages)
    with unwritten_outputs_empty():
        failure = execution.run()
        write_notebook(notebook, notebook_to)
        show(notebook, file, failure)
    if failure:
        raise JobError(failure.message)


def _install_libraries() -> None:
    print(f"Running a notebook needs {listed(_LIBRARIES)}, which the extra `jupyterlab` would bring.")
    install(list(_LIBRARIES))
    import nbconvert

    # Its templates lie in the environment that it went to, and Jupyter looks only in the interpreter's.
    shared = Path(nbconvert.__file__).parents[4] / "share/jupyter"
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, (os.environ.get("JUPYTER_PATH"), str(shared))))

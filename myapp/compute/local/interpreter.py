"""The tasks' `python`, and the virtual environment over it that each container gets.

PIP_PREFIX would not do instead: to install another version of a package, pip first removes the one that it finds,
unless that lies outside its virtual environment.
"""

import glob
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from myapp.compute.local import self_description
from myapp.compute.local.runner.faults import TaskError
from myapp.compute.local.runner.plan import VirtualEnvironment

_ANSWER_SECONDS = 20
_CHECKOUT = Path(__file__).parents[3]


class Interpreter(NamedTuple):
    executable: str
    home: str
    """The folder of the program that its virtual environment was made from."""
    version: str
    library: str
    """The name of its folder in `lib`."""
    prefixes: list[str]
    search_path: list[str]
    sites: list[str]
    own_finder: str = ""
    """The module by which an editable install finds Cubeyard. Importing it takes as long as starting Python."""

    def paths(self) -> Iterator[str]:
        """What it needs to see of the machine."""
        yield from (self.home, *self.prefixes, *self.search_path)
        program = self.executable
        while os.path.islink(program):
            program = os.path.join(os.path.dirname(program), os.readlink(program))
            yield os.path.dirname(program)
        for folder in self.search_path:
            for record in glob.glob(f"{glob.escape(folder)}/*.dist-info/direct_url.json"):
                with suppress(OSError, ValueError, KeyError), open(record, "rb") as file:
                    origin = json.load(file)
                    if origin["dir_info"]["editable"]:
                        yield unquote(urlsplit(origin["url"]).path)

    def virtual_environment(self) -> VirtualEnvironment:
        """It is empty, has the interpreter's packages behind its own, and works wherever it is put."""
        packages = f"lib/{self.library}/site-packages"
        # pip refuses `--user` unless the system's packages are included. PREFIXES takes them out again.
        settings = f"home = {self.home}\ninclude-system-site-packages = true\n"
        inherit = "import site, sys; site.PREFIXES[:] = [sys.prefix]"
        if self.own_finder:
            inherit += f"; sys.modules[{self.own_finder!a}] = stub = type(sys)(''); stub.install = list"
        inherit += "".join(f"; site.addsitedir({folder!a})" for folder in self.sites)
        links = {f"bin/{name}{suffix}": name for name in ("python", "pip") for suffix in ("3", self.version)}
        if self.own_finder:
            links |= {f"lib/own/{name}": str(_CHECKOUT / name) for name in ("cubeyard", "myapp")}
        return VirtualEnvironment(
            folders=["bin", "lib", "lib/own", f"lib/{self.library}", packages],
            files={
                "pyvenv.cfg": settings,
                f"{packages}/inherited.pth": f"{inherit}\n../../own\n",
                "bin/pip": '#!/bin/sh\nexec "${0%/*}/python" -m pip "$@"\n',
            },
            links=links | {"bin/python": os.path.realpath(self.executable)},
        )


def find_interpreter(program: Path | None) -> Interpreter:
    """None means Cubeyard's own. Raises TaskError."""
    if program is None:
        finder = next((name for name in list(sys.modules) if name.startswith("__editable___cubeyard_")), "")
        return Interpreter(**self_description.describe(), own_finder=finder)
    command = [str(program), "-E", "-c", Path(self_description.__file__).read_text()]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, cwd="/", timeout=_ANSWER_SECONDS)
        return Interpreter(**json.loads(done.stdout.splitlines()[-1]))
    except OSError as error:
        problem = f"cannot be run: {error.strerror}"
    except (subprocess.TimeoutExpired, IndexError, ValueError, TypeError):
        problem = "does not answer as Python 3.7 or newer would"
    raise TaskError(
        "PythonUnusable",
        f"CUBEYARD_LOCAL_PYTHON names {program}, which {problem}",
        "Set it to a virtual environment or a Python interpreter, or unset it.",
    )

"""Root file systems, made of this machine's programs and this environment's Python packages."""

import os
import re
import shutil
import sys
import sysconfig
import tomllib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tools.testcluster.processes import run

CHECKOUT = Path(__file__).resolve().parents[2]
_VENV = "opt/venv"
_SITE_PACKAGES = f"{_VENV}/lib/python{sysconfig.get_python_version()}/site-packages"


def add_busybox(root: Path) -> None:
    for folder in ("bin", "etc", "mnt", "tmp", "usr/bin"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    (root / "tmp").chmod(0o1777)
    shutil.copy("/etc/os-release", root / "etc")
    add_program(root, Path("/bin/busybox"))
    for applet in set(run("/bin/busybox", "--list").stdout.split()) - {"busybox"}:
        (root / "bin" / applet).symlink_to("busybox")
    (root / "usr/bin/env").symlink_to("/bin/busybox")


def add_program(root: Path, program: Path) -> None:
    """As /bin/NAME."""
    _copy(program, root / "bin" / program.name)
    _add_libraries(root, [program])


def add_python(root: Path) -> None:
    """This interpreter, behind an empty virtual environment, and the time zones."""
    python = Path(sys.executable).resolve()
    _add_folder(root, Path(os.__file__).parent, "site-packages", "test", "config-*", "*.opt-?.pyc")
    _add_folder(root, Path("/usr/share/zoneinfo"), "posix", "right")
    _copy(python, _within(root, python))
    _add_libraries(root, [python])
    for folder in (f"{_VENV}/bin", _SITE_PACKAGES):
        (root / folder).mkdir(parents=True)
    (root / _VENV / "pyvenv.cfg").write_text(f"home = {python.parent}\n")
    for name in ("python", "python3"):
        (root / _VENV / "bin" / name).symlink_to(python)


def make_runtime(root: Path) -> None:
    """What docker/runtime.Dockerfile makes."""
    add_busybox(root)
    add_program(root, Path("/bin/bash"))
    add_python(root)
    lines = (CHECKOUT / "docker/runtime-requirements.txt").read_text().splitlines()
    _add_distributions(root, filter(None, (line.partition("#")[0].strip() for line in lines)))
    _add_source(root, "cubeyard", "cubeyard")
    _copy(CHECKOUT / "docker/cubeyard-job", root / _VENV / "bin/cubeyard-job")


def make_notebook(root: Path) -> None:
    """Of what docker/notebook.Dockerfile makes, JupyterLab, TensorBoard and the SDK."""
    add_busybox(root)
    add_program(root, Path("/bin/bash"))
    add_python(root)
    _add_distributions(root, ["google-re2", "httpx", "jupyterlab", "pip", "pyyaml", "tensorboard"])
    _add_source(root, "cubeyard", "cubeyard")
    for folder in ("etc/jupyter", "share/jupyter"):
        shutil.copytree(Path(sys.prefix, folder), root / _VENV / folder, copy_function=_link)


def make_platform(root: Path) -> None:
    """What docker/platform.Dockerfile makes, with the studio if it is built."""
    add_busybox(root)
    add_python(root)
    extras = re.findall(r"^ARG EXTRAS=(\S+)$", (CHECKOUT / "docker/platform.Dockerfile").read_text(), re.MULTILINE)
    _add_distributions(root, [f"cubeyard[{extras[0]}]"])
    for source, place in (("cubeyard", "cubeyard"), ("myapp", "myapp"), ("migrations", "myapp/migrations")):
        _add_source(root, source, place)
    command = root / _VENV / "bin/cubeyard"
    command.write_text(f"#!/{_VENV}/bin/python\nfrom myapp.cli.main import main\nraise SystemExit(main())\n")
    command.chmod(0o755)


def _add_folder(root: Path, folder: Path, *without: str) -> None:
    """At the same path, with the libraries that its extension modules need."""
    place = _within(root, folder)
    ignore = shutil.ignore_patterns(*without)
    shutil.copytree(folder, place, symlinks=True, ignore=ignore, copy_function=_link)
    copied = [folder / file.relative_to(place) for file in place.rglob("*") if file.is_file()]
    _add_libraries(root, [file for file in copied if file.suffix == ".so"])


def _add_source(root: Path, source: str, place: str) -> None:
    shutil.copytree(CHECKOUT / source, root / _SITE_PACKAGES / place)


def _add_distributions(root: Path, requirements: Iterable[str]) -> None:
    """With all that they require, and nothing else, so that a requirement left out shows as a failed import."""
    waiting = [(Requirement(text), "") for text in requirements]
    seen: set[tuple[str, str]] = set()
    while waiting:
        requirement, asked_for_by = waiting.pop()
        if requirement.marker and not requirement.marker.evaluate({"extra": asked_for_by}):
            continue
        name = canonicalize_name(requirement.name)
        for extra in {"", *requirement.extras}:
            if (name, extra) not in seen:
                seen.add((name, extra))
                waiting += [(needed, extra) for needed in _requirements_of(name, extra)]
    binaries = []
    for distribution in {name for name, _ in seen}:
        for file in _installed(distribution).files or ():
            if ".." not in file.parts and "__editable__" not in file.name and (source := Path(file.locate())).exists():
                _link(source, root / _SITE_PACKAGES / file)
                if ".so" in file.suffixes:
                    binaries.append(source)
    _add_libraries(root, binaries)


def _installed(name: str) -> metadata.Distribution:
    for found in metadata.distributions(name=name, path=[sysconfig.get_path("purelib")]):
        return found
    raise metadata.PackageNotFoundError(name)


def _requirements_of(name: str, extra: str) -> list[Requirement]:
    if name != "cubeyard":
        return [Requirement(text) for text in _installed(name).requires or ()]
    # What was recorded at its installation may be out of date.
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    return [
        Requirement(text) for text in (project["optional-dependencies"][extra] if extra else project["dependencies"])
    ]


def _add_libraries(root: Path, binaries: Iterable[Path]) -> None:
    for library in set(re.findall(r"(/\S+) \(0x", run("ldd", *binaries, check=False).stdout)):
        if not Path(library).resolve().is_relative_to(Path(sysconfig.get_path("purelib")).resolve()):
            _copy(Path(library), _within(root, Path(library)))


def _within(root: Path, path: Path) -> Path:
    return root / path.relative_to("/")


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)  # it may be a link to busybox
    shutil.copy2(source, target)


def _link(source: Path | str, target: Path | str) -> None:
    """Quicker than copying, for what is not changed afterwards."""
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    Path(target).unlink(missing_ok=True)
    try:
        os.link(os.path.realpath(source), target)
    except OSError:  # another file system, or another user's file
        shutil.copy2(source, target)

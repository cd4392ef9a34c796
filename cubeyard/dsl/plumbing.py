"""The tasks that the SDK adds by itself."""

from dataclasses import dataclass
from typing import Any

from cubeyard.dsl.functions import FunctionWork, TaskFunction, task
from cubeyard.dsl.sources import Source
from cubeyard.dsl.tree import Declared, Leaf, Loop
from cubeyard.dsl.value_types import InputPath, OutputPath

FOLDER = "folder"
"""The argument of `keep` and `collect` that names their part of the storage."""


@dataclass(frozen=True)
class CollectingWork(FunctionWork):
    """Its files are stored and fetched by key."""

    number: str


@task
def keep(file: InputPath, folder: str, packed: OutputPath) -> str:
    import os
    import tarfile

    with tarfile.open(packed, "w") as archive:
        archive.add(os.path.realpath(file), "file")
    return os.environ["ARGO_POD_NAME"]


@task
def collect(names: list[str], folder: str, parts: InputPath, files: OutputPath) -> None:
    import shutil
    import tarfile

    files.mkdir()
    trusted: dict[str, Any] = {"filter": "fully_trusted"} if hasattr(tarfile, "data_filter") else {}
    for index, name in enumerate(names):
        with tarfile.open(parts / f"{name}.tar") as archive:
            archive.extractall(files, **trusted)
        shutil.move(str(files / "file"), files / str(index))


@task
def fingerprint(files: list[InputPath]) -> None:
    """The launcher hashes them."""


def keeping(file: Source, folder: Source, loop: Loop) -> Leaf:
    return _collecting(keep, {"file": file, FOLDER: folder}, loop, output=Declared("str"), packed=Declared("file"))


def gathering(names: Source, folder: Source, loop: Loop) -> Leaf:
    return _collecting(collect, {"names": names, FOLDER: folder}, loop)


def fingerprinting(file: Source, reader: Leaf) -> Leaf:
    name, work = f"{reader.name} file check", fingerprint._work()
    return Leaf(name=name, place=reader.place, work=work, arguments={"files": file}, is_helper=True)


def _collecting(
    function: TaskFunction[..., Any], arguments: dict[str, Source], loop: Loop, **declared: Declared
) -> Leaf:
    plain = function._work()
    if function is keep:
        loop.collections += 1
    work = CollectingWork(plain.signature, plain.shipment, f"{loop.place.line}-{loop.collections}")
    return Leaf(name=function.function.__name__, work=work, arguments=arguments, declared=declared, is_helper=True)

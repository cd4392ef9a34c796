"""What every recipe comes to: stages, each a base image and the steps that are taken in one workload."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Config = dict[str, Any]
"""The section `config` of an image's configuration: `Env`, `Cmd`, `User` and so on."""
DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@dataclass(frozen=True)
class Copy:
    title: str
    sources: Sequence[str]
    """They may hold wildcards."""
    destination: str
    """Absolute. With a slash at its end it is a folder."""
    origin: "Stage | None" = None
    """None for the context."""
    documents: Sequence[tuple[str, str]] = ()
    """Further files, as names and contents."""
    owner: str | None = None
    mode: int | None = None
    unpacks: bool = False


@dataclass(frozen=True)
class Mount:
    """What is at a path for one command, and then gone."""

    target: str | None
    kind: Literal["folder", "files", "secret"]
    owner: str = "0:0"
    mode: int = 0o755
    files: Copy | None = None
    secret: str = ""
    variable: str | None = None
    is_required: bool = False


@dataclass(frozen=True)
class Run:
    title: str
    command: Sequence[str]
    variables: Mapping[str, str]
    folder: str = "/"
    user: str = ""
    mounts: Sequence[Mount] = ()
    causes: Mapping[int, tuple[str, str]] = field(default_factory=dict)
    """What some exit codes mean, and what to do about it."""


@dataclass(frozen=True)
class MakeFolder:
    title: str
    path: str
    user: str


Step = Run | Copy | MakeFolder


@dataclass(eq=False)
class Stage:
    name: str
    base: str
    config: Config
    steps: list[Step] = field(default_factory=list)

    def copies(self) -> Iterator[Copy]:
        for step in self.steps:
            if isinstance(step, Copy):
                yield step
            elif isinstance(step, Run):
                yield from (mount.files for mount in step.mounts if mount.files)

    def with_origins(self) -> list["Stage"]:
        """The stages that it takes files from, each after those that it needs, and at last itself."""
        ordered: dict[Stage, None] = {}

        def add(stage: Stage) -> None:
            for copy in stage.copies():
                if copy.origin and copy.origin not in ordered:
                    add(copy.origin)
            ordered[stage] = None

        add(self)
        return list(ordered)


@dataclass(frozen=True)
class Surroundings:
    """What a recipe is planned in. Both functions may raise a Mistake."""

    architecture: str
    describe: Callable[[str], Config]
    """The configuration of an image."""
    judge: Callable[[Step], None] = lambda step: None


def variables_of(config: Config) -> dict[str, str]:
    pairs = (each.partition("=") for each in config.get("Env") or ())
    variables = {name: value for name, _, value in pairs}
    return variables if "PATH" in variables else {"PATH": DEFAULT_PATH, **variables}


def set_variables(config: Config, changes: Mapping[str, str]) -> None:
    config["Env"] = [f"{name}={value}" for name, value in {**variables_of(config), **changes}.items()]

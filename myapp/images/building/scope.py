"""What the instructions of one stage share: its variables, its folder, and the flags that each may have."""

import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from cubeyard.wording import shortened
from myapp.images.building.steps import Stage, set_variables, variables_of
from myapp.images.building.syntax import Instruction
from myapp.images.building.words import MAX_WORD_LENGTH, Allowance, Mistake, expand

_TITLE_LENGTH = 120
_INSTEAD = {
    "network": "Remove it: every step has the workload's network.",
    "security": "Remove it: no step has privileges.",
    "device": "Ask for the device among the build's resources.",
    "exclude": "List those files in .dockerignore.",
    "parents": "Copy each folder to its place.",
    "checksum": "Download and check the file with RUN.",
}


@dataclass
class Scope:
    stage: Stage
    offered: Mapping[str, str]
    """The values that an ARG without one takes."""
    given: Mapping[str, str]
    find_origin: Callable[[str], Stage]
    allowance: Allowance
    arguments: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    has_command: bool = False

    def __post_init__(self) -> None:
        self.lookup = self.allowance.counting(lambda name: self.environment.get(name, self.arguments.get(name)))

    def set_variables(self, changes: Mapping[str, str]) -> None:
        set_variables(self.stage.config, changes)
        self.environment = variables_of(self.stage.config)

    def variables(self) -> dict[str, str]:
        """Those of a command."""
        variables = self.arguments | self.environment
        if sum(len(name) + len(value) for name, value in variables.items()) > MAX_WORD_LENGTH:
            raise Mistake(f"Its variables come to more than {MAX_WORD_LENGTH:,} characters.", "Use a file instead.")
        return variables

    def expand(self, word: str, instruction: Instruction) -> str:
        return expand(word, self.lookup, instruction.escape)

    def absolute(self, path: str) -> str:
        joined = posixpath.join("/", self.stage.config.get("WorkingDir") or "", path)
        return "/" + posixpath.normpath(joined).lstrip("/")


def title_of(instruction: Instruction) -> str:
    return f"{shortened(' '.join(instruction.written.split()), _TITLE_LENGTH)} (line {instruction.line})"


def flags_of(instruction: Instruction, *allowed: str) -> dict[str, str]:
    """A flag with no value is `true`."""
    for name, _ in instruction.flags:
        if name not in allowed:
            known = f"It takes {', '.join(f'--{each}' for each in allowed)}." if allowed else "It takes no flags."
            raise Mistake(f"{instruction.keyword} --{name} is not supported.", _INSTEAD.get(name, known))
    return {name: "true" if value is None else value for name, value in instruction.flags}

"""A place in a document under inspection, and the ways to refuse it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cubeyard.workflow.problems import FieldPath, Problem
from cubeyard.workflow.tags import find_tags
from myapp.compute.kubernetes.policy.allowances import Allowance
from myapp.compute.kubernetes.policy.groups import GroupNodes

MOST_FILLED_CHARACTERS = 4 * 1024 * 1024
"""Beyond this, in all of a run's documents, a parameter counts as not yet known."""
_PARAMETER = "workflow.parameters."
_UNKNOWN = "is only known when the run is under way"
_GIVE_IT = "Write the value itself, or take it from `workflow.parameters`"


@dataclass(frozen=True)
class Rules:
    allowed: Collection[Allowance] = ()
    guarded: bool = True
    """Whether the cluster judges each pod. If not, whatever cannot be judged now is refused."""
    groups: Sequence[GroupNodes] = ()
    """All that the run may go to."""
    allowing_command: str = ""
    """With an allowance's name after it, what gives the project that allowance."""


@dataclass
class Inspection:
    rules: Rules
    parameters: Mapping[str, str] = field(default_factory=dict)
    """The Workflow's, as Argo will have them."""
    problems: list[Problem] = field(default_factory=list)
    names: set[tuple[str, str]] = field(default_factory=set)
    """The kind and name of each Secret and claim that was referred to."""
    patch_values: int = 0
    """How many values the patches held so far. Aliases let a short text stand for very many."""
    _filled: dict[str, str] = field(default_factory=dict)
    _filled_characters: int = 0

    def filled(self, text: str) -> str:
        """With the workflow's parameters in place of their tags. Other tags stay."""
        if "{{" not in text:
            return text
        if text not in self._filled:
            self._filled[text] = "".join(self._parts_of(text))
        return self._filled[text]

    def take_problems(self) -> list[Problem]:
        found, self.problems = self.problems, []
        return found

    def _parts_of(self, text: str) -> Iterator[str]:
        end = 0
        for tag in find_tags(text):
            if not tag.is_expression and tag.body.startswith(_PARAMETER):
                value = self.parameters.get(tag.body.removeprefix(_PARAMETER))
                if value is not None and self._filled_characters + len(value) <= MOST_FILLED_CHARACTERS:
                    self._filled_characters += len(value)
                    yield from (text[end : tag.start], value)
                    end = tag.end
        yield text[end:]


@dataclass(slots=True)
class Field:
    """Its value may be absent or, in a patch, of any type. Neither makes a method fail."""

    inspection: Inspection
    value: Any
    path: FieldPath

    def __truediv__(self, key: str) -> "Field":
        return Field(self.inspection, self.value.get(key) if isinstance(self.value, dict) else None, (*self.path, key))

    def __bool__(self) -> bool:
        """Whether it is set."""
        return bool(self.value)

    def __iter__(self) -> Iterator["Field"]:
        for index, entry in enumerate(self.value if isinstance(self.value, list) else ()):
            yield Field(self.inspection, entry, (*self.path, index))

    def __str__(self) -> str:
        named = "".join(f"[{step}]" if isinstance(step, int) else f".{_shortened(step)}" for step in self.path)
        return f"`{named.removeprefix('.')}`"

    def members(self) -> Iterator[tuple[str, "Field"]]:
        return ((key, self / key) for key in (self.value if isinstance(self.value, dict) else ()))

    @property
    def rules(self) -> Rules:
        return self.inspection.rules

    @property
    def text(self) -> str:
        if isinstance(self.value, str):
            return self.inspection.filled(self.value)
        return "" if self.value is None else str(self.value)

    @property
    def quoted(self) -> str:
        return repr(_shortened(self.text))

    @property
    def is_computed(self) -> bool:
        return isinstance(self.value, str) and "{{" in self.text

    def refuse(self, predicate: str, fix: str, allowance: Allowance | None = None) -> None:
        if allowance is None or allowance not in self.rules.allowed:
            fix += f", or ask an admin for the allowance `{allowance}`." if allowance else "."
            # The others weaken the walls between projects, so they come with no command to paste.
            if allowance == "resource-templates" and self.rules.allowing_command:
                fix += f" The command is `{self.rules.allowing_command} {allowance}`."
            self.inspection.problems.append(Problem(f"{self} {predicate}.", fix, path=self.path))

    def forbid(self, gain: str, allowance: Allowance, safe: Collection[str] = (), fix: str = "Remove it") -> None:
        """Refuses every value but the safe ones."""
        if self.is_computed:
            self.require_known(allowance)
        elif self and self.text not in safe:
            self.refuse(gain, fix, allowance)

    def require_known(self, allowance: Allowance) -> None:
        if self.is_computed or any("{{" in key for key, _ in self.members()):
            self.refuse(f"{_UNKNOWN}, so it cannot be checked", _GIVE_IT, allowance)

    def leave_to_guard(self, allowance: Allowance | None = None) -> None:
        """For what ordinary workflows compute."""
        if not self.rules.guarded and self.is_computed:
            self.refuse(f"{_UNKNOWN}, and this cluster has no admission policy to check it then", _GIVE_IT, allowance)


def _shortened(text: str) -> str:
    return text if len(text) <= 100 else f"{text[:100]}..."

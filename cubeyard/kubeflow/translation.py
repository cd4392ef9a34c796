"""One translation under way."""

from dataclasses import dataclass, field
from typing import Any

from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.reading import Source
from cubeyard.workflow.limits import MAX_EXPANDED_CHARACTERS


class TooLargeError(Exception):
    """Placeholders and components that are used many times can make a small file stand for a huge Workflow."""


@dataclass
class Translation:
    """What all parts of one translation share."""

    source: Source
    templates: dict[str, tuple[dict[str, Any], Part]] = field(default_factory=dict)
    """Each with the task that it was made for."""
    programs: set[str] = field(default_factory=set)
    """The Python modules that tasks need."""
    pull_secrets: dict[str, None] = field(default_factory=dict)
    exit_handler: str = ""
    """The name of the template."""
    characters: int = 0

    @property
    def workspace(self) -> Part:
        return self.source.kubernetes / "pipelineConfig" / "workspace"

    def spend(self, written: object) -> None:
        self.characters += len(str(written))
        if self.characters > MAX_EXPANDED_CHARACTERS:
            raise TooLargeError

    def new_template(self, wanted: str, at: Part) -> dict[str, Any]:
        name = wanted if wanted not in self.templates else f"{wanted}--{len(self.templates)}"
        self.templates[name] = {"name": name}, at
        return self.templates[name][0]

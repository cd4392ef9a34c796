"""What a user says to open a terminal."""

from typing import Self

from pydantic import Field, model_validator

from myapp.pipelines.api.fields import BriefText
from myapp.pipelines.graph import PipelineGraph
from myapp.rest import Input


class TerminalInput(Input):
    task: str = Field(max_length=4096)
    """Of a run: a node's id or name. Of a graph: the task's id."""
    run: BriefText | None = None
    """Give this, or else `pipeline`, `graph` or both."""
    attempt: int | None = Field(default=None, ge=1, le=2**31 - 1)
    """Of a run that was retried. Without it, the task as it stands now."""
    pipeline: int | None = Field(default=None, ge=1, le=2**31 - 1)
    graph: PipelineGraph | None = None
    """It need not be saved. Without it, the pipeline's newest version."""
    source_run: BriefText | None = None
    """The pipeline's run that gives the task its inputs, and the parameters that are not given. Without it, the newest
    that can."""
    parameters: dict[str, str] = Field(default={})
    """Of the pipeline."""
    name: str | None = None
    cluster: str | None = None
    """With neither this nor a group: where the run ran, or where the pipeline would."""
    group: str | None = None
    idle_seconds: int | None = Field(default=None, ge=1, le=366 * 86_400)
    """It is stopped after so long without typing, output or a program in its foreground. Without it, an hour."""

    @model_validator(mode="after")
    def _names_one_origin(self) -> Self:
        if (self.run is None) == (self.pipeline is None and self.graph is None):
            raise ValueError("give either `run`, or `pipeline` or `graph`")
        if self.run is not None and (self.source_run or self.parameters):
            raise ValueError("a run's task has its own inputs, so leave out `source_run` and `parameters`")
        if self.run is None and self.attempt:
            raise ValueError("`attempt` needs `run`")
        if self.source_run and self.pipeline is None:
            raise ValueError("`source_run` needs `pipeline`")
        return self

"""Pipelines from Python functions. docs/sdk.md is the guide.

Each name is imported when it is first used, since the server needs only a few small modules of this package.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cubeyard.dsl.compiling import compile as compile
    from cubeyard.dsl.components.loading import load_component as load_component
    from cubeyard.dsl.containers import ContainerOp as ContainerOp
    from cubeyard.dsl.datasets import dataset as dataset
    from cubeyard.dsl.factories import Component as Component
    from cubeyard.dsl.flow import Condition as Condition
    from cubeyard.dsl.flow import Elif as Elif
    from cubeyard.dsl.flow import Else as Else
    from cubeyard.dsl.flow import ExitHandler as ExitHandler
    from cubeyard.dsl.flow import If as If
    from cubeyard.dsl.flow import ParallelFor as ParallelFor
    from cubeyard.dsl.functions import TaskFunction as TaskFunction
    from cubeyard.dsl.functions import task as task
    from cubeyard.dsl.gangs import Gang as Gang
    from cubeyard.dsl.gangs import Role as Role
    from cubeyard.dsl.handles import Task as Task
    from cubeyard.dsl.job_templates import job_template as job_template
    from cubeyard.dsl.joining import Collected as Collected
    from cubeyard.dsl.joining import OneOf as OneOf
    from cubeyard.dsl.mistakes import PipelineError as PipelineError
    from cubeyard.dsl.options import Mount as Mount
    from cubeyard.dsl.options import Options as Options
    from cubeyard.dsl.pipelines import Pipeline as Pipeline
    from cubeyard.dsl.pipelines import PipelineOptions as PipelineOptions
    from cubeyard.dsl.pipelines import pipeline as pipeline
    from cubeyard.dsl.resources import ResourceOp as ResourceOp
    from cubeyard.dsl.resources import VolumeOp as VolumeOp
    from cubeyard.dsl.runtime.reporting import log_confusion_matrix as log_confusion_matrix
    from cubeyard.dsl.runtime.reporting import log_html as log_html
    from cubeyard.dsl.runtime.reporting import log_markdown as log_markdown
    from cubeyard.dsl.runtime.reporting import log_metric as log_metric
    from cubeyard.dsl.runtime.reporting import log_metrics as log_metrics
    from cubeyard.dsl.runtime.reporting import log_roc_curve as log_roc_curve
    from cubeyard.dsl.runtime.reporting import log_table as log_table
    from cubeyard.dsl.runtime.reporting import log_tensorboard as log_tensorboard
    from cubeyard.dsl.searching import Range as Range
    from cubeyard.dsl.searching import search as search
    from cubeyard.dsl.value_types import InputPath as InputPath
    from cubeyard.dsl.value_types import OutputPath as OutputPath
    from cubeyard.dsl.values import EXIT_STATUS as EXIT_STATUS
    from cubeyard.dsl.values import RUN_NAME as RUN_NAME
    from cubeyard.dsl.values import Value as Value
    from cubeyard.dsl.values import as_file as as_file
    from cubeyard.dsl.values import as_value as as_value

_NAMES = {
    "compiling": "compile",
    "components.loading": "load_component",
    "containers": "ContainerOp",
    "datasets": "dataset",
    "factories": "Component",
    "flow": "Condition Elif Else ExitHandler If ParallelFor",
    "functions": "TaskFunction task",
    "gangs": "Gang Role",
    "handles": "Task",
    "job_templates": "job_template",
    "joining": "Collected OneOf",
    "mistakes": "PipelineError",
    "options": "Mount Options",
    "pipelines": "Pipeline PipelineOptions pipeline",
    "resources": "ResourceOp VolumeOp",
    "runtime.reporting": "log_confusion_matrix log_html log_markdown log_metric log_metrics log_roc_curve log_table "
    "log_tensorboard",
    "searching": "Range search",
    "value_types": "InputPath OutputPath",
    "values": "EXIT_STATUS RUN_NAME Value as_file as_value",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
_KUBEFLOWS = {"component": "task", "container_component": "ContainerOp", "Input": "InputPath", "Output": "OutputPath"}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            hint = f". Use dsl.{_KUBEFLOWS[name]}" if name in _KUBEFLOWS else ""
            raise AttributeError(f"module 'cubeyard.dsl' has no attribute {name!r}{hint}")
        found = globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return found

    def __dir__() -> list[str]:
        return __all__

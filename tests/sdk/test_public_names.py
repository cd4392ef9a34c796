"""What programs may use of the SDK. A name can be added here, but never removed."""

import inspect

from cubeyard import dsl

PARAMETERS = {
    "task": "function include",
    "pipeline": "function",
    "compile": "pipeline path",
    "Condition": "test name",
    "If": "test name",
    "Elif": "test name",
    "Else": "name",
    "ParallelFor": "items parallelism name",
    "ExitHandler": "task name",
    "Collected": "output",
    "OneOf": "outputs",
    "dataset": "version format",
    "as_file": "value",
    "as_value": "output",
    "Mount": "claim sub_path read_only",
    "Gang": "framework roles",
    "Role": "replicas cpu memory gpu",
    "ContainerOp": "name image command arguments file_outputs",
    "ResourceOp": "name manifest action success_condition failure_condition merge_strategy outputs owned",
    "VolumeOp": "name size access_modes storage_class keep",
    "load_component": "file url text digest",
    "job_template": "name version scope client",
    "search": "target space arguments metric direction goal trials timeout failures parallelism sampler "
    "pruner seed name",
    "Range": "min max step log",
    "log_metric": "name value step percentage",
    "log_metrics": "values step percentage",
    "log_table": "rows header title",
    "log_confusion_matrix": "matrix labels title",
    "log_roc_curve": "fpr tpr thresholds title",
    "log_markdown": "text title",
    "log_html": "html title",
    "log_tensorboard": "folder title",
}
OTHERS = """Component EXIT_STATUS InputPath Options OutputPath Pipeline PipelineError PipelineOptions RUN_NAME Task
TaskFunction Value"""
OPTIONS = """name image packages cache cache_max_age retries retry_delay retry_backoff timeout cpu cpu_limit memory
memory_request gpu accelerator accelerator_model accelerator_memory env mounts labels annotations node_selector
tolerations pull_policy ports startup_probe liveness_probe readiness_probe lifecycle gang"""
PIPELINE_OPTIONS = "name description defaults parallelism timeout node_selector pull_secrets transformer labels"


def test_names_keep_their_parameters_in_order():
    assert {*PARAMETERS, *OTHERS.split()} == {name for name in dsl.__all__ if getattr(dsl, name) is not None}
    for name, parameters in PARAMETERS.items():
        assert " ".join(inspect.signature(getattr(dsl, name)).parameters).startswith(parameters), name


def test_options_keep_their_names():
    assert set(OPTIONS.split()) == set(dsl.Options.__annotations__)
    assert set(PIPELINE_OPTIONS.split()) == set(dsl.PipelineOptions.__annotations__)

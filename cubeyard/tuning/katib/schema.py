"""The fields of Katib's Experiment, in version v1beta1."""

from typing import Any, Literal, Required, TypedDict

from cubeyard.tuning.spec import Text


class FeasibleSpace(TypedDict, total=False):
    min: Text
    max: Text
    step: Text
    list: list[Text]
    distribution: Literal["uniform", "logUniform", "normal", "logNormal", "unknown"]


class Parameter(TypedDict, total=False):
    name: Required[str]
    parameterType: Required[Literal["double", "int", "discrete", "categorical"]]
    feasibleSpace: Required[FeasibleSpace]


class MetricStrategy(TypedDict, total=False):
    name: Required[str]
    value: Required[Literal["min", "max", "latest"]]


class Objective(TypedDict, total=False):
    type: Required[Literal["minimize", "maximize"]]
    goal: float
    objectiveMetricName: Required[str]
    additionalMetricNames: list[str]
    metricStrategies: list[MetricStrategy]


class Setting(TypedDict, total=False):
    name: Required[str]
    value: Text


class Algorithm(TypedDict, total=False):
    algorithmName: Required[str]
    algorithmSettings: list[Setting]


class TrialParameter(TypedDict, total=False):
    name: Required[str]
    description: str
    reference: Required[str]


class ConfigMapSource(TypedDict, total=False):
    configMapName: Required[str]
    configMapNamespace: str
    templatePath: Required[str]


class TrialTemplate(TypedDict, total=False):
    trialSpec: dict[str, Any]
    configMap: ConfigMapSource
    trialParameters: list[TrialParameter]
    primaryContainerName: str
    primaryPodLabels: dict[str, Text]
    successCondition: str
    failureCondition: str
    retain: bool


class FileSystemPath(TypedDict, total=False):
    path: str
    kind: Literal["File", "Directory"]
    format: Literal["TEXT", "JSON"]


class Filter(TypedDict, total=False):
    metricsFormat: list[str]


class Source(TypedDict, total=False):
    fileSystemPath: FileSystemPath
    filter: Filter
    httpGet: dict[str, Any]


class Collector(TypedDict, total=False):
    kind: Literal["StdOut", "File", "TensorFlowEvent", "PrometheusMetric", "Custom", "Push", "None"]
    customCollector: dict[str, Any]


class MetricsCollector(TypedDict, total=False):
    source: Source
    collector: Collector


class ExperimentSpec(TypedDict, total=False):
    parameters: list[Parameter]
    objective: Required[Objective]
    algorithm: Required[Algorithm]
    earlyStopping: Algorithm
    trialTemplate: Required[TrialTemplate]
    parallelTrialCount: int
    maxTrialCount: int
    maxFailedTrialCount: int
    metricsCollectorSpec: MetricsCollector
    nasConfig: dict[str, Any]
    resumePolicy: Literal["Never", "LongRunning", "FromVolume"]


class Experiment(TypedDict, total=False):
    apiVersion: Required[Literal["kubeflow.org/v1beta1"]]
    kind: str
    metadata: dict[str, Any]
    spec: Required[ExperimentSpec]
    status: dict[str, Any]

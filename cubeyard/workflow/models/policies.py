"""Retries, locks, caching and metrics."""

from typing import Literal, Required, TypedDict

from cubeyard.workflow.models.metadata import ConfigMapKeySelector
from cubeyard.workflow.models.scalars import Empty, IntOrString


class Backoff(TypedDict, total=False):
    duration: str
    factor: IntOrString
    cap: str
    maxDuration: str


class RetryAffinity(TypedDict, total=False):
    nodeAntiAffinity: Empty


class RetryStrategy(TypedDict, total=False):
    limit: IntOrString
    retryPolicy: Literal["Always", "OnFailure", "OnError", "OnTransientError"]
    backoff: Backoff
    expression: str
    affinity: RetryAffinity


class Mutex(TypedDict, total=False):
    name: str
    namespace: str
    database: bool


class SyncDatabaseRef(TypedDict, total=False):
    key: Required[str]


class SemaphoreRef(TypedDict, total=False):
    configMapKeyRef: ConfigMapKeySelector
    database: SyncDatabaseRef
    namespace: str


class Synchronization(TypedDict, total=False):
    mutexes: list[Mutex]
    semaphores: list[SemaphoreRef]
    mutex: Mutex  # Argo 3
    semaphore: SemaphoreRef  # Argo 3


class CacheConfigMap(TypedDict, total=False):
    name: str
    key: str  # Argo 3


class Cache(TypedDict, total=False):
    configMap: Required[CacheConfigMap]


class Memoize(TypedDict, total=False):
    key: Required[str]
    cache: Required[Cache]
    maxAge: str


class Counter(TypedDict, total=False):
    value: Required[str]


class Gauge(TypedDict, total=False):
    value: Required[str]
    operation: str
    realtime: bool


class Histogram(TypedDict, total=False):
    value: Required[str]
    buckets: list[float]


class MetricLabel(TypedDict, total=False):
    key: Required[str]
    value: str


class Prometheus(TypedDict, total=False):
    name: Required[str]
    help: str
    labels: list[MetricLabel]
    when: str
    counter: Counter
    gauge: Gauge
    histogram: Histogram


class Metrics(TypedDict, total=False):
    prometheus: list[Prometheus]

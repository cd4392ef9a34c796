"""The end of a container's log, as the kubelet keeps it."""

from collections.abc import Iterable, Mapping

from myapp.compute.kubernetes.client import KubeApi, KubeError, Query
from myapp.compute.kubernetes.resources import PODS
from myapp.compute.local.runner.masking import Masker
from myapp.compute.masking import spellings
from myapp.compute.workloads import LOG_TAIL_BYTES, Spec
from myapp.home import Installation
from myapp.runs.driving.objects import masked_values

_LINES = 2000  # Kubernetes counts bytes only from a log's beginning
_SILENCE_SECONDS = 10


def to_mask(installation: Installation, project_id: int, spec: Spec, secrets: Mapping[str, str]) -> list[bytes]:
    """Raises ConflictError if one of the project's secrets cannot be decrypted."""
    with installation.database.read() as session:
        values = masked_values(session, installation.cipher, project_id, spec)
    return spellings([*values, *(value.encode() for value in secrets.values())])


def log_tail(
    api: KubeApi, namespace: str, pod: str, container: str, masked: Iterable[bytes] = (), *, previous: bool = False
) -> bytes:
    """Empty if the container has not started, or is gone."""
    masker, tail, is_cut = Masker(list(masked)), bytearray(), False
    query: Query = {"container": container, "tailLines": _LINES, "previous": "true" if previous else None}
    try:
        with api.stream(PODS.path(namespace, pod, "log"), query, _SILENCE_SECONDS) as stream:
            for block in stream.blocks():
                tail += masker.feed(block)
                is_cut = is_cut or len(tail) > LOG_TAIL_BYTES
                del tail[:-LOG_TAIL_BYTES]
    except KubeError as error:
        if error.status not in (400, 404):
            raise
    whole = bytes(tail + masker.finish())[-LOG_TAIL_BYTES:]
    return (whole.partition(b"\n")[2] if is_cut else b"") or whole

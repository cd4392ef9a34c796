"""Whether the operator that is to run gangs is installed."""

from collections.abc import Iterator

from myapp.clusters.checks.findings import Finding, ok, warning
from myapp.clusters.options import ClusterOptions
from myapp.compute.kubernetes.client import KubeApi
from myapp.compute.kubernetes.resources import OPERATORS_KINDS


def operator(api: KubeApi, options: ClusterOptions) -> Iterator[Finding]:
    if not (kinds := OPERATORS_KINDS.get(options.gang_operator)):
        return
    if lacking := [f"{kind.kind} ({kind.api_version})" for kind in kinds if not api.serves(kind)]:
        message = f"The cluster has no {', '.join(lacking)}, so those gangs run as plain Jobs."
        yield warning("gangs", message, "Install the operator, or set the option gang_operator to none.")
    else:
        yield ok("gangs", f"The cluster has {', '.join(kind.kind for kind in kinds)}.")

"""Finds out whether runs can work on a cluster, and says what to mend."""

from collections.abc import Callable, Iterable
from contextlib import closing

from myapp.clusters.checks import access, argo, files, gangs, notebooks, usage
from myapp.clusters.checks.findings import Finding, error
from myapp.clusters.connecting import connect
from myapp.clusters.models import Cluster
from myapp.clusters.options import options_of
from myapp.compute.kubernetes.client import KubeError
from myapp.home import Installation

__all__ = ["Finding", "check_cluster"]


def check_cluster(installation: Installation, cluster: Cluster) -> list[Finding]:
    """Blocks, so call it outside any transaction. It starts no pod."""
    try:
        api = connect(cluster, installation.cipher)
    except KubeError as failure:
        return [access.unconnected(failure)]
    options, probe = options_of(cluster), argo.Probe(api, cluster)
    checks: dict[str, Callable[[], Iterable[Finding]]] = {
        "version": lambda: access.version(api, options),
        "rights": lambda: access.rights(api, options),
        "nodes": lambda: access.nodes(api),
        "argo": probe.run,
        "artifacts": lambda: files.artifacts(installation, probe.has_repository),
        "workspaces": lambda: files.workspaces(api, options),
        "pull secrets": lambda: files.pull_secrets(api, options),
        "notebooks": lambda: notebooks.way_back(cluster, installation.settings),
        "gangs": lambda: gangs.operator(api, options),
        "usage": lambda: usage.source(api, options),
    }
    with closing(api):
        findings = [access.connection(api)]
        for name, check in checks.items() if findings[0].status != "error" else ():
            try:
                findings += check()
            except KubeError as failure:
                advice = "Grant the missing rights, and check again." if failure.status == 403 else "Check again."
                findings.append(error(name, f"This could not be checked: {failure.message.rstrip('.')}.", advice))
    return findings

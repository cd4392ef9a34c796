"""Whether the SDK in a cluster's notebooks, and the pods that fetch a model, can find the server."""

from collections.abc import Iterator

from myapp.clusters.checks.findings import Finding, ok, warning
from myapp.clusters.models import Cluster
from myapp.clusters.options import platform_url
from myapp.settings import Settings


def way_back(cluster: Cluster, settings: Settings) -> Iterator[Finding]:
    if url := platform_url(cluster, settings):
        yield ok("notebooks", f"Their SDK will look for Cubeyard at {url}.")
    else:
        advice = "Set the option platform_url, or CUBEYARD_PUBLIC_URL, to an address that pods reach."
        lack = "Their SDK is not signed in, and no model can be deployed, as pods know no address of Cubeyard."
        yield warning("notebooks", lack, advice)

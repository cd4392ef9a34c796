"""The connection, the version, the rights and the nodes."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from myapp.clusters.checks.findings import Finding, error, ok, warning
from myapp.clusters.nodes import node_fields
from myapp.clusters.options import ClusterOptions
from myapp.compute.kubernetes.client import KubeApi, KubeError
from myapp.compute.kubernetes.resources import NODES, Resource
from myapp.compute.kubernetes.rights import RIGHTS, Right

OLDEST_VERSION = (1, 30)  # the first with admission policies
_ACCESS_REVIEWS = Resource("authorization.k8s.io/v1", "SelfSubjectAccessReview", "selfsubjectaccessreviews")
_IDENTITY_REVIEWS = Resource("authentication.k8s.io/v1", "SelfSubjectReview", "selfsubjectreviews")
_REVIEWS_AT_ONCE = 8
_NEW_CREDENTIALS = "Give a kubeconfig with which `kubectl get nodes` works."


def connection(api: KubeApi) -> Finding:
    try:
        _may(api, RIGHTS[0], "get")  # whoever is signed in may ask, whereas /version also answers strangers
    except KubeError as failure:
        return unconnected(failure)
    try:
        user = api.create(_IDENTITY_REVIEWS, _IDENTITY_REVIEWS.new({}))["status"]["userInfo"]["username"]
    except (KubeError, KeyError):
        user = ""
    connected = f"Connected to {api.endpoint.server}{f' as {user}' if user else ''}"
    if api.endpoint.server.startswith("http:"):
        return warning("connection", f"{connected}, without encryption.", "Use an https:// address.")
    if not api.endpoint.tls.check_hostname:
        advice = "Replace `insecure-skip-tls-verify` by the cluster's `certificate-authority-data`."
        return warning("connection", f"{connected}, without verifying that it is that server.", advice)
    return ok("connection", f"{connected}.")


def unconnected(failure: KubeError) -> Finding:
    said = re.sub(r"\[(SSL: \w+|Errno -?\d+)\] | \(_ssl.c:\d+\)", "", failure.message).rstrip(".")
    if failure.status in (401, 403):
        message = f"The cluster does not accept the credentials ({said}). They may have expired."
        return error("connection", message, _NEW_CREDENTIALS)
    if "mismatch" in said:
        message = f"The server's certificate is for another name: {said}."
        return error("connection", message, "Use a name that it holds, in `server` or in `tls-server-name`.")
    if "certificate verify failed" in said:
        message = f"The server's certificate is not signed by the kubeconfig's authority, or has expired: {said}."
        return error("connection", message, "Give this cluster's own `certificate-authority-data`.")
    if said.startswith("no answer"):
        advice = "Check the address, and that the machines on which Cubeyard runs can reach it."
        return error("connection", f"There is {said}.", advice)
    if failure.status or "does not answer as" in said:
        return error("connection", f"No Kubernetes API server answers there: {said}.", "Check the address.")
    return error("connection", f"Cubeyard cannot sign in: {said}.", _NEW_CREDENTIALS)


def version(api: KubeApi, options: ClusterOptions) -> Iterator[Finding]:
    named = str(api.request("GET", "/version").get("gitVersion"))
    if tuple(int(number) for number in re.findall(r"\d+", named)[:2]) >= OLDEST_VERSION:
        yield ok("version", f"Kubernetes {named}.")
    else:
        oldest = ".".join(map(str, OLDEST_VERSION))
        advice = f"Upgrade to {oldest} or later, or keep the option admission_policy off."
        report = error if options.admission_policy else warning
        yield report("version", f"Kubernetes {named} has no admission policies.", advice)


def rights(api: KubeApi, options: ClusterOptions) -> Iterator[Finding]:
    needed = [right for right in RIGHTS if right.option is None or getattr(options, right.option)]
    needed = [right for right in needed if not (right.unless and getattr(options, right.unless))]
    needed = [right for right in needed if right.operator in (None, options.gang_operator)]
    with ThreadPoolExecutor(_REVIEWS_AT_ONCE) as pool:
        answers = [(right, {verb: pool.submit(_may, api, right, verb) for verb in right.verbs}) for right in needed]
    lacking = [(right, [verb for verb, answer in asked.items() if not answer.result()]) for right, asked in answers]
    advice = "Apply what `cubeyard cluster rbac` prints, and use that account."
    if any(verbs and right.option for right, verbs in lacking):
        advice += " With the option admission_policy off, the rights to have pods checked are not needed."
    for optional, report in ((False, error), (True, warning)):
        lines = [
            f"Cubeyard cannot {right.purpose}: it may not {', '.join(verbs)} {right.resource}."
            for right, verbs in lacking
            if verbs and right.optional == optional
        ]
        if lines:
            yield report("rights", "\n".join(lines), advice)
    if not any(verbs for _, verbs in lacking):
        yield ok("rights", "Cubeyard has all the rights that it needs.")


def nodes(api: KubeApi) -> Iterator[Finding]:
    found = [node_fields(node) for node in api.list(NODES)]
    if usable := sum(node["ready"] and not node["cordoned"] for node in found):
        yield ok("nodes", f"{usable} of {len(found)} can take tasks.")
    else:
        yield warning("nodes", "No node is ready to take tasks.", "Add or mend one, unless an autoscaler will.")


def _may(api: KubeApi, right: Right, verb: str) -> bool:
    resource, _, part = right.resource.partition("/")
    wanted = {"group": right.group, "resource": resource, "subresource": part, "verb": verb}
    review = api.create(_ACCESS_REVIEWS, _ACCESS_REVIEWS.new({}, spec={"resourceAttributes": wanted}))
    if not isinstance(status := review.get("status"), dict):
        raise KubeError(0, f"{api.endpoint.server} does not answer as a Kubernetes API server does")
    return bool(status.get("allowed"))

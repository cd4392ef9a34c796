"""The cluster's two metrics APIs, with figures that a test chooses. The autoscaler that reads them is the real one."""

import json
import ssl
import threading
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from myapp.compute.kubernetes.resources import PODS, SERVICES, Resource

_API_SERVICES = Resource("apiregistration.k8s.io/v1", "APIService", "apiservices")
_RESOURCE, _CUSTOM = "metrics.k8s.io/v1beta1", "custom.metrics.k8s.io/v1beta2"
_LISTED = {_RESOURCE: ("pods", "PodMetrics"), _CUSTOM: ("pods/cubeyard_concurrency", "MetricValueList")}


class Figures:
    """Of all pods together. They share it evenly."""

    millicores = 0
    concurrency = 0


def _answer(api, figures, address):
    steps = address.path.strip("/").split("/")
    if (version := "/".join(steps[1:3])) not in _LISTED:
        return None
    if len(steps) == 3:
        name, kind = _LISTED[version]
        listed = {"name": name, "singularName": "", "namespaced": True, "kind": kind, "verbs": ["get", "list"]}
        return {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": version, "resources": [listed]}
    namespace, selector = steps[4], parse_qs(address.query)["labelSelector"][0]
    names = [pod["metadata"]["name"] for pod in api.list(PODS, namespace, labelSelector=selector)]
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def item(name):
        pod = {"name": name, "namespace": namespace}
        if version == _RESOURCE:
            used = [{"name": "main", "usage": {"cpu": f"{figures.millicores // len(names)}m", "memory": "1Mi"}}]
            return {"metadata": pod, "timestamp": now, "window": "1s", "containers": used}
        value = {"metric": {"name": steps[-1]}, "value": f"{1000 * figures.concurrency // len(names)}m"}
        return {"describedObject": {"kind": "Pod", "apiVersion": "/v1", **pod}, "timestamp": now, **value}

    kind = "PodMetricsList" if version == _RESOURCE else "MetricValueList"
    return {"kind": kind, "apiVersion": version, "metadata": {}, "items": [item(name) for name in names]}


@contextmanager
def serving_metrics(kubernetes, namespace):
    api, figures, state = kubernetes.api, Figures(), kubernetes.own.site.state

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = _answer(api, figures, urlsplit(self.path))
            self.send_response(200 if answer else 404)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(state / "tls.crt", state / "tls.key")
    with ThreadingHTTPServer((kubernetes.host_address, 0), Handler) as server, ExitStack() as stack:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
        named = {"name": "metrics", "namespace": namespace}
        api.create(
            SERVICES, SERVICES.new(named, spec={"type": "ExternalName", "externalName": kubernetes.host_address})
        )
        for group, version in (each.split("/") for each in _LISTED):
            spec = {
                "group": group,
                "version": version,
                "service": {**named, "port": server.server_port},
                "insecureSkipTLSVerify": True,
                "groupPriorityMinimum": 100,
                "versionPriority": 100,
            }
            api.create(_API_SERVICES, _API_SERVICES.new({"name": f"{version}.{group}"}, spec=spec))
            stack.callback(api.delete, _API_SERVICES, None, f"{version}.{group}")
        yield figures

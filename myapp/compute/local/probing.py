"""Plans a container's probes and lifecycle hooks."""

from collections.abc import Mapping

from cubeyard.workflow.models import Container, LifecycleHandler, Probe
from myapp.compute.local import references
from myapp.compute.local.environment import expand
from myapp.compute.local.runner import plan

_HOOK_SECONDS = 30.0  # for an answer over HTTP; a command has no limit


def plan_readiness(spec: Container, variables: Mapping[str, str]) -> plan.Probe | None:
    return _probe(spec, spec.get("readinessProbe") or spec.get("startupProbe"), variables)


def plan_lifecycle(spec: Container, variables: Mapping[str, str]) -> plan.Lifecycle | None:
    hooks = spec.get("lifecycle", {})
    planned = plan.Lifecycle(
        post_start=_hook(spec, hooks.get("postStart", {})),
        startup=_probe(spec, spec.get("startupProbe"), variables),
        liveness=_probe(spec, spec.get("livenessProbe"), variables),
        pre_stop=_hook(spec, hooks.get("preStop", {})),
    )
    return planned if any(planned.values()) else None


def _probe(spec: Container, probe: Probe | None, variables: Mapping[str, str]) -> plan.Probe | None:
    if not probe:
        return None
    planned = _action(spec, probe)
    planned["command"] = [expand(word, variables) for word in planned["command"]]
    planned["delay"] = max(0, probe.get("initialDelaySeconds", 0))
    planned["period"] = max(1, probe.get("periodSeconds") or 10)
    planned["timeout"] = max(1, probe.get("timeoutSeconds", 1))
    planned["successes"] = probe.get("successThreshold") or 1
    planned["failures"] = max(1, probe.get("failureThreshold") or 3)
    planned["grace"] = probe.get("terminationGracePeriodSeconds")
    if connection := probe.get("tcpSocket"):
        planned["kind"] = "tcp"
        planned["host"], planned["port"] = connection.get("host") or references.ADDRESS, _port(spec, connection["port"])
    elif "grpc" in probe:
        planned["kind"], planned["port"] = "tcp", _port(spec, probe["grpc"]["port"])
    elif planned["kind"] == "exec" and not planned["command"]:
        raise references.invalid("a probe tests nothing", "Give it `httpGet`, `tcpSocket` or `exec`.")
    return planned


def _hook(spec: Container, handler: LifecycleHandler) -> plan.Probe | None:
    planned = _action(spec, handler)
    if "sleep" in handler:
        planned["kind"], planned["delay"] = "sleep", max(0, handler["sleep"]["seconds"])
    elif planned["kind"] != "exec":
        planned["timeout"] = _HOOK_SECONDS
    elif not planned["command"]:
        return None
    return planned


def _action(spec: Container, handler: Probe | LifecycleHandler) -> plan.Probe:
    """Its `exec` or `httpGet`, which probes and hooks have alike."""
    planned = plan.Probe(
        kind="exec",
        command=list(handler.get("exec", {}).get("command", [])),
        host=references.ADDRESS,
        port=0,
        path="/",
        headers={},
        delay=0,
        period=1,
        timeout=None,
        successes=1,
        failures=1,
        grace=None,
    )
    if request := handler.get("httpGet"):
        planned["kind"] = "https" if request.get("scheme", "").upper() == "HTTPS" else "http"
        planned["path"] = "/" + request.get("path", "").removeprefix("/")
        planned["headers"] = {header["name"]: header.get("value", "") for header in request.get("httpHeaders", [])}
        planned["host"], planned["port"] = request.get("host") or references.ADDRESS, _port(spec, request["port"])
    return planned


def _port(spec: Container, port: int | str) -> int:
    named = {each.get("name"): each["containerPort"] for each in spec.get("ports", [])}
    number = int(port) if str(port).isdecimal() else named.get(str(port), 0)
    if not 0 < number < 65536:
        raise references.invalid(f"the probe's port `{port}` is unknown", "Use a number, or a name from `ports`.")
    return number

"""When a task is tried again, and when it is spared."""

import hashlib
import json
import math
from typing import Any

from cubeyard.dsl.texts import Computed, member
from cubeyard.kubeflow.artifacts import identity
from cubeyard.kubeflow.parts import Part
from cubeyard.kubeflow.scopes import Call
from cubeyard.kubeflow.templates import Inputs

_RETRY_POLICIES = {
    "POLICY_ON_FAILURE": "OnFailure",
    "POLICY_ON_ERROR": "OnError",
    "POLICY_ON_TRANSIENT_ERROR": "OnTransientError",
}
_DEFAULT_FACTOR = 2
_DEFAULT_LONGEST_PAUSE = "3600s"


def retry_strategy(policy: Part) -> dict[str, Any]:
    if (limit := (policy / "maxRetryCount").number) <= 0:
        return {}
    strategy = {"limit": limit, "retryPolicy": _RETRY_POLICIES.get((policy / "policy").text, "Always")}
    if not float((pause := (policy / "backoffDuration").text or "0s").removesuffix("s")):
        return strategy
    factor = max(math.ceil((policy / "backoffFactor").value or _DEFAULT_FACTOR), 1)  # Argo takes no fraction
    longest = (policy / "backoffMaxDuration").text or _DEFAULT_LONGEST_PAUSE
    return {**strategy, "backoff": {"duration": pause, "factor": factor, "cap": longest}}


def _forbids_cache(call: Call) -> bool:
    """A group speaks for all in it, since the client's `enable_caching=False` marks only the outermost tasks."""
    options, outer = call.task / "cachingOptions", call.scope.caller
    return bool(options and not (options / "enableCache").value) or bool(outer and _forbids_cache(outer))


def memoize(call: Call, inputs: Inputs, work: object) -> dict[str, Any]:
    """`work` is all that the file says of what the task does. A `cacheKey` replaces it, and the inputs too."""
    options = call.task / "cachingOptions"
    if not options or _forbids_cache(call) or call.collections:  # a loop's artifacts must lie in its own folder
        return {}
    own_key = (options / "cacheKey").text
    pipeline = (call.scope.translation.source.pipeline / "pipelineInfo" / "name").text
    # A client's `cache_key` is the same for all tasks, which must not be given each other's outputs.
    what = [call.key, own_key] if own_key else [work, sorted(inputs.names())]
    known = [pipeline, (call.component / "outputDefinitions").value, what]
    digest = hashlib.sha256(json.dumps(known, sort_keys=True).encode()).hexdigest()
    values = [
        identity(member("inputs.parameters", name)) if side == "artifacts" else member("inputs.parameters", name)
        for name, side in sorted(inputs.names().items())
        if not own_key
    ]
    key = Computed(f"sprig.sha256sum(toJson([{', '.join(values)}]))").tag()
    return {"key": key, "cache": {"configMap": {"name": f"cubeyard-cache-{digest[:32]}"}}}

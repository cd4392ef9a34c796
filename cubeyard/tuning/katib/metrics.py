"""An Experiment's objective and metrics collector."""

from collections.abc import Mapping
from typing import Any

from cubeyard.workflow.validation.report import Place, quote

_DEFAULT_FILE = "/var/log/katib/metrics.log"


def translated_objective(at: Place, objective: Mapping[str, Any]) -> list[dict[str, Any]]:
    metric, direction = objective.get("objectiveMetricName"), objective.get("type")
    if metric == "":
        (at / "objectiveMetricName").error("The objective's metric has no name.", "Give it one.")
    if not metric or not direction:
        return []
    fields = {"metric": metric, "direction": direction, "strategy": direction[:3]}  # Katib takes a trial's best
    for index, each in enumerate(objective.get("metricStrategies", ())):
        name, strategy = each.get("name"), each.get("value")
        if name == metric and strategy:
            fields["strategy"] = strategy
        elif name and strategy not in (None, "latest"):
            message = f"Of {quote(name)}, which is not the objective, the latest value is kept and not the {strategy}."
            (at / "metricStrategies" / index).warning(message, f"Have the trial report its {strategy} last.")
    return [fields | ({"goal": objective["goal"]} if "goal" in objective else {})]


def translated_metrics(at: Place, collector: Mapping[str, Any], objective: Mapping[str, Any]) -> dict[str, Any]:
    kind, source = collector.get("collector", {}).get("kind", "StdOut"), collector.get("source", {})
    fields: dict[str, Any] = {}
    if kind == "File":
        file = source.get("fileSystemPath", {})
        fields = {"source": "file", "path": file.get("path") or _DEFAULT_FILE}
        fields |= {"format": "json"} if file.get("format") == "JSON" else {}
        if file.get("kind") == "Directory" or not fields["path"].startswith("/"):
            (at / "source" / "fileSystemPath").error("The collector File reads one file.", "Give its absolute path.")
    elif kind != "StdOut":
        fix = "Print the metrics as name=value, and use the collector StdOut or File."
        (at / "collector" / "kind").error(f"The metrics collector {kind} is not supported.", fix)
    if filters := source.get("filter", {}).get("metricsFormat"):
        fields["filters"] = filters
    if additional := objective.get("additionalMetricNames"):
        fields["additional"] = additional
    return fields

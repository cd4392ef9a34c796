from datetime import UTC, datetime, timedelta

import pytest

from myapp.compute.kubernetes.tenancy.place import Place
from myapp.serving.kubernetes.autoscalers import autoscaler_for, blindness, room_to_ask
from myapp.serving.specs import Scaling


def autoscaler(most, kind, status, **more):
    return {"spec": {"maxReplicas": most}, "status": {"conditions": [{"type": kind, "status": status, **more}]}}


def test_it_has_each_target_and_no_more_replicas_than_were_admitted():
    targets = {"cpu_percent": 70, "requests_per_second": 0.25}
    scaling = Scaling(min_replicas=3, max_replicas=9, targets=targets, stabilization_seconds=40)
    spec = autoscaler_for("ra", Place(None, "team-1", "c", 1), scaling, most=2)["spec"]
    cpu, rate = spec["metrics"]
    assert (spec["minReplicas"], spec["maxReplicas"]) == (2, 2)
    assert cpu["resource"] == {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 70}}
    assert rate["pods"]["target"]["averageValue"] == "250m"
    assert spec["behavior"]["scaleDown"]["stabilizationWindowSeconds"] == 40


@pytest.mark.parametrize(
    ("present", "replicas", "room"),
    [
        (None, 1, 2),
        (autoscaler(8, "ScalingLimited", "False"), 3, 3),
        (autoscaler(8, "ScalingLimited", "True", reason="TooFewReplicas"), 2, 2),
        (autoscaler(3, "ScalingLimited", "True", reason="TooManyReplicas"), 3, 6),
        (autoscaler(6, "ScalingLimited", "True", reason="TooManyReplicas"), 3, 6),
        (autoscaler(6, "ScalingLimited", "True", reason="TooManyReplicas"), 6, 10),
    ],
)
def test_quota_is_asked_for_only_while_it_presses_against_its_maximum(present, replicas, room):
    assert room_to_ask(present, Scaling(min_replicas=2, max_replicas=10), replicas) == room


def test_only_a_lasting_lack_of_figures_counts():
    since = datetime(2030, 1, 1, tzinfo=UTC)
    blind = autoscaler(2, "ScalingActive", "False", lastTransitionTime="2030-01-01T00:00:00Z", message="no metrics")
    assert blindness(blind, since + timedelta(minutes=1)) is None
    assert blindness(blind, since + timedelta(minutes=3)) == "no metrics"

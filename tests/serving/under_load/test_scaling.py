from tests.serving.rig import echo
from tests.serving.under_load.callers import Callers


def test_it_grows_and_shrinks_under_load_and_loses_no_request(rig):
    scaling = {"max_replicas": 3, "targets": {"requests_per_second": 0.5}, "stabilization_seconds": 1}
    served = rig.serve("growing", **echo(), scaling=scaling)
    with Callers(served) as callers:
        served.until(lambda: len(served.replicas("Ready")) == 3, "three replicas")
        callers.more()
        served.change(scaling={"targets": {"requests_per_second": 100_000}})
        served.until(lambda: len(served.replicas(ended=False)) == 1, "one replica")
        callers.more()
    assert callers.lost == []
    assert "requests come each second, and a replica's target is 0.5" in served.story()
    assert not served.replicas("Failed")

from sqlalchemy import select

from myapp.alerts.models import Alert
from tests.tuning.lab import grid, workflow


def test_of_all_that_a_pipelines_trials_do_only_the_first_failure_is_an_alert(lab):
    pipeline = lab.upload("train", workflow('[ "$1" -lt 3 ] && echo score=$1'))
    for event in ("started", "succeeded", "failed"):
        lab.do("PUT", f"/projects/default/pipelines/{pipeline}/alert-rules/{event}", json={})
    search = lab.search(grid([1, 2, 3, 4], trial={"pipeline": "train"}))
    assert sorted(search.column("state")) == ["failed", "failed", "succeeded", "succeeded"]
    with lab.database.read() as session:
        assert session.scalars(select(Alert.event)).all() == ["failed"]

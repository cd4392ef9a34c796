"""Metrics and visualisations of real runs."""

import uuid

from sqlalchemy import delete, select, update

from myapp.runs.models import MetricsFile, Run, RunMetric
from tests.api.conftest import finished, items, submit
from tests.api.workflows import steps, workflow
from tests.harness import eventually
from tests.results.samples import inline, metrics_file, reporter


def shown(api, run, **query):
    found = api.get(f"{run}/metrics", params=query).raise_for_status().json()
    return [(each["task"], each["name"], each["text"]) for each in found["metrics"]]


def row_id(run):
    return select(Run.id).filter_by(uid=run.removeprefix("/runs/")).scalar_subquery()


def stored(served, run):
    with served.database.read() as session:
        return session.scalars(select(RunMetric.text).filter_by(run_id=row_id(run)).order_by(RunMetric.position)).all()


def test_metrics_are_stored_and_listed_and_bad_ones_fail_nothing(api, served, own):
    tasks = [
        reporter("broken", "{not json"),
        reporter("fit", metrics_file(accuracy=0.5, loss=float("nan"))),
        reporter("many", metrics_file(**{f"m{n}": n for n in range(10)})),
    ]
    run = submit(api, workflow(steps("broken", "fit", "many"), *tasks), project=own)
    assert finished(api, run)["phase"] == "Succeeded"
    eventually(lambda: len(stored(served, run)) == 12, "the stored metrics")
    answer = api.get(f"{run}/metrics").json()
    assert [(each["name"], each["value"]) for each in answer["metrics"][:3]] == [
        ("accuracy", 0.5),
        ("loss", None),
        ("m0", 0),
    ]
    assert [(each["task"], each["cause"][:20]) for each in answer["problems"]] == [
        ("broken", "The file is not JSON"),
        ("fit", "loss is NaN, so it c"),
    ]
    assert items(api, "/runs", project=own)[0]["metrics"] == answer["metrics"][:8]
    assert shown(api, run, node="fit") == [("fit", "accuracy", "0.5"), ("fit", "loss", "NaN")]

    # A driver that is killed after a task's end leaves the files noted and unread.
    with served.database.write() as session:
        session.execute(delete(RunMetric).filter_by(run_id=row_id(run)))
        session.execute(update(MetricsFile).filter_by(run_id=row_id(run)).values(is_read=False, problem=None))
    assert api.get(f"{run}/metrics").json() == answer


def test_a_retry_replaces_the_metrics_of_what_runs_again(api, served, gate):
    mend = f"{gate.is_open} && sed s/0.25/0.75/ /tmp/mlpipeline-metrics > /tmp/m && cp /tmp/m /tmp/mlpipeline-metrics"
    tasks = reporter("first", metrics_file(rows=9)), reporter("second", metrics_file(score=0.25), then=mend)
    run = submit(api, workflow(steps("first", "second"), *tasks))
    assert finished(api, run)["phase"] == "Failed"
    assert shown(api, run) == [("first", "rows", "9"), ("second", "score", "0.25")]
    gate.open()
    api.post(f"{run}/retry").raise_for_status()
    assert finished(api, run)["phase"] == "Succeeded"
    assert shown(api, run) == [("first", "rows", "9"), ("second", "score", "0.75")]
    eventually(lambda: stored(served, run) == ["9", "0.75"], "the stored metrics")


def test_attempts_count_once_and_a_cached_task_reports_too(api):
    task = reporter(
        "fit",
        '{"metrics": [{"name": "try", "numberValue": {{retries}} }]}',
        [inline("markdown", "try {{retries}}")],
        then="[ {{retries}} = 1 ]",
        retryStrategy={"limit": 1},
        memoize={"key": uuid.uuid4().hex, "maxAge": "1h", "cache": {"configMap": {"name": "results"}}},
    )
    for cached in (False, True):
        run = submit(api, workflow(steps("fit"), task))
        finished(api, run)
        assert api.get(f"{run}/nodes/fit").json()["cached"] is cached
        assert shown(api, run) == [("fit", "try", "1")]
        (reported,) = items(api, f"{run}/visualizations")
        assert reported["visualizations"][0]["content"] == {"type": "markdown", "text": "try 1"}
        assert cached or shown(api, run, node="fit(0)") == [("fit(0)", "try", "0")]


def test_each_visualisation_stands_alone_and_html_is_sandboxed(api, shared_server):
    html = "<script>document.write('训练')</script>"
    outputs = [
        inline("roc", "0,1,0.5", title="Test set"),
        inline("confusion_matrix", "a,a"),
        {"type": "table", "header": ["a"], "source": f"{shared_server.url}/healthz"},
        inline("web-app", html),
        {"type": "tensorboard", "source": "gs://logs/1"},
    ]
    tasks = reporter("show", outputs=outputs), reporter("garble", outputs=[], then="echo > /tmp/mlpipeline-ui-metadata")
    run = submit(api, workflow(steps("show", "garble"), *tasks))
    finished(api, run)
    show, garble = items(api, f"{run}/visualizations", limit=1)
    contents = [each["content"] for each in show["visualizations"]]
    assert [each["type"] for each in contents] == ["roc", "problem", "problem", "web-app", "tensorboard"]
    assert "CUBEYARD_FETCH_HOSTS" in contents[2]["cause"]
    assert garble["problem"] == "The file is empty."
    (only,) = items(api, f"{run}/visualizations", node="show", type="roc")
    assert [each["title"] for each in only["visualizations"]] == ["Test set"]

    page = api.get(f"{run}/nodes/show/visualizations/3/page")
    assert page.text == html
    assert page.headers["content-security-policy"].startswith("sandbox allow-scripts; default-src 'none';")
    alone = api.get(f"{run}/nodes/show/visualizations/3/page", headers={"Sec-Fetch-Dest": "document"})
    assert 'sandbox="allow-scripts"' in alone.text
    assert "<script" not in alone.text
    assert [api.get(f"{run}/nodes/show/visualizations/{index}/page").status_code for index in (0, 9)] == [404, 404]

"""The points of metrics from a real pod."""

from myapp.runs.metrics.curves import logs_of_tasks
from tests.cluster.driving import AT_GATE, ClusterPlatform
from tests.harness import eventually

POINTS = "sed 's/.*/::metrics:: step=& loss=&/' >&2"
SPEC = f"""
    templates:
    - name: main
      container: {{IMAGE, command: [sh, -c, "seq 0 4 | {POINTS}; {AT_GATE}; seq 5 9 | {POINTS}; echo boom; exit 1"]}}
"""


def test_points_come_live_and_outlast_a_killed_watch_and_a_failed_task(argo, registered, kubernetes, cli):
    platform = ClusterPlatform(registered, kubernetes, cli)
    watch = cli.start("watch")
    uid = platform.submit(SPEC)

    def losses():
        with platform.database.read() as session:
            [task] = logs_of_tasks(session, platform.installation, platform.run(uid), [platform.nodes(uid)["main"]])
        return [list(series.values) for series in task.points().series.values()]

    platform.node(uid, "main", "Running")
    eventually(lambda: losses() == [list(range(5))], "the first points")
    watch.kill()
    watch.wait()
    platform.open_gate(uid)
    cli.start("watch")
    assert platform.finished(uid).phase == "Failed"
    assert losses() == [list(range(10))]
    assert platform.log(uid, "main") == "boom\n"

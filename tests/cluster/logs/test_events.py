"""The events that a real pod prints."""

from sqlalchemy import select

from myapp.runs.models import RunEvent
from tests.cluster.driving import AT_GATE, ClusterPlatform
from tests.harness import eventually

SPEC = f"""
    templates:
    - name: main
      container: {{IMAGE, command: [sh, -c, "echo '::event:: one'; {AT_GATE}; echo '::event:: two'"]}}
"""


def test_events_come_live_and_once_and_before_the_end(argo, registered, kubernetes, cli):
    platform = ClusterPlatform(registered, kubernetes, cli)
    watch = cli.start("watch")
    uid = platform.submit(SPEC)

    def told():
        own = select(RunEvent).filter_by(run_id=platform.run(uid).id).where(RunEvent.node_id.is_not(None))
        with platform.database.read() as session:
            events = session.scalars(
                own.where(RunEvent.type.in_(("started", "reported", "ended"))).order_by(RunEvent.id)
            )
            return [each.message if each.type == "reported" else each.type for each in events]

    platform.node(uid, "main", "Running")
    eventually(lambda: told() == ["started", "main: one"], "the first event")
    watch.kill()
    watch.wait()
    platform.open_gate(uid)
    cli.start("watch")
    assert platform.finished(uid).phase == "Succeeded"
    assert told() == ["started", "main: one", "main: two", "ended"]

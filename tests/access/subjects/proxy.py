from contextlib import closing

from tests.access.world import PRIVATE
from tests.access.writing import ITS_HOLDER, may
from tests.proxy.kinds import add_running
from tests.proxy.upstream import TOKEN, Upstream

_OPTIONS = {"headers": {"Origin": "http://localhost", "X-Answer-With": f'[["X-Told", "{PRIVATE}"]]'}, "changes": False}
RECIPES = {
    f"{method} /open/{{workload}}/{{rest}}": may(ITS_HOLDER, at={"workload": "{served_workload}"}, **_OPTIONS)
    for method in ("GET", "POST")
}


def furnish(world):
    port = world.cleanup.enter_context(closing(Upstream())).port
    owner = world.ids["owner"]
    world.names["served_workload"] = add_running(
        world.installation, world.project_id, owner, port, TOKEN, kind="jupyterlab"
    )
    world.hidden[TOKEN] = ()

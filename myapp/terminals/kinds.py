"""The kind `terminal`."""

from copy import deepcopy
from datetime import datetime
from typing import cast

from cubeyard.workflow.models import Outputs, Parameter
from myapp.clusters.models import LOCAL
from myapp.compute.workloads import Spec
from myapp.engine.diagnosis import SetupError
from myapp.home import Installation
from myapp.runs.models import Run
from myapp.terminals.scenes import Scene, main_of
from myapp.workloads.kinds import Kind, Occasion, Plan
from myapp.workloads.shells import shell_active_at
from myapp.workloads.targets import Target


class Terminal(Kind):
    name = "terminal"
    noun = "terminal"
    is_temporary = True

    def plan(self, occasion: Occasion) -> Plan:
        from myapp.terminals.input_mounts import mount_inputs
        from myapp.terminals.inputs import reachable_inputs
        from myapp.terminals.shell import VOLUME, make_shell

        workload = occasion.workload
        scene = cast(Scene, deepcopy(workload.state["scene"]))
        template = scene["template"]
        artifacts, missing = reachable_inputs(scene, in_pod=occasion.way == "pod")
        template["inputs"] = {"artifacts": artifacts}
        if (outputs := template.pop("outputs", None)) and occasion.way != "pod":
            template["outputs"] = _only_paths(outputs)
        main = main_of(template)
        chosen = occasion.container(main.get("image", ""))
        main["image"] = chosen["image"]
        if workload.resources != workload.state["resources"]:  # its owner has changed them
            main["resources"] = chosen["resources"]
        if occasion.way == "pod":
            mount_inputs(template, scene.get("shapes", {}))
        make_shell(main, scene["title"], [*scene["notes"], *missing], occasion.way)
        spec = Spec(template=template, volumes=[*scene["volumes"], VOLUME], console=True)
        if "run_id" in scene:
            if occasion.session.get(Run, scene["run_id"]) is None:
                cause = "its run has been deleted, with the objects that came with it"
                raise SetupError("RunDeleted", cause, "Debug a task of another run.")
            spec["run_id"] = scene["run_id"]
        return Plan(spec)

    def prepare(self, installation: Installation, target: Target) -> None:
        if target.cluster.kind != LOCAL:
            from myapp.workloads.inputs import send_inputs

            send_inputs(installation, target)

    def active_at(self, installation: Installation, target: Target, now: datetime) -> datetime | None:
        return shell_active_at(installation, target, now)


def _only_paths(outputs: Outputs) -> Outputs:
    """A process has for its own the paths that it declares. Nothing may be saved, least of all over the run's files."""
    paths = [each.get("valueFrom", {}).get("path") for each in outputs.get("parameters", [])]
    paths += [each.get("path") for each in outputs.get("artifacts", [])]
    return Outputs(
        parameters=[
            Parameter(name=f"path-{index}", valueFrom={"path": path, "default": ""})
            for index, path in enumerate(paths)
            if path
        ]
    )


KINDS = (Terminal(),)

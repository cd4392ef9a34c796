"""Plans for real files, and the folder that a replica would see."""

import shutil
from pathlib import Path

from cubeyard.serving.formats.inspecting import inspect
from myapp.serving.registry.models import ModelVersion, RegisteredModel
from myapp.serving.servers.planning import check_server, plan_for
from myapp.serving.servers.plans import Setting
from myapp.serving.specs import ReplicaSpec

GPU = {"nvidia.com/gpu": "1"}


def version_with(framework, *paths, entry=None, **columns):
    files = [{"path": path, "size": 1, "sha256": "0" * 64} for path in paths]
    columns = {"signature": None, "adapter": None, "remarks": [], "entry": entry or paths[0]} | columns
    model = RegisteredModel(name="churn")
    return ModelVersion(model=model, uid="u" * 20, number=7, framework=framework, files=files, **columns)


def version_of(folder):
    found = inspect(folder)
    paths = sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
    return version_with(found.framework, *paths, entry=found.entry, signature=found.signature, adapter=found.adapter)


def signature_of(inputs, outputs):
    """Each maps names to a datatype and a shape, which is None if it is unknown."""

    def tensors(given):
        return [
            {"name": name, "datatype": datatype} | ({} if shape is None else {"shape": shape})
            for name, (datatype, shape) in given.items()
        ]

    return {"inputs": tensors(inputs), "outputs": tensors(outputs)}


def planned(version, *, name="scores", folder="/model", cache="/cache", listening=8080, **fields):
    spec = ReplicaSpec(model=version and version.reference, **fields)
    check_server(name, spec, version, on_kubernetes=True)
    return plan_for(Setting(name, spec, version, "127.0.0.1", listening, str(folder), str(cache)))


def lay_out(plan, source, folder):
    for path in (*plan.layout, *plan.generated):
        Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
    for path, origin in plan.layout.items():
        shutil.copy(source / origin, folder / path)
    for path, text in plan.generated.items():
        Path(folder, path).write_text(text)

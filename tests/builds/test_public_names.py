"""What programs may use of `client.images`. A name can be added here, but never removed."""

import inspect

from cubeyard.client import BuildFailedError, BuildOptions, CubeyardError, Image, ImageBuild
from cubeyard.client.images import Images
from tests.sdk.documented import DOCS

NAMES = {
    Images: "add build builds get get_build list start_build",
    Image: "build created_at created_by description history id name reference remove tag update",
    ImageBuild: """cancel cause created_at created_by digest finished finished_at id layer_size logs method name parent
    phase recipe reference refresh size step url wait""",
}
PARAMETERS = {
    Images.build: "name logs",
    Images.start_build: "name",
    Images.add: "reference description exist_ok",
    Images.get: "name",
    Images.get_build: "id",
    Image.update: "description",
    ImageBuild.wait: "timeout logs",
}
OPTIONS = """base pip apt modules function dockerfile context arguments target tag registry description resources
cluster group time_limit reuse"""


def test_names_and_parameters_stay():
    for owner, names in NAMES.items():
        assert names.split() == [name for name in dir(owner) if not name.startswith("_")]
    for function, parameters in PARAMETERS.items():
        assert " ".join(inspect.signature(function).parameters).startswith(f"self {parameters}")
    assert set(OPTIONS.split()) == set(BuildOptions.__annotations__)
    assert issubclass(BuildFailedError, CubeyardError)


def test_every_name_and_option_is_documented():
    manual = (DOCS / "building-images.md").read_text(encoding="utf-8")
    names = " ".join([OPTIONS, *NAMES.values()]).split()
    assert [name for name in names if f"`{name}`" not in manual and f"`{name}(" not in manual] == []

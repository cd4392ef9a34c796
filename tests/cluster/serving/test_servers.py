"""The other servers' pods, with a stand-in for their programs that prints what it finds."""

import hashlib
import json
import shutil

from myapp.compute.kubernetes.resources import PODS
from tests.serving.samples import linear_onnx
from tools.testcluster.roots import add_busybox

STAND_IN = """#!/bin/sh
mkdir -p /tmp/pages && cd /tmp/pages && mkdir -p v1/models v2/models/triton predictions
for page in health v1/models/tensorflow-serving v2/models/triton/ready predictions/torchserve; do echo {} > $page; done
basename $0
(cd /mnt/model && find * -type f -exec sha256sum {} +)
exec httpd -f -p 8080
"""
PROGRAMS = {"triton": "tritonserver", "tensorflow-serving": "tensorflow_model_server"} | {
    name: name for name in ("torchserve", "vllm")
}
LAYOUTS = {
    # The framework, its entry, one of its files, where that must lie, and a file that is generated.
    "triton": ("onnx", "model.onnx", "model.onnx", "triton/1/model.onnx", "triton/config.pbtxt"),
    "tensorflow-serving": ("tensorflow", ".", "variables/data", "model/1/variables/data", "models.config"),
    "torchserve": ("torchscript", "net.pt", "net.pt", "store/model/model.pt", "store/model/MAR-INF/MANIFEST.json"),
    "vllm": ("transformers", ".", "权重 1.safetensors", "权重 1.safetensors", None),
}


def make_stand_ins(root):
    add_busybox(root)
    for program in PROGRAMS.values():
        (root / "bin" / program).write_text(STAND_IN)
        (root / "bin" / program).chmod(0o755)


def test_each_passes_the_guard_and_finds_its_layout(rig, kubernetes, runtime_image, common_folder, tmp_path):
    image, services = kubernetes.build_image("stand-ins:test", make_stand_ins, common_folder), {}
    for server, (framework, entry, file, _, _) in LAYOUTS.items():
        linear_onnx((folder := tmp_path / server) / file)
        (folder / "cubeyard-model.json").write_text(json.dumps({"framework": framework, "entry": entry}))
        model = rig.register(server, shutil.make_archive(folder, "zip", folder))
        services[server] = rig.create(server, model=model, server=server, image=image, cluster="test")

    for server, (_, _, file, place, generated) in LAYOUTS.items():
        served = services[server]
        served.rolled_out(1)
        (replica,) = served.replicas("Ready")
        program, *lines = served.do("GET", f"/replicas/{replica['id']}/log")["text"].splitlines()
        assert program == PROGRAMS[server]
        found = {path: checksum for checksum, path in (line.split(maxsplit=1) for line in lines)}
        assert found[place] == hashlib.sha256((tmp_path / server / file).read_bytes()).hexdigest()
        assert generated is None or generated in found
    assert not any(pod["spec"]["automountServiceAccountToken"] for pod in rig.objects(PODS))

import base64

from cubeyard import Client, dsl
from myapp.compute.kubernetes.resources import DEPLOYMENTS
from tests.serving.samples import linear_onnx

register, deploy = map(dsl.job_template, ("register-model", "deploy-model"))


def test_a_run_registers_its_task_s_file_and_deploys_it_where_it_ran(argo, rig, runtime_image, tmp_path):
    @dsl.task(image=runtime_image)
    def train(encoded: str, model: dsl.OutputPath) -> None:
        import base64

        model.write_bytes(base64.b64decode(encoded))

    @dsl.pipeline
    def shipping(encoded: str) -> str:
        registered = register(model=train(encoded).outputs["model"], name="line")
        return deploy(model=registered.outputs["version"]).outputs["url"]

    client = Client(rig.server.url, rig.server.token)
    encoded = base64.b64encode(linear_onnx(tmp_path / "model.onnx", 3).read_bytes()).decode()
    run = client.run(shipping, {"encoded": encoded}, cluster="test")
    assert run.wait(check=False, progress=False, timeout=600).phase == "Succeeded", run.cause

    service = client.services.get("line")
    assert list(run.outputs.values()) == [service.address]
    assert client.models.version("line@1").lineage["run"]["id"] == run.id
    assert service.predict([[1, 1, 1, 1]]) == {"y": [[3, 3, 3, 3]]}
    assert len(rig.objects(DEPLOYMENTS)) == 1

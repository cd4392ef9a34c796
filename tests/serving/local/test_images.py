from tests.serving.local.conftest import ask


def test_with_an_engine_a_replica_runs_in_its_image_and_cannot_change_its_model(podman, monkeypatch, request):
    for name, value in podman.environment.items():
        monkeypatch.setenv(name, value)
    yard = request.getfixturevalue("yard")  # only now, so that it ends its replica while the variables still hold
    yard.lead(local_containers="podman")
    size = yard.register()["size"]
    folder = '"$(dirname "$CUBEYARD_MODEL_PATH")"'
    serve = f'busybox touch {folder}/new 2>&1; exec busybox httpd -f -p "$HOST:$PORT" -h {folder}'

    yard.start(model="churn", image=podman.busybox, command=["sh", "-c", serve], ready_path="/model.onnx")

    assert len(ask(yard.reach("Ready")[0], path="/model.onnx").content) == size
    yard.want(0)
    assert "Read-only file system" in yard.reach("Stopped")[0].log_tail

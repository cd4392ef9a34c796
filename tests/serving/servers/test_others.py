"""What TensorFlow Serving, TorchServe and vLLM are given."""

import ast
import json

import pytest
import yaml

from tests.serving.servers.planned import GPU, planned, signature_of, version_with

ROWS = signature_of({"x": ("FP32", [-1, 4])}, {"y": ("FP32", [-1, 4])})
SAVED = ("export/3/saved_model.pb", "export/3/variables/variables.index", "notes.txt")


def test_tensorflow_serving_finds_the_model_under_its_number_where_the_configuration_says():
    version = version_with("tensorflow", *SAVED, entry="export/3", signature=ROWS)
    plan = planned(version, server="tensorflow-serving", batching={"max_size": 8, "max_wait_ms": 2})
    assert plan.layout == {"model/7/saved_model.pb": SAVED[0], "model/7/variables/variables.index": SAVED[1]}
    models, batching = (" ".join(plan.generated[name].split()) for name in ("models.config", "batching.config"))
    assert 'name: "scores" base_path: "/model/model"' in models
    assert "max_batch_size { value: 8 } batch_timeout_micros { value: 2000 }" in batching
    files = {"--model_config_file=/model/models.config", "--batching_parameters_file=/model/batching.config"}
    assert files | {"--rest_api_port=8080"} <= set(plan.arguments)


def test_tensorflow_serving_joins_no_requests_of_unknown_shapes_and_has_an_image_for_gpus():
    plan = planned(version_with("tensorflow", *SAVED, entry="export/3"), server="tensorflow-serving", resources=GPU)
    assert (list(plan.generated), "--enable_batching=true" in plan.arguments) == (["models.config"], False)
    assert (plan.image.endswith("-gpu"), plan.environment) == (True, {"TF_FORCE_GPU_ALLOW_GROWTH": "true"})


def test_torchserves_archive_has_each_file_that_its_manifest_names():
    plan = planned(version_with("torchscript", "out/net.pt", signature=ROWS), server="torchserve", resources=GPU)
    model = json.loads(plan.generated["store/model/MAR-INF/MANIFEST.json"])["model"]
    assert plan.layout == {f"store/model/{model['serializedFile']}": "out/net.pt"}
    config = yaml.safe_load(plan.generated[f"store/model/{model['configFile']}"])
    assert (config["batchSize"], config["handler"]) == (64, {"signature": ROWS, "device": "cuda"})
    handler = ast.parse(plan.generated[f"store/model/{model['handler']}"], feature_version=(3, 9))
    assert len([node for node in handler.body if isinstance(node, ast.ClassDef)]) == 1  # or it takes none


def test_vllm_serves_a_whole_model_under_the_services_name_on_all_its_gpus():
    version = version_with("transformers", "config.json", entry=".")
    plan = planned(version, server="vllm", resources={"nvidia.com/gpu": "2"}, arguments=["--dtype=half"])
    assert plan.arguments[:2] == ["/model", "--served-model-name=scores"]
    assert plan.arguments[-1] == "--dtype=half"
    assert "--tensor-parallel-size=2" in plan.arguments


@pytest.mark.parametrize(("rank", "allowed"), [(4, 8), (16, 16), (17, 32)])
def test_vllm_serves_an_adapter_under_the_services_name_on_the_base_it_was_trained_on(rank, allowed):
    adapter = {"base": "owner/base", "revision": "abc123", "rank": rank}
    version = version_with("transformers", "adapter_config.json", entry=".", adapter=adapter)
    words = planned(version, server="vllm", resources=GPU).arguments
    assert words[:3] == ["owner/base", "--revision=abc123", "--served-model-name=scores-base"]
    assert f"--max-lora-rank={allowed}" in words
    assert json.loads(words[words.index("--lora-modules") + 1]) == {"name": "scores", "path": "/model"}

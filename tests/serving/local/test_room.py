from myapp.compute.capacity import GPU
from tests.serving.local.conftest import ask
from tests.serving.rig import ECHO, echo


def on_gpu(resources):
    """It answers with the GPUs that it was given."""
    fields = echo()
    fields["command"][-1] = ECHO.replace('"WORD"', '"CUDA_VISIBLE_DEVICES"')
    return fields | {"resources": resources}


def test_fractions_share_a_gpu_until_it_is_full_and_it_is_free_after_the_last(yard):
    yard.lead(local_gpus=2)
    yard.start("halves", 2, **on_gpu({GPU: "0.5"}))
    assert [ask(row).text for row in yard.reach("Ready", 2, "halves")] == ["0", "0"]
    yard.start("most", **on_gpu({GPU: "0.75"}))
    assert ask(yard.reach("Ready", name="most")[0]).text == "1"

    yard.start("whole", **on_gpu({"cubeyard/accelerator-memory": "8Gi"}))
    assert "asks for 1 GPU, and services, notebooks or shells hold 2 GPUs" in yard.waiting("whole").cause
    yard.want(3, "halves")
    assert "asks for 0.5 GPUs" in yard.waiting("halves").cause
    yard.start("rest", **on_gpu({GPU: "0.25"}))
    assert ask(yard.reach("Ready", name="rest")[0]).text == "1"

    yard.want(0, "halves")
    assert ask(yard.reach("Ready", name="whole")[0]).text == "0"

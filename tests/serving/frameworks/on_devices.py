"""Takes the runtimes through their paths on this machine's GPU, or else on its CPU, and prints what really computed.

It needs no pytest, server or network: `PYTHONPATH=. python tests/serving/frameworks/on_devices.py [onnx] [torch]
[language]`, with a Python that has numpy and, for each part, onnxruntime, torch, or transformers and peft.
"""

import logging
import os
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from cubeyard.serving.formats.found import ModelError
from cubeyard.serving.runtimes.devices import MEMORY_VARIABLE
from cubeyard.serving.runtimes.interface import LoadOptions, Sampling

RANDOM = np.random.default_rng(0)


def message(*fields):
    """Protobuf, from pairs of a field's number and its value, since the package `onnx` may be missing."""

    def varint(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)

    def field(number, value):
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        data = value.encode() if isinstance(value, str) else value
        return varint(number << 3 | 2) + varint(len(data)) + data

    return b"".join(field(*each) for each in fields)


def convolution(path, weights):
    """y = relu(conv(x)), with a kernel of one pixel, on FP32 [-1, 3, 8, 8]."""

    def tensor(name, channels):
        shape = message(*((1, message(size)) for size in ((2, "rows"), (1, channels), (1, 8), (1, 8))))
        return message((1, name), (2, message((1, message((1, 1), (2, shape))))))

    kernel = message(*((1, size) for size in (*weights.shape, 1, 1)), (2, 1), (8, "w"), (9, weights.tobytes()))
    nodes = [message((1, "x"), (1, "w"), (2, "c"), (4, "Conv")), message((1, "c"), (2, "y"), (4, "Relu"))]
    ends = [(11, tensor("x", 3)), (12, tensor("y", len(weights)))]
    graph = message(*((1, node) for node in nodes), (2, "check"), (5, kernel), *ends)
    path.write_bytes(message((1, 8), (7, graph), (8, message((2, 17)))))
    return path


def check_onnx(folder):
    import onnxruntime

    from cubeyard.serving.runtimes.onnx import load

    print(f"ONNX Runtime {onnxruntime.__version__} offers {onnxruntime.get_available_providers()}")
    first, second = RANDOM.normal(size=(2, 16, 3)).astype(np.float32)
    options, path = LoadOptions(cache=folder / "cache", max_batch_size=16), folder / "model.onnx"
    for title, weights in (("new", first), ("again", first), ("retrained", second), ("within 1 GiB", second)):
        os.environ[MEMORY_VARIABLE] = str(2**30) if "GiB" in title else ""
        began, model = time.monotonic(), load(convolution(path, weights), options)
        engines = len(list(folder.glob("cache/tensorrt/*/*.engine")))
        print(f"onnx, {title}: {model.provider}, loaded in {time.monotonic() - began:.1f} s, {engines} engines kept")
        assert model.can_batch
        for rows in (1, 16, 40):
            x = RANDOM.normal(size=(rows, 3, 8, 8)).astype(np.float32)
            expected = np.maximum(np.einsum("nchw,oc->nohw", x, weights), 0)
            np.testing.assert_allclose(model.predict({"x": x}, ["y"])["y"], expected, atol=2e-2)
    os.environ[MEMORY_VARIABLE] = ""
    check_demand(load, path, is_on_gpu=model.provider != "CPUExecutionProvider")
    assert load(path, LoadOptions(device="cpu")).provider == "CPUExecutionProvider"


def check_demand(load, path, *, is_on_gpu):
    try:
        outcome = load(path, LoadOptions(device="gpu")).provider
    except ModelError as error:
        outcome = error
    print(f"  with the device `gpu`: {outcome}")
    assert isinstance(outcome, str) == is_on_gpu


def check_torch(folder):
    import torch

    from cubeyard.serving.runtimes.torch import load

    nn, x = torch.nn, torch.randn(7, 3, 8, 8)
    network = nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU(), nn.Flatten(), nn.Linear(144, 2)).eval()
    torch.jit.save(torch.jit.script(network), folder / "scripted.pt")
    torch.jit.save(torch.jit.trace(network, x), folder / "traced.pt")
    program = torch.export.export(network, (x,), dynamic_shapes=({0: torch.export.Dim("rows")},))
    torch.export.save(program, folder / "exported.pt2")
    for name in ("scripted.pt", "traced.pt", "exported.pt2"):
        model = load(folder / name, LoadOptions())
        print(f"torch {torch.__version__}, {name}: {model.provider}")
        assert model.can_batch
        assert (model.provider == "cuda:0") == torch.cuda.is_available()
        found = model.predict({model.signature["inputs"][0]["name"]: x.numpy()}, ["output_0"])
        np.testing.assert_allclose(found["output_0"], network(x).detach(), atol=5e-3)
    check_demand(load, folder / name, is_on_gpu=torch.cuda.is_available())
    if torch.cuda.is_available():
        torch.jit.save(torch.jit.script(nn.Linear(4096, 8192)), folder / "large.pt")  # 128 MiB
        os.environ[MEMORY_VARIABLE], outcome = str(64 * 2**20), None
        torch.cuda.empty_cache()
        try:
            load(folder / "large.pt", LoadOptions())
        except ModelError as error:
            outcome = error
        finally:
            os.environ[MEMORY_VARIABLE] = ""
            torch.cuda.set_per_process_memory_fraction(1.0)
        print(f"  beyond its memory: {outcome}")
        assert "memory" in str(outcome)


def byte_tokenizer():
    from tokenizers import ByteLevelBPETokenizer, Tokenizer
    from transformers import PreTrainedTokenizerFast

    learned = ByteLevelBPETokenizer()
    learned.train_from_iterator([""], 257, show_progress=False, special_tokens=["<end>"])
    return PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_str(learned.to_str()), eos_token="<end>")


def architectures():
    """The first two share a batch. The others have caches or positions that cannot be padded, and take turns."""
    import transformers

    common = {"vocab_size": 257, "eos_token_id": 0, "bos_token_id": 0, "initializer_range": 0.5}
    sizes = {"hidden_size": 32, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "intermediate_size": 64}
    return {
        "llama": transformers.LlamaConfig(**common, **sizes, **heads),
        "gpt2": transformers.GPT2Config(**common, n_embd=32, n_layer=2, n_head=2),
        "mistral": transformers.MistralConfig(**common, **sizes, **heads, sliding_window=16),
        "bloom": transformers.BloomConfig(**common, **sizes, n_head=2),
        "mamba": transformers.MambaConfig(**common, **sizes, tie_word_embeddings=False),
    }


def check_language(folder):
    import peft
    import torch
    from transformers import AutoModelForCausalLM

    from cubeyard.serving.runtimes.transformers import load
    from cubeyard.serving.runtimes.transformers.generating import LanguageModel

    torch.manual_seed(0)
    tokenizer, device = byte_tokenizer(), "cuda:0" if torch.cuda.is_available() else "cpu"
    prompts = {"a": 30, "A longer prompt. " * 3: 12, "你好": 40, "Read in two parts. " * 30: 20, "Short": 3}

    def answers(served, **sampling):
        def answer(prompt):
            pieces = served.generate(prompt, Sampling(max_tokens=prompts[prompt], **sampling), lambda: True)
            return "".join(piece.text for piece in pieces)

        with ThreadPoolExecutor(len(prompts)) as pool:
            return list(pool.map(answer, prompts))

    def own_answer(model, prompt):
        tokens = torch.tensor([tokenizer(prompt).input_ids], device=device)
        made = model.generate(tokens, max_new_tokens=prompts[prompt], do_sample=False, pad_token_id=0)
        return tokenizer.decode(made[0, tokens.shape[1] :], skip_special_tokens=True)

    wrong = []
    for name, config in architectures().items():
        model = AutoModelForCausalLM.from_config(config).eval()
        for part in (model, tokenizer):
            part.save_pretrained(folder / name)
        # In float32, where rounding does not change which token wins.
        served = LanguageModel(model.to(device), tokenizer)
        is_same = answers(served, temperature=0) == [own_answer(model, prompt) for prompt in prompts]
        first, again, other = (answers(served, seed=seed, top_p=0.9) for seed in (1, 1, 2))
        repeats = first == again != other
        print(f"language, {name}: {served.provider}, as Transformers answers: {is_same}, a seed repeats: {repeats}")
        wrong += [] if is_same and repeats else [name]
    base = AutoModelForCausalLM.from_pretrained(folder / "llama")
    tuned = peft.get_peft_model(base, peft.LoraConfig(task_type="CAUSAL_LM", init_lora_weights=False))
    tuned.save_pretrained(folder / "adapter")
    plain, adapted = (load(folder / name, LoadOptions()) for name in ("llama", "adapter"))
    assert plain.provider == adapted.provider == device
    assert answers(plain, temperature=0) != answers(adapted, temperature=0)
    assert any(answers(adapted, presence_penalty=1, frequency_penalty=1))
    print(f"language, a folder and an adapter as the server loads them: {adapted.provider}")
    assert not wrong, wrong


if __name__ == "__main__":
    logging.basicConfig(format="  log: %(message)s", stream=sys.stdout)
    logging.getLogger("cubeyard").setLevel(logging.INFO)
    failed = []
    for part in sys.argv[1:] or ("onnx", "torch", "language"):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                globals()[f"check_{part}"](Path(scratch))
            except Exception:  # the other parts still have something to tell
                traceback.print_exc()
                failed.append(part)
    sys.exit(f"Failed: {', '.join(failed)}." if failed else print("All is well."))

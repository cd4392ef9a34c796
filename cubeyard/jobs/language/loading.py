"""Makes the tokenizer and the model that a task begins with."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer, Tokenizer

from cubeyard.jobs.errors import JobError, first_line, listed, quoted
from cubeyard.jobs.language.lines import DataFile
from cubeyard.jobs.language.settings import Job, Lora, Shape
from cubeyard.jobs.language.sources import Source

_END = "<|endoftext|>"


def load_tokenizer(job: Job, sources: Sequence[Source]) -> Any:
    if job.shape:
        return _new_tokenizer(job.shape, DataFile(job.data, job.data_name))
    source = next((each for each in reversed(sources) if any(Path(each.folder).glob("tokenizer*"))), sources[0])
    with _explained(source):
        tokenizer = transformers.AutoTokenizer.from_pretrained(source.folder, **_local(job))
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # which is what Transformers makes of no files
        raise JobError(f"{source.title} has no tokenizer: save that into the same folder.")
    if tokenizer.eos_token_id is None:
        raise JobError(f"{source.title} has no token that ends a text, so it is no causal language model.")
    return tokenizer


def load_config(job: Job, source: Source) -> Any:
    with _explained(source):
        config = transformers.AutoConfig.from_pretrained(source.folder, **_local(job))
    # BERT also loads as a causal model, and would then see the very token that it is to predict.
    sees_ahead = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False)
    if config.is_encoder_decoder or sees_ahead:
        raise JobError(f"{source.title} is of the type {quoted(config.model_type)}, not a causal language model.")
    return config


def new_config(job: Job, shape: Shape, tokenizer: Any) -> Any:
    return transformers.LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=shape.width,
        intermediate_size=3 * shape.width,
        num_hidden_layers=shape.layers,
        num_attention_heads=shape.heads,
        max_position_embeddings=job.max_length,
        tie_word_embeddings=True,
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
    )


def load_model(job: Job, sources: Sequence[Source], config: Any, precision: str) -> Any:
    """Weights that are trained stay in float32, where a small update is not rounded away."""
    kind = transformers.AutoModelForCausalLM
    if job.method == "scratch":
        return kind.from_config(config, dtype=torch.float32, trust_remote_code=job.trust_code)
    with _explained(base := sources[0]):
        model, report = kind.from_pretrained(
            base.folder,
            config=config,
            dtype=torch.float32 if job.method == "full" else getattr(torch, precision),
            use_safetensors=None if job.allow_pickle else True,
            ignore_mismatched_sizes=True,  # so that they are reported, and named below
            output_loading_info=True,
            **_local(job),
        )
    if missing := sorted(report["missing_keys"]):
        raise JobError(f"{base.title} lacks weights that a causal language model needs, such as {listed(missing[:3])}.")
    if misfits := sorted(name for name, *_ in report["mismatched_keys"]):
        raise JobError(f"{base.title} has weights that do not fit its config.json, such as {listed(misfits[:3])}.")
    for adapter in sources[1:]:
        from peft import PeftModel

        with _explained(adapter):
            model = PeftModel.from_pretrained(model, adapter.folder, torch_device="cpu").merge_and_unload()
        model.requires_grad_(True)
    return with_lora(model, job.lora) if job.lora else model


def with_lora(model: Any, lora: Lora) -> Any:
    from peft import LoraConfig, get_peft_model

    names = [name for name, _ in model.named_modules()]
    for wanted in lora.modules:
        if not any(f".{name}".endswith(f".{wanted}") for name in names):
            linear = (torch.nn.Linear, transformers.pytorch_utils.Conv1D)
            known = {name.rpartition(".")[2] for name, each in model.named_modules() if isinstance(each, linear)}
            raise JobError(f"The model has no module {quoted(wanted)}; its linear ones are {listed(sorted(known))}.")
    config = LoraConfig(
        task_type="CAUSAL_LM",
        r=lora.rank,
        lora_alpha=lora.alpha,
        lora_dropout=lora.dropout,
        target_modules=list(lora.modules) or "all-linear",
    )
    warnings.filterwarnings("ignore", "fan_in_fan_out")  # PEFT sets it right by itself
    try:
        return get_peft_model(model, config)
    except ValueError as error:
        raise JobError(f"LoRA cannot adapt those modules: {first_line(error)}.") from None


def _new_tokenizer(shape: Shape, data: DataFile) -> Any:
    """Over bytes, so that it also takes text in scripts that the data lacks."""
    texts = (
        text
        for each in data.examples()
        for text in (each.prompt + each.text, *(message.content for message in each.messages))
    )
    learned = ByteLevelBPETokenizer()
    learned.train_from_iterator(texts, shape.vocabulary, show_progress=False, special_tokens=[_END])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(learned.to_str()), eos_token=_END, pad_token=_END
    )


def _local(job: Job) -> dict[str, bool]:
    """Without an explicit False, Transformers would ask on standard input whether to run a model's code."""
    return {"trust_remote_code": job.trust_code, "local_files_only": not job.trust_code}


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # each kind of file has its own reader, and tokenizers raises plain exceptions
        if "trust_remote_code" in str(error):
            raise JobError(f"{source.title} needs its own Python code: set `trust_code` if you trust it.") from None
        raise JobError(f"{source.title} cannot be loaded: {first_line(error)}.") from None

"""What each process of a task does."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch

from cubeyard.dsl.runtime.reporting import log_metrics
from cubeyard.jobs.errors import JobError, counted
from cubeyard.jobs.language.checkpoints import Checkpoints
from cubeyard.jobs.language.lines import DataFile
from cubeyard.jobs.language.loading import load_config, load_model, load_tokenizer, new_config
from cubeyard.jobs.language.ranks import Ranks
from cubeyard.jobs.language.saving import describe, identity_of, save_model
from cubeyard.jobs.language.scoring import score
from cubeyard.jobs.language.settings import Job, Training
from cubeyard.jobs.language.sources import Source
from cubeyard.jobs.language.stepping import Stepper
from cubeyard.jobs.language.telling import say, tell
from cubeyard.jobs.language.tokenizing import Rows, read_rows
from cubeyard.jobs.language.training import train


def main(settings: str, sources: str) -> None:
    job = Job.load(settings)
    try:
        work = _Work(job, [Source(*each) for each in json.loads(sources)])
        if job.training:
            work.train(job.training)
        else:
            work.evaluate()
    except torch.OutOfMemoryError:
        advice = ", set `recompute`, or use LoRA" if job.training else ""
        raise JobError(f"The GPU ran out of memory: lower `micro_batch_size` or `max_length`{advice}.") from None


class _Work:
    def __init__(self, job: Job, sources: Sequence[Source]) -> None:
        self._job, self._sources, self._ranks = job, sources, Ranks(job.precision)
        config = load_config(job, sources[0]) if sources else None
        self._tokenizer = load_tokenizer(job, sources)
        self._config: Any = new_config(job, job.shape, self._tokenizer) if job.shape else config
        self._data = self._rows(job.data, job.data_name)
        own = [self._data.digest, [each.commit for each in sources]]
        if self._ranks.of_first(own) != own:
            raise JobError("The data or the model changed while the workers were reading it: retry the task.")

    def evaluate(self) -> None:
        job, ranks, model = self._job, self._ranks, self._model()
        tell(f"Evaluating {model.num_parameters():,} parameters {ranks}.")
        found = score(model, self._data.rows, job.micro_batch_size, ranks)
        ranks.leave()
        amount = counted(found.tokens, "token")
        tell(f"The loss is {found.loss:.4f} and the perplexity {found.perplexity:.2f}, over {amount}.")
        if ranks.is_first:
            log_metrics({"loss": found.loss, "perplexity": found.perplexity, "tokens": found.tokens})
            Path(job.loss_to).write_text(str(found.loss))
            Path(job.perplexity_to).write_text(str(found.perplexity))

    def train(self, training: Training) -> None:
        job, ranks, data = self._job, self._ranks, self._data
        held_out = self._rows(training.validation, "validation data") if training.validation else None
        torch.manual_seed(training.seed)
        model = self._model()
        stepper = Stepper(model, data.rows, training, job.micro_batch_size, ranks)
        identity = ranks.of_first(identity_of(job, training, self._sources, data) if ranks.is_first else {})
        trained, parameters = sum(each.numel() for each in stepper.weights.values()), model.num_parameters()
        tell(f"Training {trained:,} of {parameters:,} parameters for {counted(stepper.steps, 'step')} {ranks}.")
        checkpoints = Checkpoints(training.checkpoints, identity, stepper.steps, ranks)
        validate = partial(score, model, held_out.rows, job.micro_batch_size, ranks) if held_out else None
        metrics = train(stepper, checkpoints, training.checkpoint_steps, validate, ranks)
        ranks.leave()
        if not ranks.is_first:
            return
        facts = {
            "chat": bool(self._tokenizer.chat_template),
            "training": {name: value for name, value in identity.items() if name not in ("model", "data")}
            | {"steps": stepper.steps, "precision": ranks.precision, "processes": ranks.size},
            "data": {"examples": data.examples, "tokens": sum(row.targets for row in data.rows), "digest": data.digest},
        }
        save_model(model, self._tokenizer, job, self._sources, Path(training.model_to))
        describe(Path(training.model_to), job, self._sources, facts, metrics)
        Path(job.loss_to).write_text(str(metrics.get("held-out-loss", metrics["loss"])))
        checkpoints.close()

    def _rows(self, path: str, what: str) -> Rows:
        positions = getattr(self._config.get_text_config(), "max_position_embeddings", None) or 0
        length = min(self._job.max_length, positions) if positions > 1 else self._job.max_length
        found = read_rows(DataFile(path, what), self._tokenizer, length)
        targets = counted(sum(row.targets for row in found.rows), "token")
        say(f"The {what} makes {counted(len(found.rows), 'row')} of up to {length} tokens. The loss counts {targets}.")
        return found

    def _model(self) -> Any:
        return load_model(self._job, self._sources, self._config, self._ranks.precision).to(self._ranks.device)

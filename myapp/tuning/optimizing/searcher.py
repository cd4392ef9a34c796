"""Optuna's study, built in memory from our rows. Drop it whenever what it was asked could not be stored."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import optuna
from optuna.samplers import BaseSampler, RandomSampler
from optuna.storages import InMemoryStorage
from optuna.study import StudyDirection
from optuna.trial import TrialState

from cubeyard.tuning.spec import StudySpec
from myapp.tuning.models import UNDER_WAY, Trial
from myapp.tuning.optimizing.algorithms import new_pruner, new_sampler, seed_for
from myapp.tuning.optimizing.space import distribution_of, text_of, value_of

_SAMPLER_ATTEMPTS = 3
"""After so many draws that are under way already, chance decides."""
_MOST_ATTEMPTS = 2000
"""Then it repeats one: a narrow range has few floats, and a log scale has steps that it all but never reaches."""
_KEPT_NOTES = ("cma:", "completed_rung_")
"""What else Optuna notes on a trial, it can do without."""


class Searcher:
    """A trial's id in Optuna's storage is its number, since the storage has no other study."""

    def __init__(self, spec: StudySpec) -> None:
        self._spec, self._parameters = spec, spec["parameters"]
        self._distributions = {name: distribution_of(each) for name, each in self._parameters.items()}
        self._storage, self._pruner, self._count = InMemoryStorage(), new_pruner(spec), 0
        self._name = f"seed {spec['sampler']['seed']}"  # Hyperband picks a trial's bracket by it
        directions = [StudyDirection[each["direction"].upper()] for each in spec["objectives"]]
        self._id = self._storage.create_new_study(directions, self._name)
        self._grid = new_sampler(spec, 0) if spec["sampler"]["name"] == "grid" else None

    def learn(self, trial: Trial) -> None:
        """Takes new trials in the order of their numbers, and any trial again."""
        if trial.number == self._count:
            self._add()
            self._set_parameters(trial.number, trial.parameters)
            for key, value in trial.notes.get("study", {}).items():
                self._storage.set_study_system_attr(self._id, key, value)
        if self._storage.get_trial(trial.number).state.is_finished():
            return
        for key, value in trial.notes.get("trial", {}).items():
            self._storage.set_trial_system_attr(trial.number, key, value)
        for step, value in self._new_points(trial.number, trial.curves):
            self._storage.set_trial_intermediate_value(trial.number, step, value)
        if trial.state == "succeeded":
            values = [trial.metrics[each["metric"]] for each in self._spec["objectives"]]
            self._storage.set_trial_state_values(trial.number, TrialState.COMPLETE, values)
        elif trial.state not in UNDER_WAY:
            state = TrialState.PRUNED if trial.state == "pruned" else TrialState.FAIL
            self._storage.set_trial_state_values(trial.number, state)

    def draw(self, under_way: Collection[Mapping[str, str]]) -> dict[str, str]:
        """The next trial's parameters, which differ from those under way if it can find any that do."""
        number = self._add()
        for attempt in range(_MOST_ATTEMPTS):
            seed = seed_for(self._spec, number, attempt)
            own = attempt < _SAMPLER_ATTEMPTS
            texts = self._sample((self._grid or new_sampler(self._spec, seed)) if own else RandomSampler(seed), number)
            if texts not in under_way:
                break
        self._set_parameters(number, texts)
        return texts

    def step_to_prune_at(self, number: int, curves: Mapping[str, Sequence[Sequence[Any]]]) -> int | None:
        """Judges each new point in its turn, so the verdict does not depend on how often the log is read."""
        study = self._study(RandomSampler())
        for step, value in self._new_points(number, curves):
            self._storage.set_trial_intermediate_value(number, step, value)
            if self._pruner.prune(study, self._storage.get_trial(number)):
                return step
        return None

    def notes(self, number: int) -> dict[str, Any]:
        own = self._storage.get_trial(number).system_attrs
        kept = {key: value for key, value in own.items() if key.startswith(_KEPT_NOTES)}
        notes = {"trial": kept, "study": dict(self._storage.get_study_system_attrs(self._id))}
        return {part: values for part, values in notes.items() if values}

    def _add(self) -> int:
        self._count += 1
        return self._storage.create_new_trial(self._id)

    def _study(self, sampler: BaseSampler) -> optuna.Study:
        """A new one each time, since it keeps the trials that it has seen."""
        return optuna.Study(self._name, self._storage, sampler, self._pruner)

    def _sample(self, sampler: BaseSampler, number: int) -> dict[str, str]:
        """As `Study.ask` does, but a draw that is not wanted leaves no trial behind."""
        study = self._study(sampler)
        sampler.before_trial(study, self._storage.get_trial(number))
        trial = self._storage.get_trial(number)
        drawn = sampler.sample_relative(study, trial, sampler.infer_relative_search_space(study, trial))
        for name, distribution in self._distributions.items():
            if name not in drawn:
                chooser = RandomSampler() if distribution.single() else sampler  # not all can draw from one value
                drawn[name] = chooser.sample_independent(study, trial, name, distribution)
        return {name: text_of(parameter, drawn[name]) for name, parameter in self._parameters.items()}

    def _set_parameters(self, number: int, texts: Mapping[str, str]) -> None:
        for name, distribution in self._distributions.items():
            value = distribution.to_internal_repr(value_of(self._parameters[name], texts[name]))
            self._storage.set_trial_param(number, name, value, distribution)

    def _new_points(self, number: int, curves: Mapping[str, Sequence[Sequence[Any]]]) -> Iterator[tuple[int, float]]:
        if "pruner" in self._spec and (curve := curves.get(self._spec["objectives"][0]["metric"])):
            last = self._storage.get_trial(number).last_step
            yield from ((step, value) for step, value in zip(*curve, strict=True) if last is None or step > last)

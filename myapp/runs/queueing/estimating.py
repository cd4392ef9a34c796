"""Reads a run's demand from its document. Where it cannot know, it errs on the large side."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError
from typing import Any, NamedTuple, cast

from cubeyard.dsl.literals import TITLE, unescape
from cubeyard.dsl.names import ACCELERATOR_MODEL
from cubeyard.workflow.depends import task_depends
from cubeyard.workflow.gangs import GangError
from cubeyard.workflow.library import Library, effective_spec, referenced_kind, with_defaults
from cubeyard.workflow.models import Template
from cubeyard.workflow.normalizing import normalized
from myapp.compute.capacity import CPU
from myapp.compute.kubernetes.accelerators import is_device
from myapp.compute.kubernetes.manifests.pods import is_pod
from myapp.engine.diagnosis import excerpt
from myapp.engine.loops import is_loop, item_variable
from myapp.engine.scope import Scope
from myapp.runs.queueing.amounts import ONE, PODS, Load, rounded_up
from myapp.runs.queueing.demand import NOMINAL_CPU, Demand
from myapp.runs.queueing.foresight import Values, filled, inputs_of, is_skipped, known_items, workflow_scope
from myapp.runs.queueing.gang_needs import members_of
from myapp.runs.queueing.layering import dag_profile
from myapp.runs.queueing.profiles import MANY, Profile, capped, in_turn, of_task, peak, repeated, together
from myapp.runs.queueing.task_needs import Needs

_Fields = Mapping[str, Any]
_DAEMONS = "daemons"
_WHOLE = "whole "
_ITEMS_READ = 200
_CALLS_IN_DETAIL = 2000
_MOST_CALLS = 20_000
_DEEPEST = 50
_NOTHING: Profile = {}


class _Use(NamedTuple):
    passing: Profile = _NOTHING
    """Over when the step is."""
    lasting: Profile = _NOTHING
    """Daemons, which stay until the template around the step ends."""
    nested: bool = False


@dataclass(frozen=True, eq=False)
class _Found:
    template: _Fields
    siblings: Sequence[_Fields]
    """The templates that its steps name."""


class _TooIntricateError(Exception):
    pass


def estimate(workflow: _Fields, library: Sequence[_Fields]) -> Demand:
    """For a Workflow that has passed validation, and the templates that it refers to."""
    return _Estimate(normalized(workflow), [normalized(each) for each in library]).demand()


class _Estimate:
    def __init__(self, workflow: _Fields, library: list[dict[str, Any]]) -> None:
        self._library = Library(library)
        self._spec: _Fields = effective_spec(workflow, self._library)
        self._specs = [self._spec, *(each["spec"] for each in library if each["kind"].endswith("WorkflowTemplate"))]
        self._scope = workflow_scope(self._spec)
        self._by_name: dict[int, dict[str, _Fields]] = {}
        self._known: dict[tuple[int, Values], _Use] = {}
        self._entered: dict[int, _Use] = {}
        """The templates being read, and what a recursive call of each is taken to use."""
        self._recursive: set[int] = set()
        self._calls = 0
        self._known_width = 1
        self._largest: dict[str, tuple[str, int]] = {}
        self._unsure: set[str] = set()
        self._bare_fractions: set[str] = set()
        self._models: set[tuple[str, str]] = set()
        self._timed_waits = False
        self._gangs: dict[str, tuple[str, tuple[tuple[Load, int], ...]]] = {}
        self._bad_gang: tuple[str, ...] = ()

    def demand(self) -> Demand:
        spec, own = self._spec, self._spec.get("templates", ())
        root = {
            "template": spec.get("entrypoint", ""),
            **{k: spec[k] for k in ("arguments", "hooks", "onExit") if k in spec},
        }
        try:
            use = self._call(root, own, self._scope)
            profile = together([use.passing, use.lasting])
        except (_TooIntricateError, CycleError):
            profile = repeated(in_turn(together(self._task(each, self._scope, "")[:2]) for each in self._all()), MANY)
        if spec.get("parallelism", 0) > 0:
            profile = capped(profile, spec["parallelism"])
        loads = (load for _, kinds in self._gangs.values() for load, _ in kinds)
        in_parts = {name for load in loads for name, amount in load.items() if is_device(name) and amount % ONE}
        return Demand(
            profile={name: own for name, own in profile.items() if name != _DAEMONS and not name.startswith(_WHOLE)},
            fewest_pods=peak(profile.get(_DAEMONS, ()), MANY) + 1,
            known_width=self._known_width,
            largest=self._largest,
            unsure=tuple(sorted(self._unsure)),
            bare_fractions=tuple(sorted(self._bare_fractions)),
            models=tuple(sorted(self._models)),
            timed_waits=self._timed_waits,
            gangs=tuple(self._gangs.values()),
            in_whole_devices={name: profile[_WHOLE + name] for name in in_parts if _WHOLE + name in profile},
            bad_gang=self._bad_gang,
        )

    def _all(self) -> Iterator[_Fields]:
        pending = [template for spec in self._specs for template in spec.get("templates", ())]
        while pending:
            yield (template := pending.pop())
            pending += (step["inline"] for step in _steps_of(template) if "inline" in step)

    def _step(self, step: Any, siblings: Sequence[_Fields], scope: Scope, at_once: int) -> _Use:
        if is_skipped(step, scope):
            return _Use()
        if not is_loop(step):
            return self._call(step, siblings, scope)
        items = known_items(step, scope)
        if (width := min(MANY if items is None else len(items), at_once)) < MANY:
            self._known_width = max(self._known_width, width)
        if items is None or len(items) > _ITEMS_READ or self._calls > _CALLS_IN_DETAIL:
            uses, count = [self._call(step, siblings, scope)], MANY if items is None else len(items)
        else:
            # An item of `withItems` may hold tags of its own, which stay unknown.
            scopes = (scope.with_variables(item=item_variable(item)) for item in items)
            uses, count = (
                [self._call(step, siblings, each) for each in scopes if not is_skipped(step, each)],
                len(items),
            )
            if count <= at_once:
                return _side_by_side(uses)
        passing, lasting = in_turn(use.passing for use in uses), in_turn(use.lasting for use in uses)
        count = min(count, at_once)
        return _Use(repeated(passing, count), repeated(lasting, count), any(use.nested for use in uses))

    def _call(self, step: _Fields, siblings: Sequence[_Fields], scope: Scope) -> _Use:
        self._calls += 1
        if self._calls > _MOST_CALLS or len(self._entered) > _DEEPEST:
            raise _TooIntricateError
        uses = [
            self._enter(found, inputs_of(found.template, step.get("arguments", {}), scope, self._scope), step)
            for found in self._targets(step, siblings, scope)
        ]
        use = _Use(in_turn(u.passing for u in uses), in_turn(u.lasting for u in uses), any(u.nested for u in uses))
        hooks = {**step.get("hooks", {}), **({"exit": {"template": step["onExit"]}} if step.get("onExit") else {})}
        if not hooks:
            return use
        hooked = {event: self._call(hook, siblings, scope) for event, hook in hooks.items()}
        last = hooked.pop("exit", _Use())
        main = _Use(in_turn([use.passing, last.passing]), together([use.lasting, last.lasting]), nested=True)
        return _side_by_side([main, *hooked.values()])

    def _targets(self, step: _Fields, siblings: Sequence[_Fields], scope: Scope) -> Iterator[_Found]:
        """More than one if the name is only known when it runs."""
        if "inline" in step:
            yield _Found(step["inline"], siblings)
            return
        name, places = filled(step.get("template", ""), scope), [siblings]
        if reference := step.get("templateRef"):
            kind, holder = referenced_kind(reference), filled(reference.get("name", ""), scope)
            documents = (
                self._library.find(kind, each) for each in (self._library.names(kind) if "{{" in holder else [holder])
            )
            name = filled(reference.get("template", ""), scope)
            places = [document["spec"].get("templates", ()) for document in documents if document]
        for templates in places:
            if id(templates) not in self._by_name:
                self._by_name[id(templates)] = {each.get("name", ""): each for each in templates}
            named = self._by_name[id(templates)]
            yield from (_Found(named[each], templates) for each in (named if "{{" in name else [name]) if each in named)

    def _enter(self, found: _Found, inputs: Values, step: _Fields) -> _Use:
        key = id(found.template)
        if key in self._entered:
            self._recursive.add(key)
            return self._entered[key]
        if (key, inputs) in self._known:
            return self._known[key, inputs]
        self._entered[key] = _Use(nested=True)
        use = self._body(found, inputs, step)
        if key in self._recursive:
            # If a level more adds nothing, the levels take turns. Otherwise there is no telling how wide it grows.
            self._entered[key] = once = self._body(found, (), step)
            twice = self._body(found, (), step)
            use = twice if twice == once else _Use(repeated(twice.passing, MANY), nested=True)
            self._recursive.remove(key)
        del self._entered[key]
        if not self._recursive:
            self._known[key, inputs] = use
        return use

    def _body(self, found: _Found, inputs: Values, step: _Fields) -> _Use:
        template, scope = found.template, self._scope.with_variables(inputs={"parameters": dict(inputs)})
        if "dag" not in template and "steps" not in template:
            return self._task(template, scope, step.get("name", ""))
        # Argo starts all steps at once unless it finds the limit under the template's name, without the defaults.
        at_once = template["parallelism"] if template.get("parallelism", 0) > 0 and "inline" not in step else MANY
        uses = {each["name"]: self._step(each, found.siblings, scope, at_once) for each in _steps_of(template)}
        if "dag" in template:
            tasks = {task["name"]: task for task in template["dag"].get("tasks", ())}
            after = {name: task_depends(task, tasks).tasks for name, task in tasks.items()}
            passing = dag_profile({name: use.passing for name, use in uses.items()}, after)
        else:
            passing = in_turn(together(uses[each["name"]].passing for each in row) for row in template["steps"])
        if not any(use.nested for use in uses.values()):
            passing = capped(passing, at_once)
        return _Use(together([passing, *(use.lasting for use in uses.values())]), nested=True)

    def _task(self, written: _Fields, scope: Scope, step_name: str) -> _Use:
        template = with_defaults(cast(Template, written), self._spec.get("templateDefaults"))
        if template.get("suspend", {}).get("duration") not in (None, "", "0"):
            self._timed_waits = True
        if not is_pod(template):
            return _Use()
        patches = [
            filled(text, scope) for text in (self._spec.get("podSpecPatch"), template.get("podSpecPatch")) if text
        ]
        annotations = {name: filled(str(text), scope) for name, text in template.get("annotations", {}).items()}
        written_title = template.get("annotations", {}).get(TITLE, "")
        title = excerpt(unescape(written_title) or step_name or template.get("name", ""), 80)
        try:
            members = members_of(template, annotations, self._spec.get("podResources", {}), patches)
        except GangError as error:
            self._bad_gang = self._bad_gang or (f"in {title}, {error.cause}", error.fix)
            return _Use()
        kinds = tuple(({**needs.load, PODS: ONE}, size) for needs, size in members)
        if sum(size for _, size in kinds) > 1:
            self._gangs.setdefault(repr(kinds), (title, kinds))
        load: Counter[str] = Counter()
        for (needs, _), (own, size) in zip(members, kinds, strict=True):
            self._note(title, needs, own, annotations.get(ACCELERATOR_MODEL, ""))
            load.update({name: amount * size for name, amount in {CPU: NOMINAL_CPU, **own}.items()})
            load.update({_WHOLE + name: rounded_up(own[name]) * size for name in filter(is_device, own)})
        return _Use(lasting=of_task({**load, _DAEMONS: 1})) if template.get("daemon") else _Use(of_task(load))

    def _note(self, title: str, needs: Needs, load: Load, model: str) -> None:
        for name, amount in load.items():
            if amount > self._largest.get(name, ("", 0))[1]:
                self._largest[name] = (title, amount)
        self._unsure |= needs.unsure
        self._bare_fractions |= needs.bare_fractions
        if model and "{{" not in model:
            self._models |= {(name, excerpt(model, 63)) for name in load if is_device(name)}


def _steps_of(template: _Fields) -> list[_Fields]:
    return [*template.get("dag", {}).get("tasks", ()), *(step for row in template.get("steps", ()) for step in row)]


def _side_by_side(uses: Sequence[_Use]) -> _Use:
    return _Use(together(u.passing for u in uses), together(u.lasting for u in uses), any(u.nested for u in uses))

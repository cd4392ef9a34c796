"""Random DAGs with random failures, against a model that shares no code with the engine."""

import random
from dataclasses import dataclass, field

import pytest

from tests.engine.simulation import Simulation

BAD = ("Failed", "Error")
CODES = {"Succeeded": "0", "Failed": "1", "Error": "error"}


@dataclass
class Task:
    name: str
    needs: list
    """Pairs of an earlier task and what is asked of it."""
    any_of: bool
    enabled: bool
    retries: int
    outcomes: list
    """For each item, what each attempt comes to."""
    looped: bool
    seconds: int
    starts: dict = field(default_factory=dict)


def random_tasks(chance):
    tasks = []
    for index in range(chance.randint(1, 9)):
        earlier = chance.sample(tasks, chance.randint(0, min(3, len(tasks))))
        asked = ["", "", "", "", ".Succeeded", ".Failed", ".Errored", ".Omitted", ".Skipped"]
        looped = chance.random() < 0.25
        outcomes = [
            chance.choices(["Succeeded", "Failed", "Error"], [6, 3, 1], k=3)
            for _ in range(chance.randint(1, 3) if looped else 1)
        ]
        needs = [(task.name, chance.choice(asked)) for task in earlier]
        enabled = looped or chance.random() > 0.1
        retries, seconds = chance.choice([0, 0, 1, 2]), chance.randint(1, 4)
        tasks.append(Task(f"t{index}", needs, chance.random() < 0.3, enabled, retries, outcomes, looped, seconds))
    return tasks


def expected(tasks):
    """Each task's phase, the names of the attempts that run, and whether the DAG succeeds."""
    phases, attempts, branch_failed = {}, [], {}
    for task in tasks:
        met = [
            phases[name] in {"": ("Succeeded", "Skipped"), ".Errored": ("Error",)}.get(asked, (asked[1:],))
            for name, asked in task.needs
        ]
        if met and not (any(met) if task.any_of else all(met)):
            phases[task.name] = "Omitted"
        elif not task.enabled:
            phases[task.name] = "Skipped"
        else:
            ends = []
            for index, outcomes in enumerate(task.outcomes):
                count = next((n + 1 for n in range(task.retries) if outcomes[n] != "Failed"), task.retries + 1)
                attempts += [attempt_name(task, index, number) for number in range(count)]
                ends.append(outcomes[count - 1])
            phases[task.name] = next((end for end in reversed(ends) if end in BAD), "Succeeded")
        ran = phases[task.name] not in ("Omitted", "Skipped")
        branch_failed[task.name] = phases[task.name] in BAD if ran else any(branch_failed[n] for n, _ in task.needs)
    leaves = phases.keys() - {name for task in tasks for name, _ in task.needs}
    return phases, attempts, not any(branch_failed[leaf] for leaf in leaves)


def attempt_name(task, index, number):
    return f".{task.name}" + (f"({index}:{index})" if task.looped else "") + (f"({number})" if task.retries else "")


def simulation_of(tasks, chance, parallelism):
    body = {"container": {"image": "i", "command": ["c"]}}
    templates = [{"name": f"retry{n}", **body, **({"retryStrategy": {"limit": n}} if n else {})} for n in range(3)]
    dag = [
        {"name": task.name, "template": f"retry{task.retries}", "when": str(task.enabled).lower()}
        | {"depends": (" || " if task.any_of else " && ").join(name + asked for name, asked in task.needs)}
        | ({"withSequence": {"count": len(task.outcomes)}} if task.looped else {})
        for task in chance.sample(tasks, len(tasks))
    ]
    main, spec = {"name": "main", "dag": {"tasks": dag}}, {}
    chance.choice([main, spec])["parallelism"] = parallelism
    run = Simulation({**spec, "templates": [main, *templates]}, restart=lambda: chance.random() < 0.15)
    for task in tasks:
        for index, outcomes in enumerate(task.outcomes):
            for number in range(task.retries + 1):
                does = [f"exit={CODES[outcomes[number]]}", f"takes={task.seconds}"]
                run.overrides[attempt_name(task, index, number)] = does
    return run


@pytest.mark.parametrize("batch", range(8))
def test_the_engine_agrees_with_the_model_whenever_it_is_restarted(batch):
    for seed in range(batch * 50, batch * 50 + 50):
        chance = random.Random(seed)
        tasks, parallelism = random_tasks(chance), chance.choice([0, 0, 1, 2])
        run = simulation_of(tasks, chance, parallelism).run()
        phases, attempts, succeeds = expected(tasks)
        assert {task.name: run[f".{task.name}"].phase for task in tasks} == phases, seed
        assert run.starts == dict.fromkeys(attempts, 1), seed
        assert (run.state.phase == "Succeeded") == succeeds, seed
        assert run.most_at_once <= (parallelism or 100), seed
        assert all(node.finished for node in run.state.nodes), seed
        for task in tasks:
            began = run[f".{task.name}"].started_at
            assert all(run[f".{name}"].finished_at <= began for name, _ in task.needs), seed


@pytest.mark.parametrize("batch", range(4))
def test_a_retry_never_repeats_a_success_and_ends_well_once_nothing_fails(batch):
    for seed in range(batch * 50, batch * 50 + 50):
        chance = random.Random(seed)
        tasks = random_tasks(chance)
        for task in tasks:
            task.needs, task.any_of = [(name, "") for name, _ in task.needs], False
        run = simulation_of(tasks, chance, chance.choice([0, 2])).run()
        if run.state.phase == "Succeeded":
            continue
        succeeded = [name for name in run.starts if run[name].phase == "Succeeded"]
        run.overrides = {}
        run.retry().run()
        assert run.state.phase == "Succeeded", seed
        assert all(run.starts[name] == 1 for name in succeeded), seed
        assert all(run[f".{task.name}"].phase in ("Succeeded", "Skipped") for task in tasks), seed

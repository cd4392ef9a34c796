"""What a call waits for before its work begins: parallelism, a suspended run, locks and the cache."""

import re
from collections.abc import Iterable

from cubeyard.workflow.models import Synchronization, Template
from myapp.engine.actions import AcquireLocks, Lock, LookUpCache, SaveCache
from myapp.engine.deadlines import deadlines, earliest, passed
from myapp.engine.diagnosis import Diagnosis, SetupError, excerpt
from myapp.engine.events import CacheAnswered, LocksAnswered
from myapp.engine.execution import STEERING, Call, Execution
from myapp.engine.outputs import publish
from myapp.engine.scheduler import Slots, Steps, Wait
from myapp.engine.state import Memoization, Node, NodeType, Phase
from myapp.engine.values import duration

_CACHE_KEY = re.compile(r"[a-zA-Z0-9][-a-zA-Z0-9]*")


def admit(run: Execution, call: Call, slots: Slots | None, holder: Node | None, *, begun: bool) -> Steps[bool]:
    """Wait for a slot and for the run not to be suspended. False if the call must not begin after all.

    `holder` is the node whose `parallelism` it is. What had begun before a restart takes its slot at once.
    """
    if slots and begun:
        slots.used += 1
    elif slots:
        if slots.used + len(slots.queue) >= slots.limit:
            _explain_queue(run, slots, holder)
        yield slots
    if slots:
        call.slots.append(slots)
    if begun:
        return True
    yield from while_suspended(run, call)
    return not run.halt(call) and not (call.boundary and call.boundary.failure)


def while_suspended(run: Execution, call: Call) -> Steps[None]:
    while run.state.paused and not run.halt(call):
        yield Wait((STEERING,))


def free(run: Execution, call: Call, slots: Iterable[Slots | None]) -> None:
    for held in list(slots):
        if held and held in call.slots:
            call.slots.remove(held)
            run.scheduler.release(held)


def _explain_queue(run: Execution, slots: Slots, holder: Node | None) -> None:
    if not slots.explained:
        slots.explained = True
        cause = f"its `parallelism` lets {slots.limit} run at a time, and the others wait for their turn"
        run.graph.explain(run.now, holder, Diagnosis("Parallelism", cause, "Raise `parallelism` to run more at once."))


def locks_of(synchronization: Synchronization) -> tuple[Lock, ...]:
    locks = [Lock("mutex", mutex.get("name", "")) for mutex in synchronization.get("mutexes", [])]
    for semaphore in synchronization.get("semaphores", []):
        if "configMapKeyRef" not in semaphore:
            cause = "it asks for a semaphore whose size is in Argo's own database"
            raise SetupError("BadLock", cause, "Put the size in a ConfigMap and use `configMapKeyRef`.")
        reference = semaphore["configMapKeyRef"]
        locks.append(Lock("semaphore", reference.get("name", ""), reference.get("key", "")))
    return tuple(dict.fromkeys(locks))


def acquire(run: Execution, call: Call, node: Node, template: Template) -> Steps[bool]:
    """Wait for the template's locks. If they cannot be had, the node ends and this returns False."""
    limits = deadlines(node, template)
    run.actions.append(AcquireLocks(node.id, locks_of(template["synchronization"])))
    while not (halt := run.halt(call) or passed(limits, run.now)):
        answer = yield from run.receive(node.id, earliest(limits))
        if isinstance(answer, LocksAnswered):
            if answer.diagnosis is None:
                if node.diagnosis:
                    run.graph.note("granted", run.now, node, "its locks")
                run.graph.stop_waiting(node)
                return True
            if answer.outcome == "refused":
                raise SetupError.of(answer.diagnosis)
            run.graph.wait(node, run.now, answer.diagnosis)
    run.interrupt(node, halt)
    return False


def check_cache_key(template: Template) -> None:
    if "memoize" in template and not _CACHE_KEY.fullmatch(key := template["memoize"]["key"]):
        cause = f"invalid cache key `{excerpt(key)}`: it may hold only letters, digits and, after the first, hyphens"
        raise SetupError("BadCacheKey", cause, "Hash the values that it is made of with `sprig.sha256sum`.")


def save(run: Execution, node: Node) -> None:
    """Cache what a memoized node produced. A pause is not work, so it is never skipped the next time."""
    memo = node.memoization
    if memo and not memo.hit and node.phase is Phase.SUCCEEDED and node.type is not NodeType.SUSPEND:
        run.actions.append(SaveCache(memo.cache, memo.key, node.outputs or {}))


def recall(run: Execution, node: Node, template: Template) -> Steps[bool]:
    """Ask the cache. On a hit the node ends with the stored outputs and this returns True."""
    memoize = template["memoize"]
    cache, key = memoize["cache"]["configMap"].get("name", ""), memoize["key"]
    max_age = duration(memoize["maxAge"], "memoize.maxAge") if memoize.get("maxAge") else None
    run.actions.append(LookUpCache(node.id, cache, key, max_age))
    while not isinstance(answer := (yield from run.receive(node.id)), CacheAnswered):
        pass
    node.memoization = Memoization(cache, key, hit=answer.outputs is not None)
    run.graph.touch(node)
    if answer.outputs is not None:
        publish(run, node, answer.outputs)
        run.graph.finish(node, run.now, Phase.SUCCEEDED)
    return node.memoization.hit

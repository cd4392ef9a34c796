"""Drives the engine on a made-up clock. A task does what its `args` say: `exit=1`, `takes=5`, `result=x`, `v=x`."""

import copy
from collections import Counter
from datetime import UTC, datetime, timedelta
from textwrap import dedent

from cubeyard.workflow.library import Library
from cubeyard.workflow.normalizing import normalized
from cubeyard.workflow.reading import parse_value
from myapp.engine import actions, events
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.engine import Engine
from myapp.engine.reopening import reopen
from myapp.engine.state import Phase, RunState

START = datetime(2026, 3, 1, 12, tzinfo=UTC)

COMMON_TEMPLATES = parse_value("""
- {name: ok, container: {image: i, command: [c]}}
- {name: bad, container: {image: i, command: [c], args: [exit=1]}}
- name: do
  inputs: {parameters: [{name: it, default: exit=0}, {name: also, default: takes=1}]}
  outputs: {parameters: [{name: v, valueFrom: {path: /v}}]}
  container: {image: i, command: [c], args: ["{{inputs.parameters.it}}", "{{inputs.parameters.also}}"]}
""")


def do(*what):
    """The fields of a step that calls the template `do`, in YAML's flow style."""
    pairs = ", ".join(f"{{name: {name}, value: '{value}'}}" for name, value in zip(("it", "also"), what, strict=False))
    return f"template: do, arguments: {{parameters: [{pairs}]}}"


def dag(*tasks, template="", spec="", templates=""):
    listed = ", ".join(f"{{{task}}}" for task in tasks)
    return f"{{{spec} templates: [{{name: main, {template} dag: {{tasks: [{listed}]}}}}, {templates}]}}"


def steps(*groups, template="", spec="", templates=""):
    groups = ([group] if isinstance(group, str) else group for group in groups)
    listed = ", ".join("[" + ", ".join(f"{{{step}}}" for step in group) + "]" for group in groups)
    return f"{{{spec} templates: [{{name: main, {template} steps: [{listed}]}}, {templates}]}}"


class Simulation:
    def __init__(self, spec, library=(), config_maps=None, restart=lambda: False):
        spec = parse_value(dedent(spec)) if isinstance(spec, str) else spec
        spec = {"entrypoint": "main", **spec, "templates": [*spec.get("templates", []), *COMMON_TEMPLATES]}
        metadata = {"name": "wf", "uid": "uid", "creationTimestamp": "2026-03-01T12:00:00Z"}
        self.workflow = normalized({"kind": "Workflow", "metadata": metadata, "spec": spec})
        self.library = Library(normalized(parse_value(dedent(text))) for text in library)
        self.config_maps = config_maps or {}
        self.restart_now = restart
        self.now = START
        self.state = RunState()
        self.overrides = {}
        """Arguments that replace a task's own, by node name."""
        self.starts = Counter()
        self.pods = {}
        self.most_at_once = 0
        self.transitions = []
        self.cache = {}
        self.lock_holder = None
        self._lock_queue = []
        self._reports = {}
        self._future = []
        self._inbox = []
        self._stored = {}
        self._new_engine()

    def __getitem__(self, name):
        return self.engine.graph.named(f"wf{name}")

    @property
    def phases(self):
        return {node.name.removeprefix("wf"): str(node.phase) for node in self.state.nodes}

    @property
    def elapsed(self):
        return (self.now - START).total_seconds()

    def value(self, name, parameter="it"):
        return next(each["value"] for each in self[name].inputs["parameters"] if each["name"] == parameter)

    def run(self, seconds=10**6):
        """Until the run ends, nothing more can happen, or this many seconds have passed."""
        end = self.now + timedelta(seconds=seconds)
        while not self.state.finished_at:
            wake_at = self._turn()
            if self._inbox or self.state.finished_at:
                continue
            times = [*(report.at for report in self._future), *([wake_at] if wake_at else [])]
            if not times or min(times) > end:
                self.now = end if times else self.now
                break
            self.now = max(self.now, min(times))
            for report in [report for report in self._future if report.at <= self.now]:
                self._future.remove(report)
                self._report(report)
        return self

    def tell(self, event):
        self._inbox.append(event)
        return self

    def steer(self, suspended=False, shutdown=None):
        self.state.suspended, self.state.shutdown, self.state.shutdown_at = suspended, shutdown, self.now
        return self.tell(events.Steered(suspended, shutdown, self.now))

    def retry(self):
        replaced = reopen(self.state.nodes).replaced
        nodes = [node for node in self.state.nodes if node not in replaced]
        self.state = RunState(nodes=nodes, next_number=self.state.next_number, attempt=self.state.attempt + 1)
        self._stored = {node.number: copy.deepcopy(node) for node in nodes}
        self._new_engine()
        return self

    def _new_engine(self):
        self.engine = Engine(self.workflow, self.library, self.config_maps, self.state, self.now)

    def _turn(self):
        if self.restart_now():
            # Only what the engine reported as changed survives, as with a database.
            self.state = copy.copy(self.state)
            self.state.nodes = [copy.deepcopy(self._stored[number]) for number in sorted(self._stored)]
            self._inbox = [event for event in self._inbox if isinstance(event, events.Resumed)]
            self._new_engine()
        inbox, self._inbox = self._inbox, []
        turn = self.engine.turn(inbox, self.now)
        self._stored |= {node.number: copy.deepcopy(node) for node in turn.changes.nodes.values()}
        self.transitions += turn.changes.transitions
        for action in turn.actions:
            self._carry_out(action)
        return turn.wake_at

    def _report(self, report):
        self._reports[report.task_id].append(report)
        self._inbox.append(report)

    def _carry_out(self, action):
        match action:
            case actions.StartTask() if action.task_id in self._reports:
                self._inbox += self._reports[action.task_id]
            case actions.StartTask():
                self._start(action.task_id, action.pod)
            case actions.StopTask():
                self._inbox += self._reports.setdefault(action.task_id, [])
                self._future = [report for report in self._future if report.task_id != action.task_id]
                if not any(isinstance(report, events.Ended) for report in self._reports[action.task_id]):
                    self._report(events.Ended("uid", action.task_id, self.now, "Failed", "", {"exitCode": "143"}))
            case actions.AcquireLocks():
                if action.holder not in (*self._lock_queue, self.lock_holder):
                    self._lock_queue.append(action.holder)
                if self.lock_holder not in (None, action.holder):
                    self.tell(events.LocksAnswered(action.holder, "waiting", Diagnosis("Lock", "it is held", "Wait.")))
                else:
                    self._pass_lock()
            case actions.ReleaseLocks():
                self._lock_queue = [holder for holder in self._lock_queue if holder != action.holder]
                if self.lock_holder == action.holder:
                    self.lock_holder = None
                    self._pass_lock()
            case actions.LookUpCache():
                self.tell(events.CacheAnswered(action.node_id, self.cache.get(action.key)))
            case actions.SaveCache():
                self.cache[action.key] = action.outputs

    def _pass_lock(self):
        if self.lock_holder is None and self._lock_queue:
            self.lock_holder = self._lock_queue.pop(0)
        if self.lock_holder is not None:
            self.tell(events.LocksAnswered(self.lock_holder, "granted"))

    def _start(self, task_id, pod):
        name = next(node.name for node in self.state.nodes if node.task_id == task_id).removeprefix("wf")
        self.starts[name] += 1
        self.pods[name] = pod
        self._reports[task_id] = []
        arguments = self.overrides.get(name, pod.template.get("container", {}).get("args", []))
        does = dict(argument.split("=", 1) for argument in reversed(arguments) if "=" in argument)
        declared = pod.template.get("outputs", {})
        code = does.get("exit", "0")
        outputs = {
            "exitCode": code,
            "parameters": [{**each, "value": does.get(each["name"], "")} for each in declared.get("parameters", [])],
            "artifacts": [{**each, "s3": {"key": f"{name}/{each['name']}"}} for each in declared.get("artifacts", [])],
        } | ({"result": does.get("result", "")} if pod.keep_result else {})
        outputs["parameters"] = [each for each in outputs["parameters"] if each["name"] != does.get("omits")]
        phase = {"0": "Succeeded", "error": "Error"}.get(code, "Failed")
        why = None if phase == Phase.SUCCEEDED else Diagnosis("ExitCode", f"it exited with {code}", "Read its log.")
        self._report(events.Started("uid", task_id, self.now))
        if pod.template.get("daemon"):
            self._report(events.Ready("uid", task_id, self.now, "127.0.0.1"))
        end = self.now + timedelta(seconds=float(does.get("takes", 1)))
        self._future.append(events.Ended("uid", task_id, end, phase, why.cause if why else "", outputs, why))
        self.most_at_once = max(self.most_at_once, len(self._future))

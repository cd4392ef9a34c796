"""One spell of following a cluster. It starts from fresh lists and the stored state, so any fault may end it."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack, closing
from datetime import datetime, timedelta
from functools import partial

from myapp.clusters.models import Cluster
from myapp.clusters.surveying import Survey
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.changes import Change
from myapp.compute.kubernetes.client import KubeApi
from myapp.compute.kubernetes.informer import Informer
from myapp.compute.kubernetes.resources import PODS, WORKFLOWS, KubeObject, Resource
from myapp.counting import Counter
from myapp.database import utc_now
from myapp.engine.diagnosis import Diagnosis
from myapp.engine.state import ACTIVE, Phase
from myapp.home import Installation
from myapp.runs.driving.ownership import RunFaultError, blaming, claim
from myapp.runs.kubernetes import roster, wording
from myapp.runs.kubernetes.agenda import Agenda, Done, Errand
from myapp.runs.kubernetes.errands import Errands, attempt_of
from myapp.runs.kubernetes.gangs.conducting import Conductor
from myapp.runs.kubernetes.inbox import Inbox, News
from myapp.runs.kubernetes.logs import LogArchiver
from myapp.runs.kubernetes.mirrored import MirroredRun
from myapp.runs.kubernetes.observing import Observer
from myapp.runs.metrics.storing import MetricsCollector
from myapp.runs.models import Run

log = logging.getLogger(__name__)

_ESSENTIAL = (WORKFLOWS, PODS)
_OUTAGE_PATIENCE = timedelta(seconds=3)
_SWEEP_INTERVAL = timedelta(seconds=10)
_LONGEST_SLEEP_SECONDS = 2.0
_REFRESH = "refresh"
_STORED = Counter("watch_changes_stored", "Changes of Kubernetes objects that were stored.", "cluster")


class Following:
    def __init__(self, installation: Installation, api: KubeApi, cluster: Cluster, driver: str, inbox: Inbox) -> None:
        self._installation, self._database, self._api = installation, installation.database, api
        self._cluster, self._driver, self._inbox = cluster, driver, inbox
        self._errands = Errands(installation, api, cluster)
        self._agenda = Agenda(cluster.name, inbox.errand_done)
        self._runs: dict[int, MirroredRun] = {}
        self._by_mark: dict[roster.Mark, MirroredRun] = {}
        self._due: set[int] = set()
        self._alarms: dict[int, datetime] = {}
        self._unlisted = set(_ESSENTIAL)
        self._unseen: dict[int, KubeObject] = {}
        """The newest state of each Workflow that has changed. Reading one is costly, so older ones are skipped."""
        self._missing: set[int] = set()
        self._strays: set[roster.Mark] = set()
        """The Workflows that are at work although nobody follows them."""
        self._problems: dict[Resource, tuple[str, datetime]] = {}
        self._outage: Diagnosis | None = None
        self._next_sweep = utc_now()

    def run(self) -> None:
        """Until the inbox is closed."""
        installation, api, cluster, inbox = self._installation, self._api, self._cluster, self._inbox
        with ExitStack() as stack:
            self._survey = stack.enter_context(closing(Survey(installation, api, cluster)))
            self._observer = stack.enter_context(closing(Observer(installation, api, cluster)))
            self._archiver = stack.enter_context(closing(LogArchiver(installation, api, cluster, inbox.remind)))
            self._gangs = Conductor(installation, api, cluster, self._archiver, inbox.remind)
            self._metrics = stack.enter_context(closing(MetricsCollector(self._database, installation.storage)))
            stack.callback(inbox.close)
            self._survey.start()
            workflows = Informer(api, WORKFLOWS, inbox.deliver, inbox.report, f"{labels.CLUSTER}={cluster.uid}")
            for informer in (workflows, *self._observer.informers(inbox.deliver, inbox.report)):
                informer.start()
                stack.callback(informer.stop)
            pause = 0.0
            while (news := inbox.take(pause)) and not inbox.closed:
                self._step(news)
                paused = (self._agenda.start_due(), self._gangs.act())
                soonest = min(filter(None, (*paused, *self._alarms.values())), default=None)
                left = (soonest - utc_now()).total_seconds() if soonest else _LONGEST_SLEEP_SECONDS
                pause = min(max(left, 0.01), _LONGEST_SLEEP_SECONDS)

    def _step(self, news: News) -> None:
        now = utc_now()
        if news.must_look:
            self._look_around(now)
        self._note_problems(news.problems, now)
        for change in news.changes:
            if change.kind == "listed" and change.resource in self._unlisted:
                self._unlisted.remove(change.resource)
                self._due.update(self._runs)  # one that was stopped before its launch has waited for the lists
            if change.resource == WORKFLOWS:
                self._note_workflows(change)
        for done in news.errands:
            self._note_errand(done)
        self._due |= news.run_ids | {run_id for run_id, at in self._alarms.items() if at <= now}
        self._read_workflows()
        self._agenda.start_due()  # a new run's launch need not wait for the transaction
        self._store([change for change in news.changes if change.resource != WORKFLOWS], now)
        _STORED.add(news.objects, self._cluster.name)

    def _look_around(self, now: datetime) -> None:
        """Take on admitted runs, read what users have asked for, and plan the chores."""
        with self._database.read() as session:
            admitted = roster.admitted_runs(session, self._cluster)
            for row in admitted:
                if (run := self._runs.get(row.id)) and run.wanted_revision != row.wanted_revision:
                    run.take_wishes(session)
                    self._due.add(run.id)
            over = dict.fromkeys(roster.finished_among(session, self._cluster, self._strays), self._errands.remove)
            if sweeps := now >= self._next_sweep:
                self._next_sweep = now + _SWEEP_INTERVAL
                over |= dict.fromkeys(roster.kept_long_enough(session, self._cluster, now), self._errands.expire)
        if new := [row for row in admitted if row.id not in self._runs]:
            with self._database.write() as session:
                for row in (row for row in new if claim(session, row, self._driver)):
                    stored = session.get_one(Run, row.id)
                    with blaming(row.id):
                        workflow = roster.workflow_row(session, stored)
                        run = MirroredRun(session, stored, workflow, self._archiver, self._gangs)
                    self._runs[run.id] = self._by_mark[run.uid, run.name] = run
                    self._strays.discard((run.uid, run.name))
                    if run.launched and WORKFLOWS not in self._unlisted:  # its Workflow was listed without it
                        self._missing.add(run.id)
                    self._due.add(run.id)
                    self._plan(run)
        for address in (each for each in over if each.run_id not in self._runs):
            self._agenda.plan(address.run_id, partial(over[address], address), is_chore=True)
        if (projects := {run.row.project_id for run in self._runs.values() if run.launched}) or sweeps:
            self._agenda.plan(_REFRESH, partial(self._errands.refresh, projects))

    def _note_problems(self, problems: dict[Resource, str | None], now: datetime) -> None:
        for resource, problem in problems.items():
            self._survey.report(resource, problem)
            since = self._problems.pop(resource, ("", now))[1]
            if problem and resource in _ESSENTIAL:
                self._problems[resource] = (problem, since)
        lasting = [problem for problem, since in self._problems.values() if now - since >= _OUTAGE_PATIENCE]
        outage = wording.cluster_trouble(self._cluster.name, min(lasting)) if lasting else None
        if outage != self._outage:
            self._outage = outage
            self._due.update(self._runs)

    def _note_workflows(self, change: Change) -> None:
        present: set[int] = set()
        gone: set[int] = set()
        if change.kind == "listed":
            self._strays.clear()
        for workflow in change.objects:
            mark = (labels.label(workflow, labels.RUN) or "", workflow["metadata"]["name"])
            run = self._by_mark.get(mark)
            if run and attempt_of(workflow) == run.state.attempt:
                self._unseen[run.id] = workflow
                (gone if change.kind == "deleted" else present).add(run.id)
            elif not run and change.kind != "deleted" and _is_at_work(workflow):
                self._strays.add(mark)
            else:
                self._strays.discard(mark)
        if change.kind == "listed":
            gone.update(run.id for run in self._runs.values() if run.launched and run.id not in present)
        for run_id in gone:
            self._agenda.overtake(run_id)  # its answer would pass for a sign of life, and no news would follow
        self._missing |= gone
        self._due |= gone

    def _note_errand(self, done: Done) -> None:
        counts = self._agenda.note(done)
        run, outcome = self._runs.get(done.key) if isinstance(done.key, int) else None, done.outcome
        if run:
            self._due.add(run.id)
        if run is None or not counts:
            if done.fault:
                log.error("An errand on cluster %s failed", self._cluster.name, exc_info=done.fault)
            return
        if done.fault:
            raise RunFaultError(run.id) from done.fault
        run.trouble = outcome.trouble if self._agenda.keeps_failing(run.id) else None
        run.verdict = run.verdict or outcome.verdict
        if outcome.workflow and attempt_of(outcome.workflow) == run.state.attempt:
            self._missing.discard(run.id)
            run.note_answer(outcome.workflow)
            if run.workflow is None:  # else the informer has it, or is about to
                self._unseen.setdefault(run.id, outcome.workflow)

    def _read_workflows(self) -> None:
        """Not before the pods are known, or tasks would end without their logs and causes."""
        while self._unseen and not self._unlisted:
            run_id, workflow = self._unseen.popitem()
            if run := self._runs.get(run_id):
                with blaming(run_id):
                    run.see(workflow)
                self._due.add(run_id)

    def _store(self, changes: list[Change], now: datetime) -> None:
        due, self._due = self._due & self._runs.keys(), set()
        if not (due or changes):
            return
        with self._database.write() as session:
            due |= self._observer.store(session, changes) & self._runs.keys()
            runs = [self._runs[run_id] for run_id in sorted(due)]
            for run in runs:
                if run.state.shutdown and self._never_reached_the_cluster(run):
                    run.verdict = wording.stopped(run.state.shutdown)
                with blaming(run.id):
                    run.store(session, self._observer, self._outage, now)
        self._archiver.notice(changes)
        self._observer.act()
        self._follow_up(runs)

    def _never_reached_the_cluster(self, run: MirroredRun) -> bool:
        """As far as can be known. If it did, it turns up as a stray."""
        unknown = self._agenda.is_under_way(run.id) or run.id in self._unseen or (self._unlisted and not self._outage)
        return not (run.launched or run.workflow or unknown)

    def _follow_up(self, runs: Iterable[MirroredRun]) -> None:
        for run in runs:
            self._alarms.pop(run.id, None)
            if run.left_metrics:
                self._metrics.wake()
            if run.state.finished_at:
                del self._runs[run.id], self._by_mark[run.uid, run.name]
                self._gangs.forget(run.id)
                self._missing.discard(run.id)
                self._unseen.pop(run.id, None)
                self._agenda.plan(run.id, None)
                self._agenda.overtake(run.id)  # a retry has the same key
                if run.workflow and _is_at_work(run.workflow):
                    self._strays.add((run.uid, run.name))
                continue
            looks = (run.next_look, self._observer.next_look(run.id), self._gangs.next_look(run.id, utc_now()))
            if at := min(filter(None, looks), default=None):
                self._alarms[run.id] = at
            self._plan(run)

    def _plan(self, run: MirroredRun) -> None:
        self._agenda.plan(run.id, self._errand_for(run))

    def _errand_for(self, run: MirroredRun) -> Errand | None:
        address = roster.address_of(run.row, self._cluster)
        if run.verdict or (run.status.get("phase") or Phase.PENDING) not in ACTIVE:
            return None
        if run.id in self._missing:
            return partial(self._errands.find, address)
        if run.workflow is None:
            if run.launched or run.id in self._unseen or run.state.shutdown:
                return None
            return partial(self._errands.launch, address, run.unmet_wishes())
        if wishes := run.unmet_wishes():
            return partial(self._errands.steer, address, run.workflow["metadata"]["uid"], wishes)
        if approvals := run.unmet_approvals():
            return partial(self._errands.resume, address, approvals)
        return None


def _is_at_work(workflow: KubeObject) -> bool:
    phase = (workflow.get("status") or {}).get("phase") or Phase.PENDING
    return phase in ACTIVE and "deletionTimestamp" not in workflow["metadata"]

"""Fills the views, with a fixed number of queries however many services or revisions are shown."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any
from urllib.parse import quote

from pydantic import ValidationError
from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session, joinedload

from myapp.database import utc_now
from myapp.runs.models import Run
from myapp.serving.addresses import address_of
from myapp.serving.models import LIVE, PRESENT, Replica, Revision, Service, ServiceKey
from myapp.serving.services import views
from myapp.serving.services.features import lookup_of
from myapp.serving.services.finding import stable_among
from myapp.serving.services.rollbacks import plan_in_words, plan_rollback
from myapp.serving.services.signatures import signature_of
from myapp.serving.services.states import Standing, outcome_of
from myapp.settings import Settings

REVISIONS = select(Revision).options(joinedload(Revision.version), joinedload(Revision.creator))
_PREDICT_PATHS: dict[views.Protocol, str] = {
    "open-inference": "v2/models/{}/infer",
    "tensorflow-serving": "v1/models/{}:predict",
    "torchserve": "predictions/{}",
    "openai": "v1/chat/completions",
    "plain": "",
}


class Showing:
    """`others` are further revisions of these services that will be shown."""

    def __init__(self, session: Session, services: Sequence[Service], others: Sequence[Revision] = ()) -> None:
        self._session = session
        of_these = Revision.service_id.in_([each.id for each in services])
        shown = REVISIONS.join(Service).where(
            of_these, or_(Revision.phase.in_(LIVE), Revision.number == Service.last_number)
        )
        found = session.scalars(shown.order_by(Revision.number)).all()
        revisions: dict[int, list[Revision]] = defaultdict(list)
        for revision in found:
            revisions[revision.service_id].append(revision)

        last_failed = select(func.max(Replica.id)).join(Revision).group_by(Replica.revision_id)
        last_failed = last_failed.where(of_these, Revision.phase.in_(LIVE), Replica.phase == "Failed")
        telling = or_(PRESENT, Replica.id.in_(last_failed))
        replicas: dict[int, list[Replica]] = defaultdict(list)
        rows = select(Revision.service_id, Replica).join(Replica).where(of_these, telling).order_by(Replica.id)
        for service_id, replica in session.execute(rows):
            replicas[service_id].append(replica)

        self._standings = {
            each.id: Standing(each, [r for r in own if r.phase in LIVE], own[-1], replicas[each.id])
            for each in services
            if (own := revisions[each.id])
        }
        run_ids = {each.run_id for each in (*found, *others) if each.run_id}
        self._runs = dict(session.execute(select(Run.id, Run.uid).where(Run.id.in_(run_ids))).all()) if run_ids else {}

    def has(self, service: Service) -> bool:
        """False if its row went while it was being read."""
        return service.id in self._standings

    def summary(self, settings: Settings, service: Service) -> views.ServiceSummary:
        standing = self._standings[service.id]
        live, latest = [self.revision(each) for each in standing.live], standing.latest
        failed = None
        if message := standing.failure():
            why = {"cause": latest.cause, "next_step": latest.next_step}
            failed = views.FailedRollout(revision=latest.number, message=message, **why)
        return views.ServiceSummary(
            name=service.name or "",
            project=service.project.name,
            description=service.description,
            **asdict(standing.verdict()),
            failed_rollout=failed,
            address=address_of(settings, service),
            needs_key=service.needs_key,
            is_stopped=service.is_stopped,
            ready_replicas=sum(each.ready_replicas for each in live),
            wanted_replicas=sum(each.wanted_replicas for each in live),
            scaling=views.ScalingView.model_validate(service.scaling),
            limits=views.ServiceLimitsView.model_validate(service.limits),
            current=self.revision(stable_among(standing.live) or latest),
            latest=self.revision(latest),
            revisions=live,
            creator=service.creator.username if service.creator else None,
            created_at=service.created_at,
        )

    def service(self, settings: Settings, service: Service) -> views.ServiceView:
        live, rollback = self._standings[service.id].live, None
        if not isinstance(plan := plan_rollback(self._session, service, live), str):
            rollback = views.RollbackView(
                withdraws=[each.number for each in plan.withdraws],
                restores=plan.restores.number if plan.restores else None,
                message=plan_in_words(plan, live),
            )
        return views.ServiceView(**dict(self.summary(settings, service)), rollback=rollback)

    def revision(self, revision: Revision) -> views.RevisionView:
        standing, version, is_live = self._standings[revision.service_id], revision.version, revision.phase in LIVE
        protocol, provider = _protocol_of(revision), _parameters_of(revision).get("provider")
        copied = ("number", "role", "phase", "reason", "cause", "next_step", "spec", "rollout", "restores")
        return views.RevisionView(
            **_fields(revision, *copied, "wanted_replicas", "created_at", "ready_at", "ended_at"),
            is_live=is_live,
            outcome=outcome_of(revision),
            model=version.model.name if version else None,
            version=version.number if version else None,
            framework=version.framework if version else None,
            traffic_percent=standing.shares().get(revision.id, 0),
            ready_replicas=standing.ready(revision) if is_live else 0,
            scaled_by="horizontal-pod-autoscaler" if revision.is_delegated and is_live else "cubeyard",
            provider=provider if isinstance(provider, str) else None,
            signature=_signature_view(revision),
            lookup=lookup_of(self._session, revision),
            protocol=protocol,
            predict_path=_PREDICT_PATHS[protocol].format(quote(revision.service.name or "", safe="")),
            creator=revision.creator.username if revision.creator else None,
            run=self._runs.get(revision.run_id or 0),
        )


def view_of(session: Session, settings: Settings, service: Service) -> views.ServiceView:
    return Showing(session, [service]).service(settings, service)


def revision_view(session: Session, revision: Revision) -> views.RevisionView:
    return Showing(session, [revision.service], [revision]).revision(revision)


def replica_view(replica: Replica) -> views.ReplicaView:
    copied = views.ReplicaView.model_fields.keys() - {"revision"}
    return views.ReplicaView(**_fields(replica, *copied), revision=replica.revision.number)


def key_view(key: ServiceKey) -> views.ServiceKeyView:
    return views.ServiceKeyView(
        **_fields(key, "name", "hint", "requests_per_second", "created_at", "expires_at", "used_at"),
        creator=key.creator.username if key.creator else None,
        is_expired=key.expires_at is not None and key.expires_at <= utc_now(),
    )


def _fields(row: object, *names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}


def _parameters_of(revision: Revision) -> dict[str, object]:
    parameters = (revision.served or {}).get("parameters")
    return parameters if isinstance(parameters, dict) else {}


def _signature_view(revision: Revision) -> views.ServedSignature | None:
    with suppress(ValidationError):  # there is none, or a user's own image said something else
        return views.ServedSignature.model_validate(signature_of(revision))
    return None


def _protocol_of(revision: Revision) -> views.Protocol:
    match revision.spec["server"]:
        case "plain":
            return "plain"
        case "tensorflow-serving":
            return "tensorflow-serving"
        case "torchserve":
            return "torchserve"
        case "vllm":
            return "openai"
    if revision.served:
        is_chat = _parameters_of(revision).get("task") == "text-generation"
    else:
        is_chat = revision.version is not None and revision.version.framework == "transformers"
    return "openai" if is_chat else "open-inference"

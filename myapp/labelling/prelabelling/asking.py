"""Asks a service through the gateway, as any caller does, so that it wakes, scales and counts as usual."""

import threading
import time
from contextlib import ExitStack, suppress
from urllib.parse import quote

import httpx

from cubeyard.client.predictions import failure_of
from myapp.data.operations.failures import OperationError
from myapp.data.operations.work import Work
from myapp.errors import InvalidInputError
from myapp.labelling.annotations import Mark, Medium
from myapp.labelling.prelabelling.answers import Outputs, UnknownAnswerError, outputs_of
from myapp.labelling.prelabelling.requests import Request, check_input, inference_request
from myapp.serving.addresses import PREFIX
from myapp.serving.gateway.tickets import LIFETIME, ticket_for
from myapp.serving.revisions import live_revisions
from myapp.serving.services.finding import require_service, stable_among
from myapp.serving.services.showing import revision_view
from myapp.serving.services.views import ServedTensor

_ANSWER_SECONDS = 600  # the gateway has the service's own, shorter, limit
_PAUSES = (0.5, 2, 5, 15)
_PASSING = (429, 502, 503, 504)
_OF_THE_ITEM = (400, 413, 415, 422, 500)


class Asker(ExitStack):
    """All items go to the revision that was stable at the start, so the mark names the model that answered."""

    def __init__(self, work: Work, name: str, medium: Medium, path: str) -> None:
        super().__init__()
        self._work, self._name, self._medium, self._clients = work, name, medium, threading.local()
        with work.installation.database.read() as session:
            service = require_service(session, work.actor, work.project.name, name, "developer")
            if service.is_stopped:
                raise OperationError(f"The service {name} is stopped.", "Start it.")
            if (stable := stable_among(live_revisions(session, service))) is None:
                raise OperationError(f"The service {name} has no stable revision.", "Wait for it, or deploy it again.")
            self._uid, self._revision = service.uid, revision_view(session, stable)
        revision = self._revision
        self.mark = Mark(source="model", service=name)
        self.mark["model"] = f"{revision.model}@{revision.version}" if revision.model else f"revision {revision.number}"
        self._is_plain = revision.protocol == "plain"
        self._input = None if self._is_plain else self._only_input()
        settings = work.installation.settings
        if not (host := settings.internal_url or settings.gateway_url or settings.public_url):
            raise OperationError("The gateway's address is not known.", "Set CUBEYARD_INTERNAL_URL for the worker.")
        names = "/".join(quote(each, safe="") for each in (work.project.name, name))
        self._address = f"{host}{PREFIX}{names}/{revision.predict_path or path.lstrip('/')}"

    def ask(self, content: bytes, media_type: str) -> tuple[Outputs, tuple[int, int] | None]:
        """From any thread. An OperationError is no fault of the item, unlike any other InvalidInputError."""
        if self._input is None:
            request = Request(content, {"Content-Type": media_type})
        else:
            request = inference_request(self._medium, self._input, content)
        response = self._answered(request)
        if not response.is_success:
            said = str(failure_of(self._name, response))
            if response.status_code in _OF_THE_ITEM:
                raise InvalidInputError(said)
            raise OperationError(said, "Mend the service and pre-label again, which keeps what is done.")
        try:
            return outputs_of(response.json(), is_plain=self._is_plain), request.size
        except (ValueError, RecursionError):
            raise UnknownAnswerError("Its answer is not JSON.") from None

    def _only_input(self) -> ServedTensor:
        subject, signature = f"The service {self._name} cannot pre-label.", self._revision.signature
        advice = "Serve a model that takes one item as its only input, or put a plain service in front of it."
        if self._revision.protocol != "open-inference":
            raise OperationError(f"{subject} It speaks {self._revision.protocol}, not open-inference.", advice)
        if signature is None or len(signature.inputs) != 1:
            has = f"It has {len(signature.inputs)} inputs." if signature else "Its signature is not known."
            raise OperationError(f"{subject} {has}", advice)
        try:
            check_input(self._medium, signature.inputs[0])
        except InvalidInputError as error:
            raise OperationError(f"{subject} {error}", advice) from None
        return signature.inputs[0]

    def _answered(self, request: Request) -> httpx.Response:
        for pause in _PAUSES:
            with suppress(httpx.TransportError):
                if (response := self._send(request)).status_code not in _PASSING:
                    return response
            self._work.check()
            time.sleep(pause)
        try:
            return self._send(request)
        except httpx.TransportError as error:
            cause = f"The gateway does not answer: {str(error).rstrip('.') or type(error).__name__}."
            raise OperationError(cause, "Check that the worker can reach CUBEYARD_INTERNAL_URL.") from None

    def _send(self, request: Request) -> httpx.Response:
        if (client := getattr(self._clients, "own", None)) is None:  # no two threads share one
            client = self._clients.own = self.enter_context(httpx.Client(timeout=_ANSWER_SECONDS, trust_env=False))
        ticket = ticket_for(self._work.installation.cipher, self._uid, int(time.time() + LIFETIME.total_seconds()))
        signed = {"Authorization": f"Bearer {ticket}", "x-cubeyard-revision": str(self._revision.number)}
        return client.post(self._address, content=request.body, headers=request.headers | signed)

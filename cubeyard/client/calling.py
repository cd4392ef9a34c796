"""Calls a service as a member of its project, who needs no API key."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import httpx

from cubeyard.client.errors import InvalidInputError, ServerError, UnreachableError
from cubeyard.client.predictions import failure_of, inference_outputs, inference_request, named_inputs
from cubeyard.client.records import Project
from cubeyard.client.transport import Json, path_of

_PATIENCE = httpx.Timeout(None, connect=10)  # the gateway's limits say how long a replica may take
_JSON = {"Content-Type": "application/json"}


class Caller:
    """It goes through the gateway of the server that the client talks to, with a ticket."""

    def __init__(self, project: Project, name: str, *, needs_key: bool) -> None:
        self._project, self._name, self._needs_key = project, name, needs_key
        self._ticket: str | None = None

    def predict(self, revision: Json, inputs: Any, chosen: int | None) -> dict[str, Any]:
        protocol, signature = revision["protocol"], revision["signature"]
        if protocol == "open-inference":
            body = inference_request(named_inputs(inputs, signature), signature)
            return inference_outputs(self._post(revision, body, chosen))
        if protocol == "tensorflow-serving":
            outputs = self._post(revision, {"inputs": named_inputs(inputs, signature)}, chosen)["outputs"]
            only = signature["outputs"][0]["name"] if signature and signature["outputs"] else "outputs"
            return outputs if isinstance(outputs, dict) else {only: outputs}
        instead = "a language model. Use `chat`" if protocol == "openai" else "its own protocol. Use `request`"
        raise InvalidInputError(f"Service {self._name!r} takes no tensors: it serves {instead}.")

    def chat(
        self, revision: Json, messages: str | Sequence[Mapping[str, str]], chosen: int | None, options: Json
    ) -> str:
        if revision["protocol"] != "openai":
            raise InvalidInputError(f"Service {self._name!r} serves no language model. Use `predict` or `request`.")
        said = [{"role": "user", "content": messages}] if isinstance(messages, str) else list(messages)
        answer = self._post(revision, {"model": self._name, "messages": said, **options, "stream": False}, chosen)
        return str(answer["choices"][0]["message"]["content"])

    def request(self, method: str, path: str, chosen: int | None, **options: Any) -> httpx.Response:
        if self._ticket or not (self._needs_key or chosen):
            response = self._send(method, path, chosen, options)
            if response.status_code != httpx.codes.UNAUTHORIZED or "x-cubeyard-revision" in response.headers:
                return response
        route = self._project.path("services", self._name, "tickets")
        self._ticket = self._project.connection.send("POST", route, repeatable=True)["key"]
        return self._send(method, path, chosen, options)

    def _post(self, revision: Json, body: Json, chosen: int | None) -> Json:
        response = self.request("POST", revision["predict_path"], chosen, content=_encoded(body), headers=_JSON)
        if not response.is_success:
            raise failure_of(self._name, response)
        try:
            return dict(response.json())
        except (ValueError, TypeError):
            raise ServerError(f"Service {self._name!r} did not answer with a JSON object.") from None

    def _send(self, method: str, path: str, chosen: int | None, options: Json) -> httpx.Response:
        transport, headers = self._project.connection.transport, httpx.Headers(options.get("headers"))
        if self._ticket:
            headers["Authorization"] = f"Bearer {self._ticket}"
        if chosen:
            headers["x-cubeyard-revision"] = str(chosen)
        address = f"{transport.url}{path_of('serve', self._project.name, self._name)}/{path.lstrip('/')}"
        signed: Json = options | {"headers": headers}
        try:
            with httpx.Client(timeout=_PATIENCE, verify=transport._tls, trust_env=transport.uses_proxy) as http:
                return http.request(method, address, **signed)
        except httpx.TransportError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise UnreachableError(f"Service {self._name!r} at {transport.url} does not answer: {cause}.") from None


def _encoded(body: Json) -> bytes:
    try:
        return json.dumps(body, separators=(",", ":")).encode()
    except TypeError as error:
        raise InvalidInputError(f"The inputs cannot be sent: {error}. Give numbers, booleans or text.") from None

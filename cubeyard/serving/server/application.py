"""Finds a request's handler, and turns whatever goes wrong into an answer."""

import asyncio
import hmac
import logging
import os
import re
from contextlib import suppress
from time import perf_counter

from cubeyard.serving.protocols.wording import quoted
from cubeyard.serving.runtimes.interface import InputError
from cubeyard.serving.server.errors import GoneError, HttpError
from cubeyard.serving.server.exchange import Exchange, Handler, Message, Receive, Room, Routes, Send
from cubeyard.serving.server.metrics import Metrics
from cubeyard.serving.server.options import Options
from cubeyard.wording import harmless, shortened

_BODIES_HELD = 8
_LEAST_ROOM = 64 * 2**20
_LOADING_PATIENCE_SECONDS = 5
_CALLER_GONE = 499  # as nginx counts it
_MODEL_PATH = re.compile(r"/v[12]/models/([^/]+?)(?:/versions/([^/:]+))?(?::\w+|/.*)?")
_OPENAI_PATHS = ("/v1/chat/", "/v1/completions")
_logger = logging.getLogger("cubeyard.serving")


class Application:
    def __init__(self, options: Options) -> None:
        self.metrics = Metrics(options.name, options.model_version)
        self._options, self._token = options, os.fsencode(options.token)
        self._room = Room(options.max_body_bytes, max(_BODIES_HELD * options.max_body_bytes, _LEAST_ROOM))
        self._loaded = asyncio.Event()
        self._openai_paths: tuple[str, ...] = _OPENAI_PATHS
        model = f"/v2/models/{options.name}"
        self._health: Routes = {
            ("GET", "/v2/health/live"): self._live,
            ("GET", "/v2/health/ready"): self._ready,
            ("GET", f"{model}/ready"): self._model_ready,
            ("GET", f"{model}/versions/{options.model_version}/ready"): self._model_ready,
        }
        self._routes: Routes = self._health | {("GET", "/metrics"): self.metrics.answer}

    def open(self, routes: Routes, openai_routes: Routes) -> None:
        self._routes |= routes | openai_routes
        if openai_routes:
            self._openai_paths = ("/v1/",)
        self._loaded.set()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        exchange, began = Exchange(scope, receive, send, self._room), perf_counter()
        route = (exchange.method, exchange.path)
        try:
            if self._token and route not in self._health:
                self._check_token(exchange)
            await (self._routes.get(route) or await self._find_late(exchange))(exchange)
        except GoneError:
            pass
        except asyncio.CancelledError:
            if not exchange.status:
                await self._refuse(exchange, HttpError(503, "The server was stopped before it had the answer."))
        except Exception as error:
            if exchange.status:
                raise  # uvicorn breaks the connection, so that half an answer is not taken for a whole one
            await self._refuse(exchange, _as_http_error(error))
        finally:
            exchange.release()
            if exchange.method == "POST":
                self.metrics.count_request(exchange.status or _CALLER_GONE, perf_counter() - began)

    def _check_token(self, exchange: Exchange) -> None:
        if not hmac.compare_digest(exchange.header(b"x-cubeyard-token") or b"", self._token):
            raise HttpError(401, "This server answers only requests that have its token in x-cubeyard-token.")

    async def _find_late(self, exchange: Exchange) -> Handler:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._loaded.wait(), _LOADING_PATIENCE_SECONDS)
        if not self._loaded.is_set():
            raise HttpError(503, "The model is still being loaded. Try again when /v2/health/ready answers 200.")
        method = "GET" if exchange.method == "HEAD" else exchange.method
        if handler := self._routes.get((method, exchange.path.rstrip("/"))):
            return handler
        if allowed := self._methods_of(exchange.path):
            raise HttpError(405, f"{quoted(exchange.path)} takes {allowed}, not {exchange.method}.")
        raise HttpError(404, self._what_is_absent(exchange.path))

    def _methods_of(self, path: str) -> str:
        return ", ".join(method for method, known in self._routes if known == path.rstrip("/"))

    def _what_is_absent(self, path: str) -> str:
        name, version = self._options.name, self._options.model_version
        if match := _MODEL_PATH.fullmatch(path):
            if match[1] != name:
                return f"There is no model {quoted(match[1])} here. This server has {quoted(name)}."
            if match[2] not in (None, version):
                return f"There is no version {quoted(match[2])} of {quoted(name)} here. This server has {version}."
        posts = [known for method, known in self._routes if method == "POST" and "/versions/" not in known]
        return f"There is no route {quoted(path)}. This model takes requests at {' and '.join(posts)}."

    async def _refuse(self, exchange: Exchange, error: HttpError) -> None:
        told: object = str(error).encode(errors="replace").decode()
        if exchange.path.startswith(self._openai_paths):
            kind = "server_error" if error.status >= 500 else "invalid_request_error"
            told = {"message": told, "type": kind, "param": error.param, "code": error.code}
        headers = [(b"retry-after", b"1")] if error.status in (429, 503) else []
        if error.status == 405:
            headers.append((b"allow", self._methods_of(exchange.path).encode()))
        await exchange.refuse({"error": told}, error.status, headers)

    async def _live(self, exchange: Exchange) -> None:
        await exchange.answer_json({"live": True})

    async def _ready(self, exchange: Exchange) -> None:
        is_ready = self._loaded.is_set()
        await exchange.answer_json({"ready": is_ready}, 200 if is_ready else 503)

    async def _model_ready(self, exchange: Exchange) -> None:
        is_ready = self._loaded.is_set()
        await exchange.answer_json({"name": self._options.name, "ready": is_ready}, 200 if is_ready else 503)


def _as_http_error(error: Exception) -> HttpError:
    if isinstance(error, HttpError):
        return error
    if isinstance(error, InputError):
        return HttpError(400, str(error))
    _logger.error("A request failed.", exc_info=error)
    cause = harmless(shortened(" ".join(str(error).split()), 500))
    return HttpError(500, f"The model failed on this request: {type(error).__name__}: {cause}")

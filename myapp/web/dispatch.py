"""Serves one declared endpoint: authenticates, validates, runs the handler in a transaction, and answers."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, get_origin

from anyio import CapacityLimiter, from_thread, to_thread
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cubeyard.workflow.problems import Problem
from myapp.accounts.actors import Actor
from myapp.errors import InvalidInputError, TooLargeError, UpgradeRequiredError
from myapp.home import Installation
from myapp.rest.remembering import memory_of
from myapp.rest.routes import Call, Endpoint
from myapp.rest.sockets import Socket
from myapp.rest.streams import EventStream
from myapp.rest.uploads import Upload

MAX_REQUEST_BYTES = 32 * 1024 * 1024
_MAX_PROBLEMS = 50
_UPLOADS_AT_ONCE = 32
_UPLOAD_BLOCK_BYTES = 1024 * 1024
_SMALL_BYTES = 512
_BUSY_THREADS = ThreadPoolExecutor(16, "busy")


def route_for(
    path: str, endpoints: list[Endpoint], installation: Installation, authenticate: Callable[[Request], Actor]
) -> Route:
    """One route for all the methods of a path, so that a 405 lists them all."""
    by_method = {endpoint.method: endpoint for endpoint in endpoints}
    uploading = CapacityLimiter(_UPLOADS_AT_ONCE)  # threads of their own, so that slow uploads hold up nothing else

    async def identify(request: Request, endpoint: Endpoint) -> Actor:
        if not (endpoint.is_busy and (token := request.headers.get("authorization"))):
            return await run_in_threadpool(authenticate, request)
        memory, key = memory_of(installation), (endpoint.dialect, token)
        known: Actor | None = memory.recall(key)
        if known is not None:
            return known
        return await run_in_threadpool(lambda: memory.get(key, lambda: authenticate(request)))

    async def serve(request: Request) -> Response:
        endpoint = by_method["GET" if request.method == "HEAD" else request.method]
        if endpoint.is_public:
            answer: Response = endpoint.handler()
            return answer
        actor = await identify(request, endpoint)  # first, so that a stranger's body is never held
        if endpoint.body is Upload:
            arguments = (endpoint, installation, actor, request, _upload(request))
            return await to_thread.run_sync(handle, *arguments, limiter=uploading)
        body = await _read_body(request) if endpoint.body else b""
        if len(body) <= _SMALL_BYTES and endpoint.never_waits(installation):
            return handle(endpoint, installation, actor, request, body)
        if endpoint.is_busy:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(_BUSY_THREADS, handle, endpoint, installation, actor, request, body)
        response = await run_in_threadpool(handle, endpoint, installation, actor, request, body)
        if isinstance(response, Socket):
            raise UpgradeRequiredError("This address is a WebSocket's. A proxy must pass the header Upgrade on.")
        if isinstance(response, EventStream) and endpoint.method == "GET":
            response.guard(
                installation.wake, lambda: handle(endpoint, installation, authenticate(request), request, b"")
            )
        return response

    return Route(path, serve, methods=list(by_method))


def _upload(request: Request) -> Upload:
    chunks = request.stream()

    async def next_block() -> bytes:
        block = bytearray()
        async for chunk in chunks:
            block += chunk
            if len(block) >= _UPLOAD_BLOCK_BYTES:
                break
        return bytes(block)

    length = request.headers.get("content-length")
    return Upload(lambda: from_thread.run(next_block), None if length is None else int(length))


async def _read_body(request: Request) -> bytes:
    too_large = TooLargeError(f"The request is larger than the limit of {MAX_REQUEST_BYTES >> 20} MiB.")
    if int(request.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise too_large
    return bytes(body)


def handle(
    endpoint: Endpoint, installation: Installation, actor: Actor, request: Request, body: bytes | Upload
) -> Response:
    arguments = _arguments(endpoint, request, body)
    only_reads = endpoint.method == "GET" or endpoint.is_busy
    transaction = installation.database.read if only_reads else installation.database.write
    with transaction() as session:
        result = endpoint.handler(call=Call(actor, session, installation, request.headers), **arguments)
        if isinstance(result, Response):
            return result
        if result is None:
            return Response(status_code=endpoint.status)
        text = json.dumps(result) if isinstance(result, dict) else result.model_dump_json(by_alias=True)
        return Response(text, endpoint.status, media_type="application/json")


def _arguments(endpoint: Endpoint, request: Request, body: bytes | Upload) -> dict[str, Any]:
    if "\0" in request.scope["path"] or b"%00" in request.scope["query_string"]:  # PostgreSQL cannot compare it
        raise InvalidInputError("The address holds a NUL character.")
    problems: list[Problem] = []

    def check(place: str, validate: Callable[[Any], BaseModel], given: object) -> BaseModel | None:
        try:
            return validate(given)
        except ValidationError as error:
            for found in error.errors(include_url=False, include_input=False)[:_MAX_PROBLEMS]:
                path = (place, *found["loc"])
                problems.append(Problem(f"{'.'.join(map(str, path))}: {found['msg']}.", path=path))
            return None

    arguments: dict[str, Any] = dict(check("path", endpoint.path_parameters.model_validate, request.path_params) or ())
    if (fields := endpoint.query.model_fields) or request.scope["query_string"]:
        lists = {field.alias or name for name, field in fields.items() if get_origin(field.annotation) is list}
        texts = request.query_params
        given = {name: texts.getlist(name) if name in lists else texts[name] for name in texts}
        query = check("query", endpoint.query.model_validate, given)
        if fields:
            arguments["query"] = query
    if endpoint.body is not None and issubclass(endpoint.body, BaseModel):
        arguments["body"] = check("body", endpoint.body.model_validate_json, body or b"{}")
    elif endpoint.body is not None:
        arguments["body"] = body
    if problems:
        raise InvalidInputError(" ".join(problem.message for problem in problems), problems)
    return arguments

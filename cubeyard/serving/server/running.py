"""Answers health checks while the model loads, and then everything, until a signal ends it."""

import asyncio
import gc
import logging
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import uvicorn
import uvloop

from cubeyard.serving.batching.batcher import Batcher
from cubeyard.serving.formats.found import Found
from cubeyard.serving.protocols import open_inference, tensorflow_serving
from cubeyard.serving.runtimes.interface import Generator
from cubeyard.serving.server.application import Application
from cubeyard.serving.server.loading import load_model
from cubeyard.serving.server.options import Options

_KEEP_ALIVE_SECONDS = 620  # longer than load balancers keep an idle connection, so that they are the ones to close it
_logger = logging.getLogger("cubeyard.serving")


def serve(entry: Path, found: Found, options: Options, listener: socket.socket) -> None:
    """Raises ModelError if the model cannot be loaded."""
    _logger.addHandler(logging.StreamHandler())
    _logger.setLevel(logging.INFO)
    _logger.propagate = False
    sys.setswitchinterval(0.001)  # the model's thread waits this long for its turn, several times a batch
    uvloop.new_event_loop().run_until_complete(_serve(entry, found, options, listener))


async def _serve(entry: Path, found: Found, options: Options, listener: socket.socket) -> None:
    application = Application(options)
    config = uvicorn.Config(
        application,
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=options.drain_seconds,  # type: ignore[arg-type]  # it only becomes a timeout
    )
    listener.listen(config.backlog)  # uvloop would swallow the error if another has bound the port too
    host, port = listener.getsockname()[:2]
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    serving = asyncio.create_task(_answer_until_stopped(uvicorn.Server(config), listener))
    loading = asyncio.create_task(_load(application, entry, found, options, address))
    for finished in asyncio.as_completed([serving, loading]):
        await finished
        if serving.done():
            return


async def _answer_until_stopped(server: uvicorn.Server, listener: socket.socket) -> None:
    def stop(*_: object) -> None:
        server.should_exit = True

    for number in (signal.SIGTERM, signal.SIGINT):  # uvicorn passes the signal on when it has drained
        signal.signal(number, stop)
    await server.serve([listener])
    if cancelled := server.server_state.tasks:  # they have yet to send their 503
        await asyncio.wait(cancelled, timeout=1)


async def _load(application: Application, entry: Path, found: Found, options: Options, address: str) -> None:
    thread = ThreadPoolExecutor(1, "model")  # some frameworks keep their state by thread
    model = await asyncio.get_running_loop().run_in_executor(thread, load_model, entry, found, options)
    routes = open_inference.describing_routes(model, options)
    if isinstance(model, Generator):
        chat = import_module("cubeyard.serving.chat.routes")
        application.open(routes, chat.routes_for(model, options.name, options.max_queue))
    else:
        batcher = Batcher(model, thread, options, application.metrics)
        application.open(
            routes | open_inference.routes_for(batcher, options) | tensorflow_serving.routes_for(batcher, options), {}
        )
    gc.collect()
    gc.freeze()  # or each full collection walks the whole framework, and requests wait for it
    gc.set_threshold(20_000)
    _logger.info("Serving %s (%s, on %s) at %s", options.name, model.platform, model.provider, address)

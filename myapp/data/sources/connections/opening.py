"""Opens a source, within a time limit. The checks are made anew each time, since rights and settings change."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field

from myapp.data.sources.addresses import Address, ServerAddress, parse_address
from myapp.data.sources.connections.interface import Connection, SourceError
from myapp.data.sources.connections.reaching import refusal
from myapp.data.sources.models import Source
from myapp.errors import ConflictError, RefusedError
from myapp.home import Installation
from myapp.results.visualizations.fetching import is_listed
from myapp.settings import Settings

OnCancel = Callable[[Callable[[], object]], AbstractContextManager[object]]
"""As an operation's `Work.on_cancel`."""
_EXTRAS = {"psycopg": "postgres", "pymysql": "mysql"}
_SERVERS_GRACE_SECONDS = 30
"""The server's own limit comes later than ours. It is for the case that this process is killed."""


@dataclass(frozen=True)
class Login:
    project_id: int
    address: Address
    password: str = field(repr=False)


class TimeLimitError(SourceError):
    code = "time_limit"


def login_of(installation: Installation, source: Source) -> Login:
    password = installation.cipher.decrypt(source.encrypted_password).decode() if source.encrypted_password else ""
    return Login(source.project_id, parse_address(source.address), password)


def require_allowed(settings: Settings, address: Address) -> None:
    if isinstance(address, ServerAddress) and not is_listed(
        address.host, address.real_port, address.default_port, settings.source_hosts
    ):
        raise refusal(
            f"This server may not connect to {address.endpoint}. "
            f"Ask an admin to add {address.endpoint} to CUBEYARD_SOURCE_HOSTS and to restart Cubeyard.",
            "address",
            "host",
        )


@contextmanager
def connect(
    installation: Installation, login: Login, seconds: int, on_cancel: OnCancel | None = None
) -> Iterator[Connection]:
    require_allowed(installation.settings, login.address)
    with (
        _open(installation, login, seconds + _SERVERS_GRACE_SECONDS) as connection,
        _interrupter(connection, seconds) as (stop, is_late),
        on_cancel(stop) if on_cancel else nullcontext(),
    ):
        try:
            yield connection
        except RefusedError:
            if is_late.is_set():
                raise TimeLimitError(f"It was stopped at the time limit of {seconds:,} s.") from None
            raise


@contextmanager
def _interrupter(connection: Connection, seconds: int) -> Iterator[tuple[Callable[[], None], threading.Event]]:
    """Interrupts again and again, since one that falls between two statements is lost."""
    is_due, is_late, has_ended = threading.Event(), threading.Event(), threading.Event()

    def watch() -> None:
        if not is_due.wait(seconds):
            is_late.set()
        while not has_ended.is_set():
            connection.interrupt()
            has_ended.wait(0.25)

    def stop() -> None:
        is_due.set()
        connection.interrupt()  # here too, since the process may be ended as soon as this returns

    watcher = threading.Thread(target=watch, name="source time limit", daemon=True)
    watcher.start()
    try:
        yield stop, is_late
    finally:
        has_ended.set()
        is_due.set()
        watcher.join()


def _open(installation: Installation, login: Login, seconds: int) -> AbstractContextManager[Connection]:
    """A driver is loaded only once a source needs it."""
    address = login.address
    try:
        if address.kind == "postgresql":
            from myapp.data.sources.connections.postgresql import open_postgresql

            return open_postgresql(installation, address, login.password, seconds)
        if address.kind == "mysql":
            from myapp.data.sources.connections.mysql import open_mysql

            return open_mysql(installation, address, login.password, seconds)
    except ImportError as error:
        if (extra := _EXTRAS.get((error.name or "").partition(".")[0])) is None:
            raise
        raise ConflictError(
            f"This server lacks the driver for {address.kind}. Ask an admin to run `pip install 'cubeyard[{extra}]'`."
        ) from None
    if address.kind == "s3":
        from myapp.data.sources.connections.bucket import open_bucket

        return open_bucket(installation, address, login.password)
    from myapp.data.sources.connections.sqlite import open_sqlite

    return open_sqlite(installation, login.project_id, address)

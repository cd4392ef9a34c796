"""The home folder, and the one way of opening the installation that lives in it."""

import base64
import fcntl
import hashlib
import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from myapp.cipher import Cipher
from myapp.errors import ConflictError, InvalidInputError, UnavailableError
from myapp.wake import PipeWake, Wake

if TYPE_CHECKING:  # the supervisor and `beat` need only paths, and would carry 30 MB each for these
    from myapp.database import Database
    from myapp.settings import Settings
    from myapp.storage import Storage

FORMAT = 1
"""The version of the folder's layout. The database has its own."""

DISCARDED = ".discarded-"
"""How the names begin of the folders in `scratch` and `volumes` that only await their removal."""

KeyName = Literal["encryption", "session"]
KEY_NAMES: tuple[KeyName, ...] = ("encryption", "session")


class Home:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.storage = root / "storage"
        self.scratch = root / "scratch"
        self.workloads = root / "workloads"
        self.volumes = root / "volumes"
        self.claims_age_from = self.volumes / ".age-from"
        """A Unix time. In a home from before claims expired it is the upgrade, which leaves time to pin them."""
        self.workspaces = root / "workspaces"
        self.staging = self.workspaces / "staging"
        self.packages = root / "packages"
        self.programs = root / "programs"
        self.wake = root / "wake"
        self.logs = root / "logs"
        self.keys = root / "keys"
        self.locks = root / "locks"
        self.broker = root / "broker"
        self.database = root / "database"
        self.database_file = self.database / "cubeyard.db"
        self.reserve = root / "reserve"
        self.format_file = root / "format"
        self.server_file = root / "server.json"

    def key(self, name: KeyName) -> str:
        file = self.keys / name
        key = file.read_text(errors="replace").strip()
        if len(key) != 44:  # 32 bytes in base64
            raise ConflictError(f"The key {file} is damaged. Restore it from a backup.")
        return key

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[None]:
        """Exclusive among processes, and freed when its holder dies. Without `wait`, raises BlockingIOError."""
        with open(self.locks / name, "a") as file:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            yield


def put_aside(folder: Path) -> Path | None:
    """Frees its name at once. If the caller does not remove it, the next cleanup does."""
    with suppress(FileNotFoundError):
        return folder.rename(folder.with_name(DISCARDED + os.urandom(8).hex()))
    return None


@dataclass(frozen=True)
class Installation:
    settings: "Settings"
    home: Home
    database: "Database"
    cipher: Cipher
    wake: Wake

    @property
    def storage(self) -> "Storage":
        if self.settings.storage_url:
            return _bucket_storage(self.settings.storage_url)
        from myapp.storage import FolderStorage

        return FolderStorage(self.home.storage)

    @property
    def patient_storage(self) -> "Storage":
        """Waits out a restart of its server. For threads that hold up nothing else."""
        return _bucket_storage(url, patient=True) if (url := self.settings.storage_url) else self.storage

    def close(self) -> None:
        self.database.close()


@cache
def _bucket_storage(url: str, *, patient: bool = False) -> "Storage":
    """One for each process, since it keeps connections."""
    from myapp.bucket import parse_bucket_url
    from myapp.storage.s3 import S3Storage

    return S3Storage(parse_bucket_url(url), patient=patient)


def installation_key(settings: "Settings", name: KeyName) -> str:
    """From the settings, or else the home's. What a home's file holds means the same as a setting."""
    if (given := _given_key(settings, name)) is None:
        return Home(settings.home).key(name)
    if re.fullmatch(r"[A-Za-z0-9_-]{43}=", given):
        return given
    return base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(given)).digest()).decode()


def _given_key(settings: "Settings", name: KeyName) -> str | None:
    given = settings.encryption_key if name == "encryption" else settings.session_key
    return None if given is None else given.get_secret_value()


def _wake(settings: "Settings", home: Home) -> Wake:
    if settings.broker_url is None:
        return PipeWake(home.wake)
    from myapp.wake_redis import RedisWake

    return RedisWake(home.wake, settings.broker_url)


def open_home(settings: "Settings") -> Installation:
    """Make or upgrade whatever is missing. Any number of processes may do so at once."""
    home = Home(settings.home)
    try:
        check_format(home)
        home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        home.locks.mkdir(mode=0o700, exist_ok=True)
        with home.lock("open"):
            _furnish(home, settings)
            wake = _wake(settings, home)
            cipher = Cipher(installation_key(settings, "encryption"))
            return Installation(settings, home, open_database(settings, home, wake), cipher, wake)
    except OSError as error:
        raise InvalidInputError(
            f"The home folder {home.root} cannot be used: {error.strerror} ({error.filename or home.root}). "
            "Mend that, or set CUBEYARD_HOME to a folder that you can write to."
        ) from None


def check_format(home: Home) -> None:
    if not home.format_file.exists():
        return
    stored = home.format_file.read_bytes().strip()
    if not stored.isdigit():
        raise ConflictError(f"{home.format_file} does not hold a format version. Set CUBEYARD_HOME to another folder.")
    if int(stored) > FORMAT:
        raise ConflictError(
            f"The home folder {home.root} was written by a newer release of Cubeyard (format {int(stored)}; this "
            f"release reads up to {FORMAT}). Upgrade Cubeyard, or set CUBEYARD_HOME to another folder."
        )


def _furnish(home: Home, settings: "Settings") -> None:
    for folder in (
        home.storage,
        home.scratch,
        home.workloads,
        home.volumes,
        home.workspaces,
        home.staging,
        home.packages,
        home.programs,
        home.wake,
        home.logs,
        home.keys,
        home.broker,
        home.database,
    ):
        folder.mkdir(mode=0o700, exist_ok=True)
    for name in KEY_NAMES:
        if _given_key(settings, name):
            continue
        if not (home.keys / name).exists():
            write_whole(home.keys / name, base64.urlsafe_b64encode(secrets.token_bytes(32)))
        home.key(name)  # a damaged one is refused now, not at the first sign-in
    if not home.claims_age_from.exists():
        write_whole(home.claims_age_from, b"%d" % (time.time() if home.format_file.exists() else 0))
    if not home.format_file.exists():
        # Only a folder that holds nothing else is ours to close; its subfolders are private in any case.
        if set(home.root.iterdir()) <= set(vars(home).values()):
            with suppress(PermissionError):  # a volume that root mounted
                home.root.chmod(0o700)
        write_whole(home.format_file, b"%d" % FORMAT)


def write_whole(file: Path, line: bytes) -> None:
    """After a crash the file is complete or absent."""
    partial = file.with_suffix(".partial")
    with open(partial, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
        stream.write(line + b"\n")
        stream.flush()
        os.fsync(stream.fileno())
    partial.rename(file)


def open_database(settings: "Settings", home: Home, wake: Wake, *, upgrade: bool = True) -> "Database":
    """Without `upgrade`, only check that it can be read."""
    from sqlalchemy import URL, inspect
    from sqlalchemy.exc import ArgumentError, DBAPIError

    from myapp.database import LOCAL_CLUSTER_IS_ON, LOCAL_USES_IMAGES, SETTINGS, Database
    from myapp.schema import alone_in, is_current, migrate
    from myapp.seed import is_seeded, seed

    url = settings.database_url or URL.create("sqlite", database=str(home.database_file))
    try:
        local = {LOCAL_CLUSTER_IS_ON: settings.local_cluster, LOCAL_USES_IMAGES: settings.local_containers != "off"}
        database = Database(url, wake, {**local, SETTINGS: settings})
    except ImportError as error:
        extra = {"psycopg": "postgres", "pymysql": "mysql"}.get(error.name or "")
        advice = f"Install Cubeyard with its `{extra}` extra" if extra else "Install it"
        raise InvalidInputError(f"CUBEYARD_DATABASE_URL needs the driver {error.name}. {advice}.") from None
    except (ArgumentError, ValueError) as error:
        raise InvalidInputError(f"CUBEYARD_DATABASE_URL is not valid: {error}.") from None
    try:
        if not upgrade:
            inspect(database.engine).get_table_names()
        elif not (is_current(database) and is_seeded(database)):  # an ordinary start waits for no other machine
            with alone_in(database):
                migrate(database)
                seed(database)
    except DBAPIError as error:
        place = database.place if settings.database_url else home.database_file
        advice = "Check CUBEYARD_DATABASE_URL and the server" if settings.database_url else "Restore it from a backup"
        refusal = UnavailableError if settings.database_url and error.statement is None else ConflictError
        cause = " ".join(str(error.orig).split()).rstrip(".")
        raise refusal(f"The database {place} cannot be opened: {cause}. {advice}.") from None
    return database

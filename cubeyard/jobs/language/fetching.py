"""Brings a model from the hub into the download cache."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import escape
from pathlib import Path

from huggingface_hub import HfApi, constants, errors, snapshot_download, try_to_load_from_cache

from cubeyard.jobs.errors import JobError, counted, first_line, in_bytes, quoted
from cubeyard.jobs.language.settings import Job
from cubeyard.jobs.language.sources import ADAPTER_CONFIG, CONFIG, Source, check_files, needed_files
from cubeyard.jobs.language.telling import say, tell

_ANSWER_SECONDS = 60
_PROGRESS_SECONDS = 10


def fetch(name: str, revision: str, job: Job) -> Source:
    try:
        return _download(name, revision, job)
    except errors.HFValidationError as error:
        raise JobError(f"{quoted(name)} is no name of a model: {first_line(error)}.") from None
    except errors.RevisionNotFoundError:
        raise JobError(f"The model {name} has no branch, tag or commit {quoted(revision)}.") from None
    except errors.GatedRepoError:
        raise JobError(f"The model {name} is gated: accept its terms on the hub, and give a hub token.") from None
    except errors.HfHubHTTPError as error:
        if (status := error.response.status_code) in (401, 403, 404):
            raise JobError(f"The hub has no model {name} for us ({status}): check the name and the token.") from None
        cause = f"it answered {status}"
    except Exception as error:
        # The hub's HTTP library differs between its versions, and each has exceptions of its own.
        is_of_network = type(error).__module__.startswith(("httpx", "requests"))
        if not is_of_network and not isinstance(error, ConnectionError | errors.LocalEntryNotFoundError):
            raise
        cause = first_line(error)
    if not (folder := _cached(name, revision, job)):
        raise JobError(f"The model {name} is not in the download cache, and the hub cannot be reached: {cause}.")
    tell(f"The hub cannot be reached, so the model {name} is the download cache's, at {folder.name[:8]}.")
    return Source(str(folder), name, folder.name)


def _cached(name: str, revision: str, job: Job) -> Path | None:
    for file in (CONFIG, ADAPTER_CONFIG):
        if isinstance(found := try_to_load_from_cache(name, file, revision=revision), str):
            with suppress(JobError):  # a download that broke off leaves only the small files
                check_files(name, [each.name for each in Path(found).parent.iterdir()], job)
                return Path(found).parent
    return None


def _download(name: str, revision: str, job: Job) -> Source:
    facts = HfApi().model_info(name, revision=revision, timeout=_ANSWER_SECONDS)
    names = [each.rfilename for each in facts.siblings or ()]
    check_files(f"The model {name}", names, job)
    wanted = {"revision": revision, "allow_patterns": list(map(escape, needed_files(names, job)))}
    lacking = [each.file_size for each in snapshot_download(name, **wanted, dry_run=True) if each.will_download]
    if lacking:
        tell(f"Fetching the model {name} from the hub: {counted(len(lacking), 'file')}, {in_bytes(sum(lacking))}.")
    began = time.monotonic()
    with _showing_progress(name):
        folder = Path(snapshot_download(name, **wanted))
    how = f"was fetched in {time.monotonic() - began:.0f} s" if lacking else "is in the download cache"
    tell(f"The model {name} {how}, at {folder.name[:8]}.")
    return Source(str(folder), name, folder.name)


@contextmanager
def _showing_progress(name: str) -> Iterator[None]:
    """In lines, where the library would draw bars."""
    blobs, done = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "blobs"), threading.Event()

    def show() -> None:
        while not done.wait(_PROGRESS_SECONDS):
            with suppress(OSError):  # a file is renamed when it is whole
                say(f"The cache has {in_bytes(sum(each.stat().st_size for each in blobs.iterdir()))} of {name}.")

    threading.Thread(target=show, daemon=True).start()
    try:
        yield
    finally:
        done.set()

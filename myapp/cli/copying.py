"""For verbs that send or save files."""

from collections.abc import Iterator
from contextlib import contextmanager

from cubeyard.client import errors
from myapp.cli.runs.gateway import ServerError
from myapp.errors import InvalidInputError


@contextmanager
def explained() -> Iterator[None]:
    """Turns the errors of the client and of the disk into the command line's."""
    try:
        yield
    except errors.RefusedError as error:
        raise InvalidInputError(error.message) from None
    except errors.ServerError as error:
        raise ServerError(str(error)) from None
    except OSError as error:
        if error.filename is None:
            raise ServerError(f"The files could not be copied: {error.strerror or error}.") from None
        raise InvalidInputError(f"{error.filename} cannot be used: {error.strerror}.") from None

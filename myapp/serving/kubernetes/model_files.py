"""Gives a revision's pods its model's files. They show the revision's token, and are no user."""

import hmac

from sqlalchemy import select
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from myapp.errors import ConflictError, NotFoundError, UnauthenticatedError
from myapp.home import Installation
from myapp.rest.downloads import ranged_file
from myapp.serving.kubernetes.names import FILES_PATH
from myapp.serving.models import LIVE, Revision
from myapp.storage.interface import MissingObjectError


def model_files_route(installation: Installation) -> Route:
    def give(request: Request) -> Response:
        uid, checksum = request.path_params["revision"], request.path_params["sha256"]
        key, size = _find(installation, uid, checksum, request.headers.get("authorization", ""))
        try:
            return ranged_file(request.headers, checksum, size, checksum, lambda at: installation.storage.open(key, at))
        except MissingObjectError:
            raise ConflictError("It is missing from the storage. Register the model again.") from None

    return Route(FILES_PATH + "/{revision}/{sha256}", give)


def _find(installation: Installation, uid: str, checksum: str, authorization: str) -> tuple[str, int]:
    from myapp.serving.registry.storing import file_key

    with installation.database.read() as session:
        live = select(Revision).where(Revision.uid == uid, Revision.phase.in_(LIVE))
        revision = session.scalar(live) if uid.isascii() and uid.isprintable() else None
        if not revision or not hmac.compare_digest(
            authorization.encode(), b"Bearer " + installation.cipher.decrypt(revision.encrypted_token)
        ):
            raise UnauthenticatedError("The token is not that of this revision, or the revision has ended.")
        if version := revision.version:
            for file in version.files:
                if file["sha256"] == checksum:
                    return file_key(version, file["path"]), file["size"]
    raise NotFoundError("The revision's model has no such file.")

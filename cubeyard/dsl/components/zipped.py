"""A component in a zip archive, where Kubeflow Pipelines looks for the entry `component.yaml`."""

import io
import lzma
import zipfile
import zlib

from cubeyard.workflow.limits import MAX_FILE_BYTES
from cubeyard.workflow.problems import InvalidDocumentError, Problem

_ENTRY = "component.yaml"
_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)


def unzipped(data: bytes, file: str = "") -> bytes:
    """What is no archive comes back as it is. Raises InvalidDocumentError."""
    if not zipfile.is_zipfile(stream := io.BytesIO(data)):
        return data
    try:
        with zipfile.ZipFile(stream) as archive, archive.open(_ENTRY) as entry:
            return entry.read(MAX_FILE_BYTES + 1)  # enough for the reader to refuse it
    except KeyError:
        problem = Problem(f"The archive has no {_ENTRY}.", "Put the component at its top, under that name.", file=file)
    except _FAULTS as error:
        problem = Problem(f"The archive cannot be read: {error}.", "Make it anew, without a password.", file=file)
    raise InvalidDocumentError([problem])

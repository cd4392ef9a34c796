"""The types of the cluster options that shape namespaces and Workflows."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator

_SOURCES = {"nfs": ("server", "path"), "csi": ("driver", "volumeHandle"), "hostPath": ("path",)}
_BESIDE_A_SOURCE = {"mountOptions": list, "nodeAffinity": dict}


def _instance_id(text: str) -> str:
    if not re.fullmatch(r"([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?", text, re.ASCII):
        raise ValueError("it must be a label's value: up to 63 letters, digits, -, _ and .")
    return text


def _secret_address(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9][-a-z0-9]{0,62}/[a-z0-9][-a-z0-9.]{0,252}", text):
        raise ValueError("it must be a Secret's namespace and name, such as cubeyard/registry")
    return text


def _server_url(text: str) -> str:
    """Options are stored and shown as they are, so the address may hold nothing secret."""
    if not text:
        return text
    if re.search(r"[@?#]", text):
        raise ValueError("it may hold no user, password or query. Put credentials in the Secret of prometheus_secret")
    return _http_url(text, "http://prometheus.monitoring:9090")


def _platform_url(text: str) -> str:
    if re.search(r"[@?#]", text):
        raise ValueError("it may hold no user, password or query")
    return text and _http_url(text, "https://cubeyard.example.org").rstrip("/")


def _http_url(text: str, example: str) -> str:
    try:
        is_valid = urlsplit(text).hostname is not None and urlsplit(text).port != 0
    except ValueError:
        is_valid = False
    if not (is_valid and re.fullmatch(r"https?://[-\w:.\[\]]{1,260}(/[!-~]{0,1000})?", text, re.ASCII)):
        raise ValueError(f"it must be an address such as {example}")
    return text


def _image_map(images: dict[str, str]) -> dict[str, str]:
    for old, new in images.items():
        if not all(re.fullmatch(r"\w[-\w.:/@]*", name, re.ASCII) for name in (old, new)):
            raise ValueError(f"{old!r} and {new!r} must both be names of images")
        if old.endswith("/") != new.endswith("/"):
            raise ValueError(f"either both or neither of {old!r} and {new!r} must end in /")
    return images


def _workspace_volume(volume: dict[str, Any]) -> dict[str, Any]:
    if not volume:
        return volume
    kinds = [kind for kind in volume if kind not in _BESIDE_A_SOURCE]
    if len(kinds) != 1 or kinds[0] not in _SOURCES:
        raise ValueError("it must hold one of nfs, csi and hostPath, and beside it only mountOptions and nodeAffinity")
    source, needed = volume[kinds[0]], _SOURCES[kinds[0]]
    if not isinstance(source, dict) or not all(source.get(key) and isinstance(source[key], str) for key in needed):
        raise ValueError(f"its {kinds[0]} needs {' and '.join(needed)}")
    if not str(source.get("path", "/")).startswith("/"):
        raise ValueError("its path must begin with /")
    for field, kind in _BESIDE_A_SOURCE.items():
        if field in volume and not isinstance(volume[field], kind):
            raise ValueError(f"its {field} must be a {'list' if kind is list else 'mapping'}, as in a PersistentVolume")
    return volume


InstanceId = Annotated[str, AfterValidator(_instance_id)]
SecretAddress = Annotated[str, AfterValidator(_secret_address)]
OptionalSecretAddress = Annotated[str, AfterValidator(lambda text: text and _secret_address(text))]
ServerUrl = Annotated[str, AfterValidator(_server_url)]
PlatformUrl = Annotated[str, AfterValidator(_platform_url)]
ImageMap = Annotated[dict[str, str], AfterValidator(_image_map)]
WorkspaceVolume = Annotated[dict[str, Any], AfterValidator(_workspace_volume)]

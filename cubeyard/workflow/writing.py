"""From a document's data to YAML that every parser reads alike."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import yaml

from cubeyard.workflow.scalars import is_ambiguous, number_text

if TYPE_CHECKING:
    from yaml import SafeDumper as _BaseDumper
else:
    _BaseDumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)

_OTHER_LINE_BREAKS = re.compile("[\r\x85\u2028\u2029]")
_PLAINLY_TEXT = re.compile(r"--?[A-Za-z-]|\.\.?/|[0-9]+[A-Za-z]+$")  # options, paths and amounts such as 2Gi


def to_yaml(body: Mapping[str, Any]) -> str:
    """Fields keep their order, and text of several lines is written as a block."""
    return yaml.dump(dict(body), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30)


class _Dumper(_BaseDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.Node:
    style = None
    if _OTHER_LINE_BREAKS.search(text):
        style = '"'
    elif "\n" in text:
        style = "|"
    elif is_ambiguous(text) and (text[:2] in ("0x", "0X") or not _PLAINLY_TEXT.match(text)):
        style = "'"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _represent_float(dumper: _Dumper, number: float) -> yaml.Node:
    if number.is_integer():
        return dumper.represent_int(int(number))
    return dumper.represent_scalar("tag:yaml.org,2002:float", number_text(number))


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(float, _represent_float)

"""XGBoost's own files, in JSON or its binary twin UBJSON."""

import re

_JSON = rb'\s*("version"\s*:\s*\[[\d\s,]*\]\s*,\s*)?"learner"\s*:'
_BINARY = rb"(L\0{7}|[iU])\x07learner"
_START = re.compile(rb"(\xef\xbb\xbf)?\s*\{(%b|%b)" % (_JSON, _BINARY))


def is_xgboost(head: bytes) -> bool:
    return _START.match(head) is not None

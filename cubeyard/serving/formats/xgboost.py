"""XGBoost's own files, in JSON or its binary twin UBJSON."""

import re

_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{(\s*"learner"\s*:|(L\0{7}|[iU])\x07learner)')


def is_xgboost(head: bytes) -> bool:
    return _START.match(head) is not None

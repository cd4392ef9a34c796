"""The name that a `generateName` gives, by Kubernetes' rule."""

import secrets

LONGEST_PREFIX = 58
_SUFFIX_LETTERS = "bcdfghjklmnpqrstvwxz2456789"  # no vowels, so no words


def generated_name(prefix: str) -> str:
    return prefix[:LONGEST_PREFIX] + "".join(secrets.choice(_SUFFIX_LETTERS) for _ in range(5))

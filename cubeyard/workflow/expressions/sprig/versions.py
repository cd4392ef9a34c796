"""Sprig's semantic versions and the constraints on them."""

import re
from dataclasses import dataclass

from ..errors import ExpressionError, excerpt
from ..functions import Function
from ..limits import spend
from ..values import Value

_LABELS = r"[0-9A-Za-z-]++(?:\.[0-9A-Za-z-]++)*+"
_SUFFIXES = rf"(?:-({_LABELS}))?(?:\+({_LABELS}))?"
_VERSION = re.compile(rf"v?([0-9]{{1,18}})(?:\.([0-9]{{1,18}}))?(?:\.([0-9]{{1,18}}))?{_SUFFIXES}")
_PART = r"(?:[0-9]{1,18}|[xX*])"
_CONSTRAINT = re.compile(rf"\s*+(!=|[<>]=?|=[<>]?|~>?|\^|)\s*+v?({_PART}(?:\.{_PART}){{0,2}}){_SUFFIXES}(?:\s*,|\s|\Z)")
_MAX_LENGTH = 512


@dataclass(frozen=True, slots=True)
class Version:
    major: int
    minor: int
    patch: int
    prerelease: str = ""
    metadata: str = ""
    original: str = ""

    def __str__(self) -> str:
        suffix = (f"-{self.prerelease}" if self.prerelease else "") + (f"+{self.metadata}" if self.metadata else "")
        return f"{self.major}.{self.minor}.{self.patch}{suffix}"

    @property
    def json_text(self) -> str:
        return str(self)

    @property
    def rank(self) -> tuple[Value, ...]:
        labels = [(0, int(label), "") if label.isdigit() else (1, 0, label) for label in self.prerelease.split(".")]
        return self.major, self.minor, self.patch, not self.prerelease, labels


def _version(text: str) -> Version:
    match = _VERSION.fullmatch(text) if len(text) <= _MAX_LENGTH else None
    if not match:
        raise ExpressionError(f"{excerpt(text)} is not a version such as 1.2.3")
    return Version(int(match[1]), int(match[2] or 0), int(match[3] or 0), match[4] or "", match[5] or "", text)


def _satisfies(constraints: str, text: str) -> bool:
    spend(len(constraints))
    version = _version(text)
    return any([_satisfies_all(group, version) for group in constraints.split("||")])  # noqa: C419 (checks each)


def _satisfies_all(group: str, version: Version) -> bool:
    rest = re.sub(r"(?<!\S)(\S++)\s++-\s++(\S+)", r">=\1 <=\2", group[: _MAX_LENGTH + 1]).strip()
    found = []
    while len(group) <= _MAX_LENGTH and (match := _CONSTRAINT.match(rest)):
        found.append(match)
        rest = rest[match.end() :]
    if rest or not found:
        raise ExpressionError(f"{excerpt(group)} is not a constraint such as >=1.2, <2")
    if version.prerelease and not any(match[3] for match in found):
        return False
    return all(_holds(match[1], match[2], match[3] or "", version) for match in found)


def _holds(symbol: str, numbers: str, prerelease: str, version: Version) -> bool:
    given = tuple(int(part) for part in re.split("[xX*]", numbers)[0].split(".") if part)
    major, minor, patch = (*given, 0, 0, 0)[:3]
    bound, own = Version(major, minor, patch, prerelease).rank, version.rank
    # A partial version stands for all that start with it.
    matching = own == bound if len(given) == 3 else own[: len(given)] == given
    if symbol in ("~", "~>"):
        kept = () if given == (0, 0, 0) else given[:2]
    elif symbol == "^":
        kept = given[: next((index + 1 for index, part in enumerate(given) if part), len(given))]
    else:
        return {
            **dict.fromkeys(("", "="), matching and own >= bound),
            **dict.fromkeys((">=", "=>"), own >= bound),
            **dict.fromkeys(("<=", "=<"), matching or own < bound),
            **{"!=": not matching, "<": own < bound, ">": own > bound and not matching},
        }[symbol]
    return own >= bound and own[: len(kept)] == kept


VERSIONS = {"semver": Function("string", _version), "semverCompare": Function("string string", _satisfies)}

"""Kubernetes' selectors of labels and fields."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from myapp.engine.diagnosis import excerpt
from myapp.errors import InvalidInputError

_MOST_COMMAS = 100
_LONGEST_SELECTOR = 2048
_WORD = r"[^\s,()!=<>]"
_LABEL_TERM = re.compile(
    rf"\s*(?:!\s*(?P<absent>{_WORD}+)|(?P<key>{_WORD}+)"
    rf"(?:\s*(?P<sign>!=|==?)\s*(?P<value>{_WORD}*)|\s+(?P<verb>in|notin)\s*\((?P<values>[^()]*)\))?)\s*(?:,|\Z)"
)
_FIELD_TERM = re.compile(r"(?P<key>[^,!=]+)(?P<sign>!=|==?)(?P<value>(?:[^\\,]|\\[\\,=])*)(?:,|\Z)")


@dataclass(frozen=True)
class Term:
    key: str
    values: frozenset[str] | None
    """None stands for any."""
    negated: bool = False

    def admits(self, value: str | None) -> bool:
        return (value is not None and (self.values is None or value in self.values)) != self.negated


def matches(terms: Iterable[Term], values: Mapping[str, str]) -> bool:
    return all(term.admits(values.get(term.key)) for term in terms)


def label_terms(selector: str) -> list[Term]:
    terms = []
    for found in _scan(selector, _LABEL_TERM, "a=b, a!=b, a in (b,c), a notin (b,c), a or !a"):
        listed = found["value"] if found["sign"] else found["values"]
        values = None if listed is None else frozenset(each.strip() for each in listed.split(","))
        negated = bool(found["absent"]) or found["sign"] == "!=" or found["verb"] == "notin"
        terms.append(Term(found["absent"] or found["key"], values, negated))
    return terms


def field_terms(selector: str, known: Collection[str] | None = None) -> list[Term]:
    terms = []
    for found in _scan(selector, _FIELD_TERM, "a=b or a!=b"):
        key, value = found["key"].strip(), re.sub(r"\\(.)", r"\1", found["value"])
        if known is not None and key not in known:
            raise InvalidInputError(f"The field {excerpt(key)!r} cannot be selected by. Use: {', '.join(known)}.")
        terms.append(Term(key, frozenset([value]), found["sign"] == "!="))
    return terms


def _scan(selector: str, term: re.Pattern[str], forms: str) -> list[re.Match[str]]:
    found: list[re.Match[str]] = []
    rest = selector.strip().removeprefix(",")
    if len(selector) > _LONGEST_SELECTOR or selector.count(",") > _MOST_COMMAS:
        raise InvalidInputError(f"A selector may have {_LONGEST_SELECTOR:,} characters and {_MOST_COMMAS} commas.")
    while rest:
        if not (match := term.match(rest)):
            raise InvalidInputError(f"The selector cannot be read from {excerpt(rest)!r} on. A term is {forms}.")
        found.append(match)
        rest = rest[match.end() :]
    return found

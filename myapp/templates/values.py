"""Whether a text is a value of an argument. frontend/src/templates/values.ts holds the same rules."""

import json
import re
from decimal import Decimal

from cubeyard.workflow.scalars import unusable_character
from cubeyard.workflow.validation.report import quote
from myapp.templates.spec import Argument

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?")
_INTEGER = re.compile(r"[-+]?[0-9]+")  # not 1e3 or 1.0: the task gets the text, and its parser would refuse those
_SECRET_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_CHOICES_LISTED = 10


def parse_number(text: str) -> Decimal | None:
    """Exactly, however many digits it has."""
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def problem_with(argument: Argument, text: str) -> str | None:
    """What is wrong with `text` as this argument's value, in a sentence to show at the field."""
    if character := unusable_character(text):
        return f"The value holds {character}. Remove it."
    if not text and argument.required:
        return "A value is required."
    match argument.type:
        case "number":
            return _number_problem(argument, text)
        case "boolean" if text not in ("true", "false"):
            return f"{quote(text)} is neither true nor false."
        case "choice" if text not in argument.choices:
            listed = ", ".join(map(quote, argument.choices[:_CHOICES_LISTED]))
            more = ", ..." if len(argument.choices) > _CHOICES_LISTED else "."
            return f"{quote(text)} is not one of the choices: {listed}{more}"
        case "list":
            return _list_problem(text, argument.required)
        case "json":
            return _json_problem(text)
        case "path" if "\n" in text or "\r" in text:
            return "A path cannot hold a line break."
        case "secret" if not _SECRET_NAME.fullmatch(text):
            # Not quoted: someone may have pasted the secret itself.
            return "Give the name of a project secret, such as API_TOKEN, and not its value."
    return None


def _number_problem(argument: Argument, text: str) -> str | None:
    number = parse_number(text)
    if number is None:
        example = "a whole number, such as 42" if argument.integer else "a number, such as 42, 0.5 or 1e-3"
        return f"{quote(text)} is not a number. Write {example}."
    if argument.integer and not _INTEGER.fullmatch(text):
        return f"{quote(text)} is not a whole number. Write digits only, such as 42."
    minimum, maximum = parse_number(argument.minimum or ""), parse_number(argument.maximum or "")
    if minimum is not None and number < minimum:
        return f"The value must be at least {argument.minimum}."
    if maximum is not None and number > maximum:
        return f"The value must be at most {argument.maximum}."
    return None


def _refuse_constant(name: str) -> None:
    raise ValueError(f"JSON has no {name}")


def _json_problem(text: str) -> str | None:
    try:
        json.loads(text, parse_int=len, parse_float=len, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        return f"This is not valid JSON: {error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}."
    except ValueError as error:
        return f"This is not valid JSON: {error}."
    except RecursionError:
        return "This JSON is nested too deeply."
    return None


def _list_problem(text: str, required: bool) -> str | None:
    items = None if _json_problem(text) else json.loads(text, parse_int=len)
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        return 'A list is a JSON array of strings, such as ["a", "b"].'
    if character := unusable_character("".join(items)):
        return f"An item holds {character}. Remove it."
    return "At least one item is required." if required and not items else None

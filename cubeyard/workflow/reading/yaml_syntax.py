"""YAML, from the parser's events. PyYAML's composer is left out: deep nesting overflows its C stack."""

import yaml

from cubeyard.workflow.document import SourceList, SourceMap
from cubeyard.workflow.reading.tree import TreeBuilder, UnreadableError, too_deep

_STANDARD = "tag:yaml.org,2002:"
_TYPED_TAGS = frozenset(_STANDARD + name for name in ("int", "float", "bool", "null"))
_KNOWN_TAGS = _TYPED_TAGS | {None, "!", *(_STANDARD + name for name in ("str", "timestamp", "map", "seq"))}


def parse_yaml(text: str) -> SourceList:
    """Every document of `text`."""
    builder = TreeBuilder()
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            _take(event, builder)
    except yaml.MarkedYAMLError as error:
        raise _explained(error, text) from None
    except yaml.reader.ReaderError as error:
        # libyaml gives the position in bytes and PyYAML in characters, so look for the character itself.
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        message = f"The control character U+{error.character:04X} is not allowed in YAML."
        raise UnreadableError(line, message, "Remove it, or write it as an escape in double quotes.") from None
    return builder.roots


def _take(event: yaml.Event, builder: TreeBuilder) -> None:
    line = event.start_mark.line + 1 if event.start_mark else 1
    if isinstance(event, yaml.ScalarEvent):
        if event.tag is None:
            unquoted = not event.style
        else:
            _check_tag(event.tag, line)
            unquoted = event.tag in _TYPED_TAGS
        builder.scalar(event.value, line, unquoted=unquoted, anchor=event.anchor)
    elif isinstance(event, yaml.CollectionStartEvent):
        _check_tag(event.tag, line)
        builder.begin(SourceMap(line) if isinstance(event, yaml.MappingStartEvent) else SourceList(line), event.anchor)
    elif isinstance(event, yaml.CollectionEndEvent):
        builder.end()
    elif isinstance(event, yaml.AliasEvent):
        builder.alias(str(event.anchor), line)


def _check_tag(tag: str | None, line: int) -> None:
    if tag not in _KNOWN_TAGS:
        message = f"The YAML tag {str(tag).replace(_STANDARD, '!!')[:80]} is not supported."
        raise UnreadableError(line, message, "Remove it, or put a value that starts with ! in quotes.")


def _explained(error: yaml.MarkedYAMLError, text: str) -> UnreadableError:
    mark = error.problem_mark or error.context_mark
    lines = text.removesuffix("\n").split("\n")
    line = min(mark.line + 1, len(lines)) if mark else 1
    if "nesting depth" in str(error.problem):  # libyaml's scanner runs ahead of its events, and may get there first
        return too_deep(line)
    message = f"This is not valid YAML: {error.problem}"
    if error.context and error.context_mark and error.context_mark.line + 1 < line:
        message += f", {error.context} that starts on line {error.context_mark.line + 1}"
    written = lines[line - 1]
    indentation = written[: len(written) - len(written.lstrip())]
    if indentation.strip(" \r"):
        fix = "Indent with plain spaces, not tabs or other blanks."
    elif written.startswith("```"):
        fix = "Remove the Markdown fence."
    elif any(near.lstrip().startswith("//") for near in lines[max(0, line - 3) : line]):
        fix = "Remove the // comment: JSON has none, and YAML's start with #."
    elif any(":\u00a0" in near for near in lines[max(0, line - 2) : line]):
        fix = "Replace the no-break space after the colon, here or on the line above, with a plain one."
    elif "escape" in str(error.problem):
        fix = "Use single quotes, or double the backslash."
    else:
        fix = "Check the indentation, brackets and quotes here. Text that holds ': ' or starts with {{ needs quotes."
    return UnreadableError(line, message + ".", fix)

"""Expressions that turn a value, as it travels, into what its reader needs.

Values travel as text. A function's result is *safe JSON*, which has no `$` and no `{{`. A run's parameter is escaped
(see `literals`), and a container's output is raw: Argo would read the tags in it again, so it is never passed on so.
"""

import json
from collections.abc import Callable
from functools import reduce
from typing import Literal, NamedTuple

from cubeyard.dsl import sources
from cubeyard.dsl.functions import FunctionWork
from cubeyard.dsl.literals import escape, escaping, quoted, unescaping
from cubeyard.dsl.runtime.launcher import ITEM_SEPARATOR, encode, encode_line, is_text
from cubeyard.dsl.sources import Constant, Source
from cubeyard.dsl.texts import Computed
from cubeyard.dsl.value_types import head, members, without_none

# Argo parses every number as a float. So numbers are made strings before parsing, and numbers again afterwards.
_NUMBER = r'((?:"(?:[^"\\]|\\.)*"|[^"0-9NI-])*)(NaN|-?Infinity|[-0-9][-+.eE0-9]*)'
_AS_STRING, _STRING = '${1}"cubeyard-number:${2}"', r'"cubeyard-number:([^"\\~]*)"'
_MARK, _USERS_MARK = "cubeyard-number:", "cubeyard-number:~"
_NO_LIST = "sprig.fail('a loop needs a list')"


class Text(NamedTuple):
    """A value, as an expression finds it."""

    expression: str
    encoding: Literal["json", "escaped", "raw"]
    path: str = ""
    """Its name in a simple tag, if it has one."""
    is_tame: bool = False
    """It holds no character that a simple tag would choke on."""
    splits: bool = False
    """If it is a list, `ITEM_SEPARATOR` is between its items and nowhere else."""

    def field(self) -> str:
        return Computed(self.path, plain=True).tag() if self.path and self.is_tame else Computed(self.expression).tag()


def is_untyped(source: Source) -> bool:
    """It is the text of containers, which means whatever its reader takes it for."""
    match source:
        case sources.Output():
            return source.type == "any" and not isinstance(source.leaf.work, FunctionWork)
        case sources.Collection():
            return is_untyped(source.each)
        case sources.Alternatives():
            return all(map(is_untyped, source.options))
    return False


def safe(json: str) -> str:
    """JSON has both only inside its strings."""
    return _replace(_replace(json, "$", "\\u0024"), "{{", "{\\u007b")


class Converter:
    def __init__(self, find: Callable[[Source], Text]) -> None:
        self._find = find

    def json(self, source: Source, *, structured: bool = False) -> Text:
        """Safe JSON. With `structured`, untyped text is taken to be JSON, and not a string."""
        match source:
            case Constant():
                return Text(quoted(encode(source.value)), "json", splits=True)
            case sources.Field():
                found = _exactly(self.json(source.whole, structured=True).expression)
                return Text(_restored(reduce(_indexed, source.path, found)), "json")
            case sources.Joined():
                return Text(safe(f"toJson({self.plain(source)})"), "json")
            case sources.Listed():
                items = (_replace(self.json(each).expression, "\n", "") for each in source.members)
                return Text(f"('[' + join([{', '.join(items)}], {quoted(ITEM_SEPARATOR)}) + ']')", "json", splits=True)
            case sources.Keyed():
                pairs = zip(source.keys, source.members, strict=True)
                items = (f"{quoted(encode_line(key) + ':')} + {self.json(each).expression}" for key, each in pairs)
                return Text(f"({quoted('{')} + join([{', '.join(items)}], ',') + {quoted('}')})", "json")
            case sources.Test():
                return Text(f"string({self.test(source)})", "json")
        text = self._find(source)
        if text.encoding != "json":
            return Text(self._as_json(source, text, structured=structured), "json")
        if structured and is_untyped(source) and source.type == "any":
            return Text(safe(f"fromJSON({text.expression})"), "json")
        return text

    def _as_json(self, source: Source, text: Text, *, structured: bool) -> str:
        plain, kind = _plain(text), without_none(source.type)
        if is_text(kind) or (is_untyped(source) and not structured):
            json = safe(f"toJson({plain})")
        elif head(kind) in ("bool", "int"):
            json = f"lower(trim({text.expression}))" if text.encoding == "escaped" else safe(f"lower(trim({plain}))")
        else:
            json = safe(plain)
        return f"({text.expression} == '' ? 'null' : {json})" if "none" in members(source.type) else json

    def plain(self, source: Source) -> str:
        """The very text: of a string itself, and of anything else its JSON."""
        if isinstance(source, Constant):
            return quoted(plain_text(source.value))
        if isinstance(source, sources.Joined):
            return f"({' + '.join(map(self.plain, source.members))})"
        text = self.json(source) if source.parts() else self._find(source)
        if text.encoding != "json":
            return _plain(text)
        if head(source.type) == "str":
            return f"fromJSON({text.expression})"
        if head(source.type) in ("any", "union"):
            return _with(text.expression, "# startsWith '\"' ? fromJSON(#) : #")
        return text.expression

    def escaped(self, source: Source) -> str:
        """A field with the very text, for a place where Kubernetes restores it."""
        if isinstance(source, Constant):
            return escape(plain_text(source.value))
        if not source.parts():
            text = self._find(source)
            if text.encoding == "escaped" or (text.encoding == "json" and source.type in ("int", "float", "bool")):
                return text.field()
        return Computed(escaping(self.plain(source))).tag()

    def items(self, source: Source) -> str:
        """An expression for a list of strings, each of which is the safe JSON of one item."""
        whole = self.json(source, structured=True)
        if whole.splits:
            inside = f"trimSuffix(trimPrefix({whole.expression}, '['), ']')"
            checked = f"{whole.expression} startsWith '[' ? split({inside}, {quoted(ITEM_SEPARATOR)})"
            return f"toJson({whole.expression} == '[]' ? [] : {checked} : {_NO_LIST})"
        listed = _with(_exactly(whole.expression), f"type(#) == 'array' ? # : {_NO_LIST}")
        return f"toJson(map({listed}, {_restored('#')}))"

    def test(self, test: sources.Test) -> str:
        operator, sides = test.operator, test.members
        if operator == "is":
            return self._truth(sides[0])
        inner = [self.test(side) for side in sides if isinstance(side, sources.Test)]
        if operator == "not":
            return f"!({inner[0]})"
        if operator in ("and", "or"):
            return (
                inner[0]
                if len(inner) == 1
                else f" {'&&' if operator == 'and' else '||'} ".join(f"({each})" for each in inner)
            )
        left, right = (head(side.type) for side in sides)
        return f"{self._operand(sides[0], right)} {operator} {self._operand(sides[1], left)}"

    def _truth(self, source: Source) -> str:
        otherwise = "# in ['false', '0'] ? false : sprig.fail('a condition needs true or false, but was given ' + #)"
        return _with(f"lower(trim({self.plain(source)}))", f"# in ['true', '1'] ? true : {otherwise}")

    def _operand(self, source: Source, other: str) -> str:
        """`other` is the type of what it is compared with."""
        kind = head(source.type)
        if isinstance(source, sources.Test):
            return f"({self.test(source)})"
        if isinstance(source, Constant) and (kind in ("str", "bool") or (kind == "int" and abs(source.value) < 2**63)):
            return quoted(source.value) if kind == "str" else encode(source.value)
        if is_untyped(source) and kind == "any" and other not in ("list", "dict", "none"):
            kind = {"int": "float", "float": "float", "bool": "bool"}.get(other, "str")
        if kind == "str":
            return self.plain(source)
        if kind == "bool":
            return self._truth(source)
        if kind in ("int", "float"):
            return f"{'float' if isinstance(source, Constant) else kind}(trim({self.plain(source)}))"
        # Argo's JSON has no NaN and no infinity, so inside a list or a dict other numbers stand for them.
        whole = _replace(_replace("#", "NaN", "1.25e308"), "Infinity", "1.5e308")
        # In this order, since Argo gives the whole the type of its first branch, and refuses other comparisons.
        read = f"!(# matches '^[-0-9NI]') ? fromJSON(# startsWith '\"' ? # : {whole}) : float(#)"
        return _with(f"trim({self.json(source, structured=True).expression})", read)


def plain_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _plain(text: Text) -> str:
    return unescaping(text.expression) if text.encoding == "escaped" else text.expression


def _with(value: str, expression: str) -> str:
    """The expression calls the value `#`. Argo would take a name from `let` for a missing variable."""
    return f"map([{value}], {expression})[0]"


def _replace(expression: str, old: str, new: str) -> str:
    return f"replace({expression}, {quoted(old)}, {quoted(new)})"


def _indexed(whole: str, key: str | int) -> str:
    index = quoted(key) if isinstance(key, str) else key
    has = f"'map' && {index} in #" if isinstance(key, str) else f"'array' && len(#) > {max(key, -key - 1)}"
    return _with(
        whole, f"type(#) == {has} ? #[{index}] : sprig.fail({quoted(f'a value that it reads has no [{key!r}]')})"
    )


def _exactly(json: str) -> str:
    """The last number makes sure that no match begins inside a string."""
    json = _replace(json, _MARK, _USERS_MARK)
    return f"fromJSON(sprig.regexReplaceAll({quoted(_NUMBER)}, '[' + {json} + ',0]', {quoted(_AS_STRING)}))[0]"


def _restored(value: str) -> str:
    return safe(_replace(f"sprig.regexReplaceAll({quoted(_STRING)}, toJson({value}), '$1')", _USERS_MARK, _MARK))

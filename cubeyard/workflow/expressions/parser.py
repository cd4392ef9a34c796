"""expr-lang's grammar, by precedence climbing."""

from .errors import ExpressionError, excerpt
from .functions import check_method, find_function
from .gonumbers import MAX_INT
from .lexer import Token, literal_value, tokenize
from .limits import check_nesting
from .syntax import (
    Access,
    Array,
    Binary,
    Call,
    Closure,
    Comparison,
    Conditional,
    Constant,
    Let,
    Local,
    Map,
    Member,
    Method,
    Name,
    Node,
    Operation,
    Sequence,
    Slice,
    Step,
    Unary,
)

_ORDERINGS = ("<", "<=", ">", ">=")
_NEGATABLE = ("in", "matches", "contains", "startsWith", "endsWith")
_BINARY = {
    **{"|": 0, "or": 1, "||": 1, "and": 2, "&&": 2},
    **dict.fromkeys(("==", "!=", "not", *_ORDERINGS, *_NEGATABLE), 3),
    **{"..": 4, "+": 5, "-": 5, "*": 7, "/": 7, "%": 7, "**": 9, "^": 9, "??": 10},
}
_UNARY = {"not": 6, "!": 6, "-": 8, "+": 8}
_SYNONYMS = {"or": "||", "and": "&&", "^": "**", "not": "!"}
_CONSTANTS = {"true": True, "false": False, "nil": None}


def parse(text: str) -> Node:
    parser = _Parser(tokenize(text))
    tree = parser.sequence()
    if parser.token.kind != "end":
        raise parser.unexpected("an operator")
    return tree


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self._upcoming = tokens[::-1]
        self.token = self._upcoming.pop()
        self._depth = 0
        self._locals: list[str] = []

    def advance(self) -> Token:
        passed = self.token
        if self._upcoming:
            self.token = self._upcoming.pop()
        return passed

    def at(self, *symbols: str) -> bool:
        return self.token.kind == "symbol" and self.token.text in symbols

    def accept(self, symbol: str) -> bool:
        found = self.at(symbol)
        if found:
            self.advance()
        return found

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.unexpected(f"`{symbol}`")

    def name(self) -> Token:
        if self.token.kind != "name":
            raise self.unexpected("a name")
        return self.advance()

    def unexpected(self, wanted: str) -> ExpressionError:
        found = "the end" if self.token.kind == "end" else excerpt(self.token.text)
        advice = "; compare with `==`" if self.at("=") else ""
        return ExpressionError(f"expected {wanted} but found {found}{advice}", self.token.position)

    def sequence(self) -> Node:
        items = [self.expression()]
        while self.accept(";") and self.token.kind != "end":
            items.append(self.expression())
        return items[0] if len(items) == 1 else Sequence(items)

    def expression(self, precedence: int = 0) -> Node:
        outer = self._depth
        self.deepen()
        if precedence == 0 and self.accept("let"):
            node = self.let()
        elif precedence == 0 and self.at("if"):
            node = self.if_else()
        else:
            node = self.operations(self.operand(), precedence)
            if precedence == 0 and self.at("?"):
                node = self.ternary(node)
        self._depth = outer
        return node

    def deepen(self) -> None:
        self._depth += 1
        check_nesting(self._depth)

    def let(self) -> Node:
        name = self.name()
        if name.text in self._locals:
            raise ExpressionError(f"{excerpt(name.text)} is declared twice", name.position)
        self.expect("=")
        value = self.expression()
        self.expect(";")
        self._locals.append(name.text)
        body = self.sequence()
        self._locals.pop()
        return Let(name.text, value, body)

    def if_else(self) -> Node:
        position = self.advance().position
        condition, then = self.expression(), self.block()
        self.expect("else")
        return Conditional(condition, then, self.expression() if self.at("if") else self.block(), position)

    def block(self) -> Node:
        self.expect("{")
        body = self.sequence()
        self.expect("}")
        return body

    def ternary(self, condition: Node) -> Node:
        position = self.advance().position
        then = Constant(True) if self.at(":") else self.expression()  # `a ?: b` gives `a`, which can only be true
        self.expect(":")
        return Conditional(condition, then, self.expression(), position)

    def operations(self, left: Node, precedence: int) -> Node:
        pending: list[Operation] = []
        while self.token.kind == "symbol" and _BINARY.get(self.token.text, -1) >= precedence:
            token = self.advance()
            if token.text != "|" and token.text != "??" and pending and pending[-1].operator == "??":
                raise ExpressionError(f"`??` and `{token.text}` cannot be mixed; add parentheses", token.position)
            if token.text == "|" or token.text in _ORDERINGS:
                self.deepen()
                left, pending = Binary(left, pending) if pending else left, []
                left = self.pipe(left) if token.text == "|" else self.comparison(left, token)
                continue
            negated = token.text == "not"
            if negated and not self.at(*_NEGATABLE):
                raise self.unexpected("`in`, `contains`, `matches`, `startsWith` or `endsWith`")
            operator = self.advance().text if negated else _SYNONYMS.get(token.text, token.text)
            right = self.expression(_BINARY[operator] + (operator != "**"))
            pending.append(Operation(operator, right, token.position, negated))
        return Binary(left, pending) if pending else left

    def pipe(self, piped: Node) -> Node:
        name = self.name()
        if name.text == "sprig":
            raise ExpressionError("a Sprig function cannot follow `|`; pass the value as an argument", name.position)
        return self.call(name.text, name.position, [piped])

    def comparison(self, first: Node, token: Token) -> Node:
        operations = [Operation(token.text, self.expression(_BINARY["<"] + 1), token.position)]
        while self.at(*_ORDERINGS):
            token = self.advance()
            operations.append(Operation(token.text, self.expression(_BINARY["<"] + 1), token.position))
        return Comparison(first, operations)

    def operand(self) -> Node:
        token = self.token
        if self.at(*_UNARY):
            self.advance()
            return Unary(_SYNONYMS.get(token.text, token.text), self.expression(_UNARY[token.text]), token.position)
        if token.kind == "number":
            return Constant(literal_value(self.advance()))
        if token.kind == "name" and token.text in _CONSTANTS:
            return Constant(_CONSTANTS[self.advance().text])
        return self.access(self.primary())

    def primary(self) -> Node:
        token = self.token
        if token.kind in ("string", "bytes"):
            return Constant(literal_value(self.advance()))
        if token.kind == "pointer" or (self.at(".") and "#" in self._locals):
            name = self.advance().text if token.kind == "pointer" else "#"
            if name not in self._locals:
                raise ExpressionError(f"{excerpt(name)} has no meaning here, outside its closure", token.position)
            return Local(name)
        if self.accept("("):
            inner = self.sequence()
            self.expect(")")
            return inner
        if self.accept("["):
            items: list[Node] = []
            while self.more("]", len(items)):
                items.append(self.expression())
            return Array(items)
        if self.accept("{"):
            return self.map(token.position)
        if not self.accept("::") and token.kind != "name":
            raise self.unexpected("a value")
        return self.named(self.name())

    def named(self, token: Token) -> Node:
        if self.at("("):
            return self.call(token.text, token.position, [])
        if token.text in self._locals:
            return Local(token.text)
        if token.text != "sprig":
            return Name(token.text, token.position)
        if self.accept("[") and self.token.kind == "string":
            name = str(literal_value(self.advance()))
            self.expect("]")
        else:
            self.expect(".")
            name = self.member_name()
        return self.call(f"sprig.{name}", token.position, [])

    def more(self, closing: str, count: int) -> bool:
        """Moves to the next item of a list that has `count` so far, or past its closing bracket."""
        if count and not self.accept(",") and not self.at(closing):
            raise self.unexpected(f"`,` or `{closing}`")
        return not self.accept(closing)

    def map(self, position: int) -> Node:
        pairs: list[tuple[Node, Node]] = []
        while self.more("}", len(pairs)):
            key: Node
            if self.token.kind == "string":
                key = Constant(literal_value(self.advance()))
            elif self.token.kind in ("name", "number"):
                key = Constant(self.advance().text)
            elif self.at("("):
                key = self.expression()
            else:
                raise self.unexpected("a key")
            self.expect(":")
            pairs.append((key, self.expression()))
        return Map(pairs, position)

    def call(self, name: str, position: int, arguments: list[Node]) -> Node:
        function = find_function(name, position)
        piped = len(arguments)
        self.expect("(")
        while self.more(")", len(arguments) - piped):
            is_closure = function.kind_at(len(arguments)) == "closure"
            arguments.append(self.closure(name) if is_closure else self.expression())
        function.check_count(name, len(arguments), position)
        return Call(name, function, arguments, position)

    def closure(self, function: str) -> Node:
        outer = self._locals
        self._locals = [*outer, "#", "#index", *(["#acc"] if function == "reduce" else [])]
        body = self.block() if self.at("{") else self.expression()
        self._locals = outer
        return Closure(body)

    def member_name(self) -> str:
        return (self.advance() if self.token.kind == "symbol" and self.token.text.isalpha() else self.name()).text

    def access(self, base: Node) -> Node:
        steps: list[Step] = []
        if isinstance(base, Access):
            steps, base = base.steps, base.base
        while self.at(".", "?.", "["):
            token = self.advance()
            optional = token.text == "?."
            if token.text == "[" or (optional and self.accept("[")):
                steps.append(self.subscript(optional, token.position))
                continue
            position, name = self.token.position, self.member_name()
            if not self.accept("("):
                steps.append(Member(Constant(name), optional, position))
                continue
            check_method(name, position)
            arguments: list[Node] = []
            while self.more(")", len(arguments)):
                arguments.append(self.expression())
            steps.append(Method(name, arguments, optional, position))
        return Access(base, steps) if steps else base

    def subscript(self, optional: bool, position: int) -> Step:
        start = Constant(0) if self.at(":") else self.expression()
        step: Step = Member(start, optional, position)
        if self.accept(":"):
            step = Slice(start, Constant(MAX_INT) if self.at("]") else self.expression(), position)
        self.expect("]")
        return step

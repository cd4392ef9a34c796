"""The tree of an expr-lang expression. Runs of operators and of member accesses are flat, so length is not depth."""

from typing import NamedTuple, TypeAlias

from .functions import Function


class Constant(NamedTuple):
    value: object


class Name(NamedTuple):
    """A name in the environment, or `$env` for all of it."""

    name: str
    position: int


class Local(NamedTuple):
    """A `let` name, or one of `#`, `#index` and `#acc`."""

    name: str


class Array(NamedTuple):
    items: list["Node"]


class Map(NamedTuple):
    pairs: list[tuple["Node", "Node"]]
    position: int


class Unary(NamedTuple):
    operator: str
    operand: "Node"
    position: int


class Operation(NamedTuple):
    operator: str
    operand: "Node"
    position: int
    negated: bool = False


class Binary(NamedTuple):
    """`first`, with each operation applied in turn."""

    first: "Node"
    operations: list[Operation]


class Comparison(NamedTuple):
    """`a < b <= c`, which holds if each neighbouring pair does."""

    first: "Node"
    operations: list[Operation]


class Conditional(NamedTuple):
    condition: "Node"
    then: "Node"
    otherwise: "Node"
    position: int


class Let(NamedTuple):
    name: str
    value: "Node"
    body: "Node"


class Sequence(NamedTuple):
    items: list["Node"]


class Call(NamedTuple):
    name: str
    function: Function
    arguments: list["Node"]
    position: int


class Closure(NamedTuple):
    body: "Node"


class Member(NamedTuple):
    key: "Node"
    optional: bool
    position: int


class Method(NamedTuple):
    name: str
    arguments: list["Node"]
    optional: bool
    position: int


class Slice(NamedTuple):
    start: "Node"
    stop: "Node"
    position: int


Step: TypeAlias = Member | Method | Slice


class Access(NamedTuple):
    base: "Node"
    steps: list[Step]


Node: TypeAlias = (
    Constant
    | Name
    | Local
    | Array
    | Map
    | Unary
    | Binary
    | Comparison
    | Conditional
    | Let
    | Sequence
    | Call
    | Closure
    | Access
)

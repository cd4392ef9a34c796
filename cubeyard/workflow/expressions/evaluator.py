"""Walks the tree of an expr-lang expression."""

from collections.abc import Callable, Mapping

from . import syntax
from .errors import ExpressionError
from .functions import World, find_method
from .limits import spend
from .operators import apply_binary, apply_unary, compare, cut, member, mismatch, truth
from .values import OwnMap, Value, adopt, describe, is_int, is_nil, is_number, kind


class Evaluator:
    def __init__(self, env: Mapping[str, object], world: World) -> None:
        self._env = env
        self._world = world
        self._locals: dict[str, Value] = {}

    def value(self, node: syntax.Node) -> Value:
        spend(1)
        try:
            return _VISITORS[type(node)](self, node)
        except ExpressionError as error:
            if error.position is None:
                error.position = getattr(node, "position", None)
            raise

    def _name(self, node: syntax.Name) -> Value:
        return self._env if node.name == "$env" else adopt(self._env[node.name])

    def _local(self, node: syntax.Local) -> Value:
        return self._locals[node.name]

    def _values(self, nodes: list[syntax.Node]) -> list[Value]:
        return [self.value(node) for node in nodes]

    def _map(self, node: syntax.Map) -> Value:
        result = OwnMap()
        for key_node, value_node in node.pairs:
            key = self.value(key_node)
            if not isinstance(key, str):
                raise ExpressionError(f"a key must be a string, not {describe(key)}")
            result[key] = self.value(value_node)
        return result

    def _binary(self, node: syntax.Binary) -> Value:
        left = self.value(node.first)
        for operation in node.operations:
            try:
                if operation is node.operations[0] and operation.operator in ("==", "!="):
                    self._check_comparable(node.first, operation)
                left = self._apply(operation.operator, left, operation.operand)
            except ExpressionError as error:
                raise _at(error, operation.position) from None
            left = not left if operation.negated else left
        return left

    def _check_comparable(self, first: syntax.Node, operation: syntax.Operation) -> None:
        """Argo knows the types of literals and top-level names, so it refuses `retries == 0` and does not say false."""
        sides = (first, operation.operand)
        if all(isinstance(side, syntax.Constant | syntax.Name) for side in sides):
            left, right = map(self.value, sides)
            if len({"int" if is_number(value) else kind(value) for value in (left, right) if value is not None}) > 1:
                raise mismatch(operation.operator, left, right)

    def _apply(self, operator: str, left: Value, right: syntax.Node) -> Value:
        spend(1)
        if operator == "??":
            return self.value(right) if is_nil(left) else left
        if operator in ("&&", "||"):
            return left if truth(left) == (operator == "||") else self.value(right)
        if operator == "in" and is_int(left):
            match right:  # a test against a literal range need not build it
                case syntax.Binary(syntax.Constant(int(low)), [("..", syntax.Constant(int(high)), _, _)]):
                    return low <= left <= high
        return apply_binary(operator, left, self.value(right))

    def _comparison(self, node: syntax.Comparison) -> Value:
        left = self.value(node.first)
        for operation in node.operations:
            right = self.value(operation.operand)
            try:
                if not compare(operation.operator, left, right):
                    return False
            except ExpressionError as error:
                raise _at(error, operation.position) from None
            left = right
        return True

    def _conditional(self, node: syntax.Conditional) -> Value:
        return self.value(node.then if truth(self.value(node.condition)) else node.otherwise)

    def _with(self, names: dict[str, Value], body: syntax.Node) -> Value:
        outer, self._locals = self._locals, self._locals | names
        result = self.value(body)
        self._locals = outer
        return result

    def _let(self, node: syntax.Let) -> Value:
        return self._with({node.name: self.value(node.value)}, node.body)

    def _closure(self, node: syntax.Closure) -> Value:
        def closure(item: Value, index: int, *accumulated: Value) -> Value:
            names = {"#": adopt(item), "#index": index}
            return self._with(names | {"#acc": accumulated[0]} if accumulated else names, node.body)

        return closure

    def _call(self, node: syntax.Call) -> Value:
        return node.function.call(node.name, self._values(node.arguments), self._world)

    def _access(self, node: syntax.Access) -> Value:
        value = self.value(node.base)
        for step in node.steps:
            if not isinstance(step, syntax.Slice) and step.optional and is_nil(value):
                return None
            try:
                value = self._step(value, step)
            except ExpressionError as error:
                raise _at(error, step.position) from None
        return value

    def _step(self, value: Value, step: syntax.Step) -> Value:
        if isinstance(step, syntax.Member):
            return member(value, self.value(step.key))
        if isinstance(step, syntax.Slice):
            return cut(value, self.value(step.start), self.value(step.stop))
        method = find_method(value, step.name)
        method.check_count(step.name, len(step.arguments))
        return method.call(step.name, self._values(step.arguments), self._world, receiver=value)


def _at(error: ExpressionError, position: int) -> ExpressionError:
    if error.position is None:
        error.position = position
    return error


_VISITORS: dict[type, Callable[[Evaluator, Value], Value]] = {
    syntax.Constant: lambda _, node: node.value,
    syntax.Name: Evaluator._name,
    syntax.Local: Evaluator._local,
    syntax.Array: lambda evaluator, node: evaluator._values(node.items),
    syntax.Map: Evaluator._map,
    syntax.Unary: lambda evaluator, node: apply_unary(node.operator, evaluator.value(node.operand)),
    syntax.Binary: Evaluator._binary,
    syntax.Comparison: Evaluator._comparison,
    syntax.Conditional: Evaluator._conditional,
    syntax.Let: Evaluator._let,
    syntax.Sequence: lambda evaluator, node: evaluator._values(node.items)[-1],
    syntax.Call: Evaluator._call,
    syntax.Closure: Evaluator._closure,
    syntax.Access: Evaluator._access,
}

"""A study's parameters as Optuna's distributions, and their values as its numbers."""

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from cubeyard.tuning.spec import Parameter
from cubeyard.tuning.values import choice_texts, count_of, drawn_text

Value = str | float


def distribution_of(parameter: Parameter) -> BaseDistribution:
    if parameter["type"] == "choice":
        return CategoricalDistribution(choice_texts(parameter))
    if _is_counted(parameter):
        return IntDistribution(0, (count_of(parameter) or 1) - 1)
    if parameter["type"] == "int":
        return IntDistribution(int(parameter["min"]), int(parameter["max"]), log=True)
    return FloatDistribution(parameter["min"], parameter["max"], log=parameter.get("log", False))


def text_of(parameter: Parameter, value: Value) -> str:
    if isinstance(value, str):
        return value
    number = parameter["min"] + int(value) * parameter.get("step", 1) if _is_counted(parameter) else float(value)
    return drawn_text(parameter, min(max(number, parameter["min"]), parameter["max"]))


def value_of(parameter: Parameter, text: str) -> Value:
    if parameter["type"] == "choice":
        return text
    number = int(text) if parameter["type"] == "int" else float(text)
    return round((number - parameter["min"]) / parameter.get("step", 1)) if _is_counted(parameter) else number


def _is_counted(parameter: Parameter) -> bool:
    """Optuna then draws the number of a step, so that no rounding can put a value off the steps."""
    return not parameter.get("log") and count_of(parameter) is not None

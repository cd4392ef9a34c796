"""Kubernetes quantities: `500m`, `2Gi`, `1e3`."""

import re
from decimal import Context, Decimal

_QUANTITY = re.compile(r"([+-]?(?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})(?:[eE][+-]?\d{1,3}$)?)([A-Za-z]*)", re.ASCII)
_FACTORS = {
    "": Decimal(1),
    **{suffix: Decimal(1000) ** -power for power, suffix in enumerate("mun", start=1)},
    **{suffix: Decimal(1000) ** power for power, suffix in enumerate("kMGTPE", start=1)},
    **{f"{suffix}i": Decimal(1024) ** power for power, suffix in enumerate("KMGTPE", start=1)},
}
_EXACT = Context(prec=100)


def parse_quantity(text: str | int | float) -> Decimal:
    """The exact amount in base units: cores, bytes or devices."""
    match = _QUANTITY.fullmatch(str(text).strip())
    if not match or match[2] not in _FACTORS:
        raise ValueError(f"{text!r} is not a quantity: write a number with an optional unit, as in 2, 500m or 4Gi")
    return _EXACT.multiply(Decimal(match[1]), _FACTORS[match[2]])

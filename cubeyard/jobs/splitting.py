"""The split-data template."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cubeyard.jobs.errors import JobError, quoted
from cubeyard.jobs.features import category
from cubeyard.jobs.tables import Table


def split(data: Path, encoding: str, test_size: float, stratify: str, seed: int, train_to: Path, test_to: Path) -> None:
    table = Table(data, encoding)
    position = table.position(stratify, "stratifying") if stratify else None
    groups = defaultdict[str, list[int]](list)
    for index, row in enumerate(table.rows()):
        groups["" if position is None else category(row.cells[position])].append(index)
    total = sum(map(len, groups.values()))
    if total < 2:
        raise JobError(f"The table has {'one row' if total else 'no rows'}, and a split needs at least two.")
    if len(groups) * 2 > total:
        raise JobError(
            f"The column {quoted(stratify)} has {len(groups):,} different values in {total:,} rows, too many to "
            "stratify by: name a column of classes, or none."
        )
    held_back = _choose(list(groups.values()), min(max(round(total * test_size), 1), total - 1), seed)
    with table.writer(train_to) as write_train, table.writer(test_to) as write_test:
        for index, row in enumerate(table.rows()):
            (write_test if index in held_back else write_train)(row.cells)
    manner = f", stratified by {quoted(stratify)}" if stratify else ""
    print(f"Split {total:,} rows into {total - len(held_back):,} to train on and {len(held_back):,} to test{manner}.")


def _choose(groups: Sequence[list[int]], count: int, seed: int) -> set[int]:
    """Shares `count` among the groups by largest remainder. Each keeps a row for training, however rare it is."""
    generator = random.Random(seed)
    total = sum(map(len, groups))
    quotas = [len(group) * count // total for group in groups]
    with_room = [index for index, group in enumerate(groups) if quotas[index] < len(group) - 1]
    with_room.sort(key=lambda index: -(len(groups[index]) * count % total))
    for index in with_room[: count - sum(quotas)]:
        quotas[index] += 1
    # Python promises the sequence of random() across versions, but not that of sample() or shuffle().
    shuffled = (sorted(group, key=lambda _: generator.random()) for group in groups)
    return {index for group, quota in zip(shuffled, quotas, strict=True) for index in group[:quota]}

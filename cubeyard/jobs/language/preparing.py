"""The light task before a heavy one: it checks every line, and holds some examples out."""

import random
from pathlib import Path

from cubeyard.jobs.errors import JobError, counted
from cubeyard.jobs.language.lines import DataFile
from cubeyard.jobs.language.telling import tell


def prepare(path: str, data: str, test_size: float, seed: int, train_to: Path, test_to: Path) -> None:
    if bool(path) == bool(data):
        raise JobError(f"Give {'only ' if path else ''}one of a workspace file and the input `data`.")
    file = DataFile(path or data, "data")
    tell(file.check())
    digests = [example.digest for example in file.examples()]
    different = list(dict.fromkeys(digests))  # copies stay together, or the test would hold what was learned
    if test_size and len(different) < 2:
        raise JobError("The data has one example, so none can be held out: add more, or set the test size to 0.")
    count = min(max(1, round(test_size * len(different))), len(different) - 1) if test_size else 0
    held_out = set(random.Random(seed).sample(different, count))
    with train_to.open("w", encoding="utf-8") as train, test_to.open("w", encoding="utf-8") as test:
        for digest, (_, line) in zip(digests, file.lines(), strict=True):
            (test if digest in held_out else train).write(f"{line}\n")
    tested = sum(digest in held_out for digest in digests)
    tell(f"Kept {counted(len(digests) - tested, 'example')} for training, and held {tested:,} out.")

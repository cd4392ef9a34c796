import csv
import json
import random

import pytest

from cubeyard.jobs.main import main


class Jobs:
    """Runs the programs in this process. A flag's value may be a path, a list or a mapping."""

    def __init__(self, folder, capfd):
        self.folder, self._capfd = folder, capfd

    def status(self, program, **flags):
        texts = {name: json.dumps(value) if isinstance(value, list | dict) else value for name, value in flags.items()}
        status = main([program, *(f"--{name.replace('_', '-')}={text}" for name, text in texts.items())])
        self.log, self.errors = self._capfd.readouterr()
        return status

    def run(self, program, **flags):
        assert self.status(program, **flags) == 0, self.errors
        return self.log

    def refusal(self, program, **flags):
        """The one line that it fails with."""
        assert self.status(program, **flags) == 1
        [line] = self.errors.splitlines()
        return line

    def file(self, content, name="table.csv"):
        (path := self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def table(self, rows, name="table.csv"):
        with (path := self.folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return path


@pytest.fixture
def jobs(tmp_path, capfd):
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # OpenMP's threads spin while other tests hold the cores
        yield Jobs(tmp_path, capfd)


def read_rows(path, delimiter=","):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter=delimiter))


def customers(count, seed):
    """`churn`, `tier` and `spend` each follow from both `plan` and `age`. One age in twenty is missing."""
    generator = random.Random(seed)
    rows = [["customer_id", "zip", "plan", "age", "churn", "tier", "spend"]]
    for number in range(count):
        plan, age = generator.choice(["basic", "专业版", ""]), generator.uniform(18, 80)
        level = (plan == "专业版") + (age > 50)
        shown_age = "" if number % 20 == 7 else f"{age:.1f}"
        spend = f"{1000 + 20 * age + 2000 * (plan == '专业版'):.2f}"
        zip_code = generator.choice(["00123", "04500"])
        rows.append(
            [seed * 10_000 + number, zip_code, plan, shown_age, "yes" if level else "no", [2, 9, 10][level], spend]
        )
    return rows

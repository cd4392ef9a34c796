"""Uploads a large CSV to a real server, and watches the memory of its import, statistics included.

Prints a Markdown table, and exits with 1 if the target is missed.
"""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from benchmarks.server import Server, running_server
from cubeyard.client import Client

MOST_MEGABYTES = 500
STYLES = {"plain": "UTF-8, commas", "german": "Windows-1252, semicolons, decimal commas", "chinese": "GBK, commas"}
_ENCODINGS = {"plain": "utf-8", "german": "cp1252", "chinese": "gbk"}
_WESTERN = ["München", "Zürich", "Köln", "Orléans", "Málaga", "Paris", "Wien", "Århus"]
_CHINESE = ["北京", "上海", "广州", "深圳", "成都", "杭州", "武汉", "西安"]
_TYPES = ["integer", "text", "text", "float", "integer", "date", "timestamp", "boolean", "text"]


def lines(style: str) -> Iterator[str]:
    """Three columns never repeat a value, which is the worst for statistics."""
    chance, start = random.Random(1), datetime(2020, 1, 1, tzinfo=UTC)
    delimiter, mark, day = (";", ",", "%d.%m.%Y") if style == "german" else (",", ".", "%Y-%m-%d")
    cities = _CHINESE if style == "chinese" else _WESTERN
    days = [f"{start + timedelta(days=each):{day}}" for each in range(1500)]
    yield delimiter.join(["id", "code", "city", "price", "count", "day", "seen", "paid", "remark"]) + "\r\n"
    for number in range(1, sys.maxsize):
        cells = [
            str(number),
            f"{chance.randrange(10**6):06}",
            chance.choice(cities),
            f"{chance.randrange(10**5)}{mark}{chance.randrange(100):02}",
            str(chance.randrange(500)),
            chance.choice(days),
            (start + timedelta(seconds=7 * number)).isoformat()[:19],
            "true" if number % 3 else "false",
            f'"order {chance.getrandbits(96):x}, sent to {chance.choice(cities)}"',
        ]
        yield delimiter.join(cells) + "\r\n"


def write_table(path: Path, style: str, size: int) -> int:
    """Gives the number of rows."""
    written = 0
    with path.open("wb") as file:
        for rows, line in enumerate(lines(style)):
            if (written := written + file.write(line.encode(_ENCODINGS[style]))) >= size:
                return rows
    raise AssertionError


def peak_of(process: psutil.Process) -> int:
    """Linux keeps the high-water mark, so no peak falls between two looks."""
    with suppress(OSError, IndexError):
        return 1024 * int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])
    return int(process.memory_info().rss)


def measure(server: Server, path: Path, rows: int) -> tuple[float, float, float]:
    """Seconds, the peak of the largest process in megabytes, and how far all of the server's together grew."""
    url = str(server.api.base_url).removesuffix("/api/v1/")
    client = Client(url, server.api.headers["Authorization"].removeprefix("Bearer "))
    idle = sum(each.memory_info().rss for each in server.process.children(recursive=True))
    start, largest, together = time.monotonic(), 0, 0
    with ThreadPoolExecutor(1) as pool:
        upload = pool.submit(client.datasets.upload, path.stem, path)
        while not upload.done():
            with suppress(psutil.Error):
                processes = server.process.children(recursive=True)
                largest = max(largest, *map(peak_of, processes))
                together = max(together, sum(each.memory_info().rss for each in processes))
            time.sleep(0.1)
    seconds, version = time.monotonic() - start, upload.result()
    types = [column["type"] for column in version.columns or ()]
    if (version.row_count, types) != (rows, _TYPES) or version.statistics["id"]["maximum"] != rows:
        raise RuntimeError(f"{rows} rows were read as {version.row_count}, with the types {types}")
    version.delete()
    return seconds, largest / 1e6, (together - idle) / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1024, help="The size of the file, in MiB.")
    parser.add_argument("--style", choices=STYLES, action="append", help="By default, each.")
    arguments, is_met = parser.parse_args(), True
    print("| File | Rows | Upload and import | Largest process | Growth of all processes |\n|---|---|---|---|---|")
    for style in arguments.style or STYLES:
        with tempfile.TemporaryDirectory() as folder, running_server() as server:
            rows = write_table(path := Path(folder, f"{style}.csv"), style, arguments.megabytes * 2**20)
            seconds, largest, growth = measure(server, path, rows)
        print(f"| {STYLES[style]} | {rows:,} | {seconds:.0f} s | {largest:.0f} MB | {growth:.0f} MB |", flush=True)
        is_met &= max(largest, growth) < MOST_MEGABYTES
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())

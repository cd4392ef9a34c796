"""A labelling project of many items: the time of its operations, and of each request that a labeller waits for.

Half of the items are done when the requests are timed. Prints a Markdown table.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.server import running_server
from cubeyard.client import Client

_ROUNDS = 30
_LABELS = ("good", "bad", "mixed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    count, seconds = parser.parse_args().items, defaultdict[str, list[float]](list)

    @contextmanager
    def timed(what: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds[what].append(time.perf_counter() - start)

    with running_server() as server, tempfile.TemporaryDirectory() as folder:
        url = str(server.api.base_url).removesuffix("/api/v1/")
        client = Client(url, server.api.headers["Authorization"].removeprefix("Bearer "))
        texts, labels = Path(folder, "texts.csv"), Path(folder, "labels.csv")
        texts.write_text("id,text\n" + "".join(f"{n},Review {n} of a thing {'and more ' * 20}\n" for n in range(count)))
        labels.write_text("row,label\n" + "".join(f"{n + 1},{_LABELS[n % 3]}\n" for n in range(count // 2)))
        version = client.datasets.upload("texts", texts)
        with timed(f"Listing {count:,} items"):
            project = client.labelling.create("reviews", version, "classes", _LABELS)
        with timed(f"Importing {count // 2:,} labels"):
            project.import_labels("csv", labels)
        with timed("Exporting them as CSV"):
            project.export("csv")
        for _ in range(_ROUNDS):
            with timed("Claiming three"):
                item = project.claim(count=3)[0]
            with timed("Saving"):
                item.label("good")
            with timed("Claiming one to review"):
                project.claim("review")
            with timed("Reading the counts"):
                project.refresh()
            with timed("Reading the progress"):
                project.progress()
            with timed("Listing 100 with one label"):
                project.items(label="bad")
    print("| What | Median |\n|---|---|")
    for what, each in seconds.items():
        print(f"| {what} | {median(each) * 1000:,.0f} ms |")


if __name__ == "__main__":
    main()

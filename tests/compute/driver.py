"""Stands in for a server that is killed: starts the tasks in a JSON file, and prints each end."""

import json
import sys
from pathlib import Path

from tests.compute.harness import Machine

if __name__ == "__main__":
    machine = Machine(Path(sys.argv[1]), isolation=sys.argv[2])
    tasks = [machine.start(**fields) for fields in json.loads(Path(sys.argv[3]).read_text())]
    print("started", flush=True)
    for task in tasks:
        print(machine.wait(task).phase, flush=True)
    machine.close()

"""Counts primes with plain workers. Each takes a share by its rank, and sends its count to rank 0's address.

cubeyard run examples/training/indexed_workers.py -p workers=4
"""

from cubeyard import dsl

COMMAND = """
python3 - "$1" <<'END'
import json, math, os, socket, sys, time

rank, size = int(os.environ["CUBEYARD_RANK"]), int(os.environ["CUBEYARD_WORLD_SIZE"])
host, port = json.loads(os.environ["CUBEYARD_MEMBERS"])["worker"][0].split(":")
share = [n for n in range(2, int(sys.argv[1])) if n // 100 % size == rank]
count = sum(all(n % divisor for divisor in range(2, math.isqrt(n) + 1)) for n in share)
print(f"Found {count} primes")

if rank == 0:
    server = socket.create_server((os.environ["CUBEYARD_BIND_ADDRESS"], int(port)))
    counts = [count] + [int(server.accept()[0].makefile().read()) for _ in range(size - 1)]
    with open(os.environ["CUBEYARD_VALUE"], "w") as value:
        json.dump({"primes": sum(counts), "counts": counts}, value)
while rank:
    try:
        with socket.create_connection((host, int(port))) as connection:
            connection.sendall(str(count).encode())
        break
    except OSError:  # rank 0 is not listening yet
        time.sleep(0.2)
END
"""
indexed = dsl.job_template("indexed")


@dsl.pipeline
def indexed_workers(workers: int = 3, below: int = 100_000):
    return indexed(workers=workers, command=COMMAND, argument=f"{below}").outputs["value"]

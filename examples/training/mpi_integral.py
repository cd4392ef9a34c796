"""Integrates 4 / (1 + x²) from 0 to 1, which is π, with MPI. It needs mpi4py, and MPICH or Open MPI.

cubeyard run examples/training/mpi_integral.py -p workers=3 -p processes=2
"""

from cubeyard import dsl

SCRIPT = """
import json
import os
import sys
from pathlib import Path

from mpi4py import MPI

world, strips = MPI.COMM_WORLD, int(sys.argv[1])
own = sum(4 / (1 + ((strip + 0.5) / strips) ** 2) for strip in range(world.rank, strips, world.size)) / strips
neighbours = world.Split_type(MPI.COMM_TYPE_SHARED).size
print(f"MPI's rank {world.rank} adds {own:.4f}, as one of {neighbours} in its worker")

pi, members = world.reduce(own), world.gather(f"worker-{os.environ['CUBEYARD_ROLE_INDEX']}")
if world.rank == 0:
    Path(os.environ["CUBEYARD_VALUE"]).write_text(json.dumps({"pi": pi, "members": members}))
"""
mpi = dsl.job_template("mpi")


@dsl.pipeline
def mpi_integral(workers: int = 2, processes: int = 1, strips: int = 1_000_000):
    return mpi(workers=workers, processes=processes, script=SCRIPT, arguments=[f"{strips}"]).outputs["value"]

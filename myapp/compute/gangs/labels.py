"""A gang's log `main` has all its members' lines, each after a label such as `[rank 3 ps-0] `."""

from cubeyard.workflow.gangs import Gang
from myapp.compute.local.runner.gangs.labelling import label_lines


def labelled(gang: Gang, rank: int, lines: bytes) -> bytes:
    """Lines that the platform reads, such as points, stay unlabelled for rank 0 and are left out for the others."""
    return lines if len(gang.members) == 1 else label_lines(rank, gang.members[rank].name, lines)

"""The log that has the lines of all members."""

import random
from itertools import pairwise

import pytest

from cubeyard.workflow.gangs import read_gang
from myapp.compute.gangs.labels import labelled
from myapp.compute.local.runner.gangs.merging import HELD_BYTES, HELD_SECONDS, MemberLines
from tests.gangs.declaring import annotations, python_gang, shell_gang

FIRST, SECOND = b"[rank 0 worker-0] ", b"[rank 1 worker-1] "
POINT = b"::metrics:: step=1 loss=2\n"


@pytest.fixture(scope="session")
def way():
    """None of this depends on how paths are kept private."""
    return "auto"


@pytest.mark.parametrize(
    ("printed", "of_first", "of_second"),
    [
        (b"a\n\nb", b"@a\n@\n@b\n", b"@a\n@\n@b\n"),
        (b"\r10%\r100%\r\ndos\r\n", b"@100%\n@dos\n", b"@100%\n@dos\n"),
        (POINT + b"::tensorboard:: /x\n::event:: a\n::trial:: {}\n", None, b""),
        (b"\r10%" + POINT, POINT, b""),
        (b"unended" + POINT, b"@unended\n" + POINT, b"@unended\n"),
        (b"+ echo '::event:: a'\n", b"@+ echo '::event:: a'\n", b"@+ echo '::event:: a'\n"),
    ],
)
def test_lines_are_labelled_and_only_rank_0_speaks_to_the_platform(printed, of_first, of_second):
    gang = read_gang(annotations(worker=2))
    assert labelled(gang, 0, printed) == (of_first or printed).replace(b"@", FIRST)
    assert labelled(gang, 1, printed) == of_second.replace(b"@", SECOND)
    assert labelled(read_gang(annotations(worker=1)), 0, printed) == printed


@pytest.mark.parametrize("seed", range(5))
def test_the_lines_are_the_same_however_the_stream_is_cut(seed):
    chance, gang = random.Random(seed), read_gang(annotations(worker=2))
    printed = b"".join(chance.choices([b"a", "é".encode(), b"\n", b"\r", b"\r\n", POINT], k=400))
    cuts = [0, *sorted(chance.sample(range(len(printed)), 300)), len(printed)]
    lines = MemberLines(0, "worker-0")
    merged = b"".join(lines.feed(printed[start:end], 0) for start, end in pairwise(cuts))
    assert merged + lines.finish() == labelled(gang, 0, printed)


def test_a_progress_bar_is_shown_now_and_then():
    lines = MemberLines(1, "worker-1")
    assert lines.feed(b"\r10%", 0) + lines.feed(b"\r20%", HELD_SECONDS - 1) + lines.overdue(HELD_SECONDS - 1) == b""
    assert lines.overdue(HELD_SECONDS) == SECOND + b"20%\n"
    assert lines.feed(b"\nnext\n", HELD_SECONDS) + lines.overdue(9 * HELD_SECONDS) == SECOND + b"next\n"


def test_an_endless_line_is_cut_between_characters():
    lines, printed = MemberLines(1, "worker-1"), "训".encode() * HELD_BYTES
    parts = [lines.feed(printed[start : start + 65536], 0) for start in range(0, len(printed), 65536)]
    merged = b"".join([*parts, lines.finish()])
    assert HELD_BYTES < max(map(len, parts)) < 2 * HELD_BYTES
    assert merged.decode().replace(SECOND.decode(), "").replace("\n", "") == printed.decode()


def test_lines_are_whole_and_in_the_order_of_time(machine):
    source = """
    import fcntl, termios
    peer = connect(0) if rank else listen().accept()[0]
    if rank == 1:
        os.write(1, b"one begins ")
        while any(fcntl.ioctl(1, termios.FIONREAD, bytes(4))):
            time.sleep(0.01)
        peer.sendall(b".")
        peer.recv(1)
        os.write(1, b"and ends\\nwithout a break")
    else:
        peer.recv(1)
        os.write(1, b"zero\\n")
        peer.sendall(b".")
    """
    ended = machine.run(python_gang(source, annotations(worker=2)))
    assert machine.log(ended).splitlines() == [
        "[rank 0 worker-0] zero",
        "[rank 1 worker-1] one begins and ends",
        "[rank 1 worker-1] without a break",
    ]
    assert machine.log(ended, "worker-1") == "one begins and ends\nwithout a break"


def test_a_flood_loses_and_mixes_no_line(machine):
    ended = machine.run(shell_gang("seq 100000", annotations(worker=3)))
    merged, wanted = machine.log(ended).splitlines(), list(map(str, range(1, 100_001)))
    assert len(merged) == 3 * len(wanted)
    for label in (f"[rank {rank} worker-{rank}] " for rank in range(3)):
        assert [line.removeprefix(label) for line in merged if line.startswith(label)] == wanted


def test_the_token_and_secrets_are_masked_in_every_log_and_in_the_cause(machine):
    source = "[ $CUBEYARD_RANK = 1 ] || exec sleep 600; printf hunter; echo 2222 $CUBEYARD_GANG_TOKEN; exit 1"
    ended = machine.run(shell_gang(source, annotations(worker=2)), masked=[b"hunter2222"])
    assert (machine.log(ended), machine.log(ended, "worker-1")) == ("[rank 1 worker-1] *** ***\n", "*** ***\n")
    assert "hunter" not in ended.diagnosis.cause


def test_a_gang_of_one_logs_and_fails_like_any_task(machine):
    ended = machine.run(shell_gang("printf 'a\\rb'; exit 2", annotations(worker=1)))
    assert (machine.log(ended), ended.message) == ("a\rb", "main: Error (exit code 2)")

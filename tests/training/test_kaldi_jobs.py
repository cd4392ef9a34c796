"""What takes the place of run.pl. These need no Kaldi, so they are part of `make test`."""

import re

import pytest

from myapp.compute.gangs.runtime.kaldi_options import UsageError, read_jobs
from tests.compute.conftest import machine, way
from tests.compute.harness import is_gone
from tests.gangs.declaring import annotations, shell_gang

__all__ = ["machine", "way"]


@pytest.fixture
def recipe(machine, tmp_path):
    """Runs it in a folder that all members share, and returns what it printed."""

    def run(source, **worker):
        shared = {"name": "shared", "hostPath": {"path": str(tmp_path)}}
        script = {"command": ["bash", "-e"], "volumeMounts": [{"name": "shared", "mountPath": "/shared"}]}
        declared = annotations("kaldi", worker={"replicas": 2, **worker})
        return machine.result(shell_gang(f"cd /shared\n{source}", declared, script), volumes=[shared])

    return run


def test_jobs_run_in_the_workers_with_the_recipes_variables_and_quoting(recipe, tmp_path):
    source = r"""
    export WORD='a  b'
    $train_cmd --mem 2G JOB=1:2 --num-threads 4 'my logs/JOB.log' \
      echo 'JOB: $WORD' 'say "x"' '$CUBEYARD_ROLE-$CUBEYARD_ROLE_INDEX' \| tr x y '&&' echo oops '>&2'
    """
    assert recipe(source) == ""
    for job in (1, 2):
        expected = rf"""# echo "{job}: \$WORD" 'say "x"' \S+ \| tr x y && echo oops >&2\x20
# Running on worker-{job - 1}
# Started at .+
#
{job}: a  b say "y" worker-{job - 1}
oops
# Accounting: time=\d+ threads=4
# Ended \(code 0\) at .+, elapsed time \d+ seconds
"""
        assert re.fullmatch(expected, (tmp_path / "my logs" / f"{job}.log").read_text())


def test_failures_are_counted_and_shown_and_can_be_picked_to_run_again(recipe, tmp_path):
    source = r"""
    attempt() { run.pl "$@" JOB=1:4 JOB.log echo JOB '>>' ran ';' cat input.JOB 2>&1 || echo "exit $?"; }
    touch input.1 input.3
    attempt
    touch input.2 input.4
    rm 3.log
    attempt --pick incomplete | tail -n 1
    attempt --pick failed
    queue.pl only.log false 2>&1 || sort ran | xargs
    """
    assert recipe(source).splitlines() == [
        "2.log: cat: input.2: No such file or directory",
        "run.pl: 2 / 4 failed, log is in *.log",
        "exit 1",
        "exit 1",
        "queue.pl: job failed, log is in only.log",
        "1 2 2 3 3 4 4",
    ]
    assert "# Ended (code 1) at " in (tmp_path / "only.log").read_text()


def test_calls_side_by_side_share_the_workers_slots(recipe):
    source = r"""
    alone='mkdir busy.$CUBEYARD_RANK && sleep 0.05 && rmdir busy.$CUBEYARD_RANK'
    gang.pl JOB=1:4 a.JOB.log eval "$alone" & first=$!
    gang.pl JOB=1:4 b.JOB.log eval "$alone"
    wait $first
    gang.pl --max-jobs-run 1 JOB=1:3 c.JOB.log eval 'mkdir busy && sleep 0.05 && rmdir busy'
    gang.pl JOB=1:2 d.JOB.log eval 'touch up.JOB; until [ -e up.1 -a -e up.2 ]; do sleep 0.01; done'
    grep -l 'Ended (code 0)' *.log | grep -c log
    """
    assert recipe(source) == "13"


def test_a_job_ends_with_its_caller_and_frees_its_slot(recipe):
    source = r"""
    gang.pl JOB=1:2 JOB.log echo '$BASHPID' '>' pid.JOB ';' exec sleep 600 & caller=$!
    until [ -s pid.1 -a -s pid.2 ]; do sleep 0.01; done
    kill -9 $caller
    gang.pl JOB=1:2 wait.JOB.log eval 'while kill -0 $(cat pid.JOB); do sleep 0.01; done'
    cat pid.1 pid.2
    """
    assert [is_gone(int(pid)) for pid in recipe(source).split()] == [True, True]


def test_the_options_of_every_queue_are_read():
    words = ["-V", "-tc", "5", "--max-jobs-run", "9", "N=3:4", "-pe", "smp", "2", "--gpu", "1", "-l", "a=b", "N.log"]
    jobs = read_jobs([*words, "copy", "", "--x=N"])
    assert (jobs.numbers, jobs.at_once, jobs.threads, jobs.gpus) == (range(3, 5), 5, 2, 1)
    assert jobs.filled(jobs.command, 3) == 'copy "" --x=3 '
    assert read_jobs(["JOB=7", "one.log", "true"]).numbers == range(7, 8)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a.log", "it needs"),
        ("JOB=1:2 JOB.log", "it needs"),
        ("JOB=3:2 JOB.log true", "invalid job range JOB=3:2"),
        ("JOB=0:2 JOB.log true", "invalid job range JOB=0:2"),
        ("JOB=1: JOB.log true", "write it as JOB=1:8"),
        ("JOB=1:2 a.log true", "all jobs would write to a.log"),
        ("--max-jobs-run 0 a.log true", "--max-jobs-run must be a whole number of at least 1"),
        ("--gpu many a.log true", "--gpu must be a whole number"),
        ("--pick some a.log true", "--pick must be one of"),
    ],
)
def test_a_wrong_line_is_refused_with_its_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        read_jobs(line.split())

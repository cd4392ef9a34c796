"""The set-up of members that are started by hand, without any framework. These are part of `make test`."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys

import pytest

from cubeyard.workflow.gangs import read_gang
from myapp.compute.gangs.members import gang_variables, member_variables, set_up_words
from myapp.compute.gangs.runtime.place import Address, wait_for
from myapp.compute.gangs.runtime.remote import Request, run_in
from myapp.compute.local.runner.gangs.ports import reserved_ports
from tests.gangs.declaring import annotations

TOKEN = "0123456789abcdef"


class ByHand:
    """A coordinator and one worker, whose PATH holds only what a test puts there."""

    def __init__(self, folder, ports):
        self.programs, self._folder, self._started = folder / "bin", folder, []
        self.addresses = [Address("127.0.0.1", port) for port in ports]
        self.programs.mkdir()
        for name in ("sh", "true", "cat", "bash"):
            (self.programs / name).symlink_to(shutil.which(name))
        (self.programs / "python3").symlink_to(os.path.realpath(sys.executable))

    def add_program(self, name, source):
        (self.programs / name).write_text(f"#!/bin/sh\n{source}\n")
        (self.programs / name).chmod(0o755)

    def start(self, framework, rank, command="true", memory="1Gi", **variables):
        gang, addresses = read_gang(annotations(framework)), [str(each) for each in self.addresses]
        shared = gang_variables(gang, {"limits": {"memory": memory}}, addresses, bind_address="127.0.0.1", token=TOKEN)
        variables |= {
            "PATH": str(self.programs),
            "TMPDIR": self._folder,
            **shared,
            **member_variables(gang.members[rank]),
        }
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self._started.append(
            subprocess.Popen([*set_up_words(framework), "sh", "-c", command], env=variables, **streams)
        )
        return self._started[-1]

    def launch(self, command):
        """What an MPI launcher printed."""
        self.start("mpi", 1)
        return self.start("mpi", 0, command, OWN="launcher's").communicate()[0].splitlines()

    def close(self):
        for process in self._started:
            process.terminate()
            process.wait()
            process.stdout.close()


@pytest.fixture
def hand(tmp_path):
    with reserved_ports(2) as ports:
        yield (members := ByHand(tmp_path, ports))
        members.close()


def test_a_role_has_the_cores_that_it_requests_and_the_memory_of_its_limit():
    gang = read_gang(annotations("ray", head={"memory": "2Gi"}))
    declared = {
        "requests": {"cpu": "2500m", "memory": "1Gi"},
        "limits": {"cpu": 4, "memory": "4Gi", "nvidia.com/gpu": 2},
    }
    variables = gang_variables(gang, declared, ["a:1", "b:1"], bind_address="0.0.0.0", token=TOKEN)
    assert json.loads(variables["CUBEYARD_GANG_RESOURCES"]) == {
        "head": {"cpu": 2.5, "memory": 2**31},
        "worker": {"cpu": 2.5, "memory": 2**32, "gpu": 2},
    }


@pytest.mark.parametrize(
    ("framework", "line"),
    [
        ("ray", "This Python lacks ray. Add ray to the task's packages, or use an image that has it."),
        ("spark", "There is no Spark. Add pyspark to the task's packages, or use an image that has it."),
        ("mpi", "There is no mpirun, mpiexec or horovodrun on PATH. Use an image that has MPICH, Open MPI or Horovod."),
    ],
)
def test_a_missing_framework_gives_one_line(hand, framework, line):
    member = hand.start(framework, 1)
    assert (member.communicate()[0], member.returncode) == (f"{line}\n", 1)


def test_spark_without_java_or_without_memory_gives_one_line(hand, tmp_path):
    hand.add_program("spark-class", "")
    said = hand.start("spark", 0, SPARK_HOME=tmp_path).communicate()[0]
    assert said == "Spark needs Java, and java was not found. Install it, or use an image that has it.\n"
    hand.add_program("java", "")
    said = hand.start("spark", 0, memory="512Mi", SPARK_HOME=tmp_path).communicate()[0]
    assert said == "Spark's driver has 512 MiB of memory. Give it at least 1Gi.\n"


def test_an_agent_runs_nothing_without_the_token_and_goes_on(hand, tmp_path):
    hand.start("kaldi", 1)
    wait_for(worker := hand.addresses[1])
    with socket.create_connection(worker) as stranger:
        stranger.sendall(b"GET / HTTP/1.1\r\n\r\n")
    said, request = [], Request(["sh", "-c", f"echo ran >> {tmp_path}/ran"])
    assert run_in(worker, "another gang's", request, lambda _, data: said.append(data)) == 255
    assert said == [b"The gang's token is wrong.\n"]
    assert run_in(worker, TOKEN, request, print) == 0
    assert (tmp_path / "ran").read_text() == "ran\n"


def test_a_job_sees_only_its_share_of_the_workers_gpus_and_is_told_of_a_private_folder(hand):
    hand.start("kaldi", 1, CUDA_VISIBLE_DEVICES="4,6")
    wait_for(worker := hand.addresses[1])
    said, words = [], ["sh", "-c", "echo $CUDA_VISIBLE_DEVICES"]
    assert run_in(worker, TOKEN, Request(words, gpus=[1]), lambda _, data: said.append(data)) == 0
    assert run_in(worker, TOKEN, Request(words, folder="/of/the/driver"), lambda _, data: said.append(data)) == 1
    assert said == [b"6\n", b"The worker has no folder /of/the/driver. Work in a workspace, which all share.\n"]


def test_ssh_carries_both_streams_and_the_exit_code_and_leaves_other_hosts_alone(hand, tmp_path):
    hand.add_program("mpirun", "")
    hand.add_program("ssh", 'echo "the real ssh: $*"')
    (tmp_path / "sent").write_bytes(os.urandom(3_000_000))
    command = f"""
    ssh -x -o BatchMode=yes me@worker-0 -p 22 'echo $CUBEYARD_ROLE $OWN >&2; exit 7'; echo $?
    ssh worker-0 cat < {tmp_path}/sent > {tmp_path}/back
    ssh -T git@example.invalid
    """
    assert hand.launch(command) == ["worker", "7", "the real ssh: -T git@example.invalid"]
    assert (tmp_path / "back").read_bytes() == (tmp_path / "sent").read_bytes()


def test_mpirun_passes_on_only_the_variables_that_the_command_set(hand):
    hand.add_program("mpirun", 'if [ "$1" = --version ]; then echo "$KIND"; else echo "$*"; fi')
    command = """
    mpirun -n 2 program | cat
    KIND=HYDRA mpirun -n 2 program -genvall | cat
    KIND='Open MPI' mpirun -x OWN -x NEW=1 program -x OWN | cat
    """
    assert hand.launch(command) == [
        "-localhost 127.0.0.1 -genvnone -n 2 program",
        "-localhost 127.0.0.1 -genvlist KIND -n 2 program -genvall",
        "-x KIND -x NEW=1 program -x OWN",
    ]


def test_horovodrun_gets_the_workers_unless_it_is_given_hosts(hand):
    hand.add_program("horovodrun", 'echo "$*"')
    first, second = hand.launch("horovodrun python train.py -H 128; horovodrun -H a:2 --network-interface b train")
    assert re.fullmatch(r"-np 1 --hostfile \S+ --network-interface lo0? python train.py -H 128", first)
    assert second == "-np 1 -H a:2 --network-interface b train"

"""Fetches a `git` artifact with the git program."""

import base64
import os
import shlex
import subprocess
import tempfile

from cubeyard.workflow.models import GitArtifact


def check_out(source: GitArtifact, target: str, credentials: tuple[str, str] | None, ssh_key: str | None) -> None:
    with tempfile.NamedTemporaryFile("w", dir=os.path.dirname(target)) as key_file:
        ssh = ["ssh", "-o", "BatchMode=yes"]
        if ssh_key:
            print(ssh_key.strip(), file=key_file, flush=True)
            ssh += ["-i", key_file.name, "-o", "IdentitiesOnly=yes"]
        if source.get("insecureIgnoreHostKey"):
            ssh += ["-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null"]
        settings = {"http.sslVerify": "false"} if source.get("insecureSkipTLS") else {}
        if credentials:  # in the environment, so that they reach neither `ps` nor the clone's configuration
            token = base64.b64encode(os.fsencode(":".join(credentials))).decode()
            settings[f"http.{source['repo']}.extraHeader"] = f"Authorization: Basic {token}"
        environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0", "GIT_SSH_COMMAND": shlex.join(ssh)}
        environment["GIT_CONFIG_COUNT"] = str(len(settings))
        for index, (name, value) in enumerate(settings.items()):
            environment |= {f"GIT_CONFIG_KEY_{index}": name, f"GIT_CONFIG_VALUE_{index}": value}
        os.mkdir(target)
        for arguments in _commands(source):
            _git(arguments, target, environment)


def _commands(source: GitArtifact) -> list[list[str]]:
    depth = [f"--depth={source['depth']}"] if source.get("depth") else []
    branch = [f"--branch={source['branch']}"] if source.get("branch") else []
    breadth = "--single-branch" if source.get("singleBranch") else "--no-single-branch"
    commands = [["clone", *depth, *branch, breadth, "--", source["repo"], "."]]
    if references := source.get("fetch"):
        commands.append(["fetch", "--update-head-ok", *depth, "--", "origin", *references])
    if revision := source.get("revision"):
        if revision.startswith("-"):
            raise OSError(f"{revision!r} is not a revision")
        commands.append(["checkout", "--force", revision, "--"])
    if not source.get("disableSubmodules"):
        commands.append(["submodule", "update", "--init", "--recursive"])
    return commands


def _git(arguments: list[str], folder: str, environment: dict[str, str]) -> None:
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
        )
    except FileNotFoundError:
        raise OSError("the program `git` is not installed on this machine") from None
    if done.returncode:
        raise OSError(f"git {arguments[0]} failed: {' '.join(done.stderr.split())[-300:]}")

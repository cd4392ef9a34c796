"""The secrets and settings that a build's steps are given, and which of them its layer is searched for."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import IO
from urllib.parse import unquote

from myapp.images.building.sandbox import Sandbox
from myapp.images.building.steps import Config, Run, Stage, variables_of
from myapp.images.jobs import Job
from myapp.images.layers.scanning import Scanner, Secret, of_project
from myapp.secrets.keeping import secret_values

_SETTING = re.compile(r"(PIP|UV)_[A-Z_]+|APT_SOURCES|(HTTPS?|NO)_PROXY|(https?|no)_proxy")
_LOGIN = re.compile(r"://((?:[^/\s:@]*:)?([^/\s@]+))@")


class Secrecy:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._logins: set[Secret] = set()
        with job.installation.database.read() as session:
            self.values = secret_values(session, job.installation.cipher, job.build.project_id)
        job.hide(self.values.values())

    def settings(self, sandbox: Sandbox, config: Config) -> dict[str, str]:
        """As a task gets them there: the project's secrets go before what the cluster gives its containers."""
        pairs = (each.partition("=") for each in sandbox.ask("cat /proc/self/environ").split("\0"))
        own = variables_of(config)
        given = {name: value for name, _, value in pairs if _SETTING.fullmatch(name) and own.get(name) != value}
        given |= {name: os.fsdecode(value) for name, value in self.values.items() if _SETTING.fullmatch(name)}
        for name, value in given.items():
            for login, password in _LOGIN.findall(value):  # pip and apt may show it apart from its address
                self._job.hide(map(os.fsencode, (password, unquote(password))))
                self._logins.add((f"the login in {name}", os.fsencode(login)))
        return given

    def within_reach(self, stages: Sequence[Stage], context: IO[bytes] | None) -> list[Secret]:
        """Any other value is in a layer by chance, as a region's name is in a cloud's library."""
        runs = (step for stage in stages for step in stage.steps if isinstance(step, Run))
        given = {mount.secret for run in runs for mount in run.mounts} | set(filter(_SETTING.fullmatch, self.values))
        secrets = of_project(self.values.items())
        if not any(copy.unpacks for stage in stages for copy in stage.copies()):  # an archive hides what it holds
            brought = Scanner(secrets).find(self._brought(context))
            mounted = of_project((name, value) for name, value in self.values.items() if name in given)
            secrets = [each for each in secrets if each in mounted or each[0] in brought]
        return [*secrets, *self._logins]

    def _brought(self, context: IO[bytes] | None) -> Iterator[bytes]:
        yield json.dumps(self._job.build.recipe).encode()
        if context:
            context.seek(0)
            while block := context.read(2**20):
                self._job.check()
                yield block

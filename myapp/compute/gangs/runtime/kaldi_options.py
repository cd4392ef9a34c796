"""The command line that Kaldi's run.pl and queue.pl share: `[OPTIONS] [JOB=1:N] [OPTIONS] LOG COMMAND...`."""

from __future__ import annotations

import re
from dataclasses import dataclass

_PICKS = ("all", "failed", "incomplete", "none")


class UsageError(ValueError):
    pass


@dataclass
class Jobs:
    log: str = ""
    command: str = ""
    """For bash."""
    name: str = ""
    """What each job's number replaces in the log and the command."""
    numbers: range = range(1, 2)
    at_once: int | None = None
    threads: int = 1
    gpus: int = 0
    pick: str = "all"

    def filled(self, text: str, number: int | str) -> str:
        return text.replace(self.name, str(number)) if self.name else text


def read_jobs(arguments: list[str]) -> Jobs:
    jobs, words = Jobs(), list(arguments)
    while len(words) >= 2:
        if words[0].startswith("-"):
            _take_option(jobs, words)
        elif not jobs.name and (found := re.fullmatch(r"(\w+)=([0-9]+)(?::([0-9]+))?", words[0])):
            jobs.name, jobs.numbers = found[1], range(int(found[2]), int(found[3] or found[2]) + 1)
            if not jobs.numbers or (found[3] and jobs.numbers[0] < 1):
                raise UsageError(f"invalid job range {words[0]}: it must start at 1 or more, and not after its end")
            del words[0]
        elif not jobs.name and re.fullmatch(r"\w+=[^/]*:[^/]*", words[0]):
            raise UsageError(f"invalid job range {words[0]}: write it as JOB=1:8")
        else:
            break
    if len(words) < 2:
        raise UsageError("it needs [OPTIONS] [JOB=1:N] LOG COMMAND...")
    jobs.log, jobs.command = words[0], "".join(f"{_quoted(word)} " for word in words[1:])
    if jobs.numbers[0] != jobs.numbers[-1] and jobs.name not in jobs.log:
        raise UsageError(f"all jobs would write to {jobs.log}: put {jobs.name} into its name")
    return jobs


def _take_option(jobs: Jobs, words: list[str]) -> None:
    """Those for a queue, such as --mem, are skipped."""
    if (option := words.pop(0)) == "-V":
        return
    value = words.pop(0)
    if option in ("--max-jobs-run", "-tc"):
        most = _count(option, value, 1)
        jobs.at_once = min(most, jobs.at_once or most)
    elif option == "--num-threads":
        jobs.threads = _count(option, value, 1)
    elif option == "-pe" and words:  # -pe smp 4
        jobs.threads = _count(option, words.pop(0).partition("-")[0], 1)
    elif option == "--gpu":
        jobs.gpus = _count(option, value, 0)
    elif option == "--pick":
        if value not in _PICKS:
            raise UsageError(f"--pick must be one of {', '.join(_PICKS)}, but is {value!r}")
        jobs.pick = value


def _count(option: str, text: str, least: int) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or int(text) < least:
        raise UsageError(f"{option} must be a whole number of at least {least}, but is {text!r}")
    return int(text)


def _quoted(word: str) -> str:
    """Recipes rely on exactly this: a lone `|` or `>` reaches bash, and so does `$name` inside double quotes."""
    if re.fullmatch(r"\S+", word, re.ASCII):
        return word
    return f"'{word}'" if '"' in word else f'"{word}"'

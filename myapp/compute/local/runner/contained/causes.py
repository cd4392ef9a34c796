"""Turns what Podman and Docker say into causes. Where Kubernetes has the same fault, it has the same reason."""

import re

from ..faults import TaskError

_LONGEST_QUOTE = 300
_FULL_DISK = r"no space left|disk quota exceeded"
_ASK_DOCTOR = "Ask an admin to run `cubeyard doctor`, which checks it."
_GIVE_LOGIN = "If it is private, ask an admin to add its registry with a login, or to check the one that it has."
# The first match wins. A registry that cannot be looked up "has no such host", which says nothing of the image.
_PULL_FAULTS = (
    (
        _FULL_DISK,
        "ImagePullFailed",
        "does not fit on this machine's disk",
        "Use a smaller image, or ask an admin to free space, as by removing images.",
    ),
    (
        r"x509|tls: |HTTP response to HTTPS",
        "RegistryUnreachable",
        "cannot be pulled, because this machine does not trust its registry's certificate",
        "Ask an admin to give the registry's certificate to the container engine.",
    ),
    (
        r"no such host|dial tcp|i/o timeout|connection re(fused|set)|unreachable|deadline exceeded|server misbehaving"
        r"|handshake timeout|name resolution|Client\.Timeout|\b50[234] ",
        "RegistryUnreachable",
        "cannot be pulled, because its registry does not answer",
        "Check the image's name. If that is right, ask an admin whether this machine can reach the registry.",
    ),
    (
        r"toomanyrequests|too many requests|rate limit",
        "ImagePullLimited",
        "cannot be pulled just now, because of a limit on the rate of pulls",
        "Try again later. A login or a mirror raises the limit.",
    ),
    (
        r"no match for platform|no matching manifest|no image found in (manifest list|image index)",
        "ImageNotFound",
        "is not built for this machine's processor",
        "Build it for that architecture, or run on a cluster.",
    ),
    (
        r"access denied|unauthorized|authoriz|authenticat|forbidden|denied:|no basic auth|invalid username",
        "ImagePullDenied",
        "is refused by its registry: it is private, or does not exist",
        f"Check its name. {_GIVE_LOGIN}",
    ),
    (
        r"not ?found|manifest unknown|name unknown|does not exist",
        "ImageNotFound",
        "does not exist in its registry",
        "Correct the name or the tag, or push the image.",
    ),
)
# As runc, crun, catatonit and tini say it.
_CANNOT_EXECUTE = re.compile(
    r"exec: \\?\".*?\\?\": (?P<runc>.*)|(?P<crun>executable file .* not found.*|open executable: .*)"
    r"|\(catatonit:\d+\): failed to exec pid1: (?P<catatonit>.*)|\[FATAL tini \(\d+\)\] exec .* failed: (?P<tini>.*)"
)


def image_of(container: str, image: str) -> str:
    return f"its image `{image}`" if container == "main" else f"the image `{image}` of its container `{container}`"


def engine_fault(kind: str, doing: str, complaint: str) -> TaskError:
    name, said = kind.title(), _quoted(complaint)
    if re.search(_FULL_DISK, complaint, re.IGNORECASE):
        cause = f"{name} could not {doing}, because a disk is full: {said}"
        return TaskError("DiskFull", cause, "Free some space, as by removing images, then try again.")
    if "container-init binary not found" in complaint or "lookup init binary" in complaint:
        advice = "Ask an admin to install the package `catatonit`."
    elif "cgroups in hybrid mode" in complaint:
        advice = 'Ask an admin to install runc, and to set `runtime = "runc"` in containers.conf.'
    elif re.search(r"unable to find (user|group)|no matching entries in", complaint):
        cause = f"its image names a user that it does not have: {said}"
        return TaskError("ContainerNotCreated", cause, "Correct the image, or set `securityContext.runAsUser`.")
    elif re.search(r"error mounting|invalid mount|crun: mount ", complaint):
        return TaskError("MountFailed", f"a volume or an input cannot be mounted: {said}", "Check its path.")
    elif re.search(r"CDI device|could not select device driver", complaint):
        cause = f"{name} cannot give it a GPU: {said}"
        return TaskError("EngineFailed", cause, "Ask an admin to set up the NVIDIA Container Toolkit.")
    else:
        advice = _ASK_DOCTOR
    return TaskError("EngineFailed", f"{name} could not {doing}: {said}", advice)


def pull_fault(subject: str, image: str, complaint: str) -> TaskError:
    repository = re.sub(r"(:[\w.-]+)?(@.*)?$", "", image).partition("/")[2]
    said = re.sub(rf'\\?"[^" ]*"|\S*/{re.escape(repository)}\b\S*', "", complaint)  # a name may hold any word
    for signs, reason, fault, next_step in _PULL_FAULTS:
        if re.search(signs, said, re.IGNORECASE):
            return TaskError(reason, f"{subject} {fault}", next_step, message=f"ErrImagePull: {_quoted(complaint)}")
    return TaskError("ImagePullFailed", f"{subject} cannot be pulled: {_quoted(complaint)}", "Check its name.")


def program_fault(program: str, subject: str, last_words: str) -> TaskError | None:
    if not (found := _CANNOT_EXECUTE.search(last_words)):
        return None
    said = next(filter(None, found.groups()), "").lower()
    if "not found" in said or "no such file" in said:
        return TaskError(
            "ProgramNotFound",
            f"the program `{program}` is not in {subject}",
            "Correct `command`, or choose an image that has the program and the interpreter that it needs.",
            message=f'failed to find name in PATH: exec: "{program}": executable file not found in $PATH',
        )
    return TaskError(
        "ProgramNotExecutable",
        f"the program `{program}` cannot be executed: {said.partition(':')[0]}",
        "Make it an executable file for this processor; for an input artifact, set `mode: 0755`.",
    )


def _quoted(complaint: str) -> str:
    """The last error, without the warnings and the progress before it."""
    lines = [line.strip() for line in complaint.splitlines() if line.strip()] or ["it gave no reason"]
    line = next((line for line in reversed(lines) if re.match(r"(docker: )?Error|ERROR", line)), lines[-1])
    line = re.sub(r"^Error( response from daemon)?: | ?\b[0-9a-f]{64}\b", "", line).rstrip(".")
    line = "".join(filter(str.isprintable, line))
    return line if len(line) <= _LONGEST_QUOTE else f"…{line[-_LONGEST_QUOTE:]}"

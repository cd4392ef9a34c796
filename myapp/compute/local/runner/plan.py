"""What the backend tells the launcher and the supervisors. All of it is plain data."""

from typing import Literal, NotRequired, TypedDict

SCRIPT_PATH = "/argo/staging/script"
PYTHON_PATH = "/argo/python"
"""Each container's own virtual environment."""
PACKAGES_PATH = "/argo/packages"
"""The project's cache of installed packages, which is attached as a workspace is."""
PACKAGES_VARIABLE = "CUBEYARD_PACKAGE_CACHE"
ENGINE_LOCK = "engine.lock"
"""In a task's folder. It is locked while a command may be creating a container for the task."""
TRANSFER_REQUEST = "transfer-request.json"
MARK_VARIABLE = "CUBEYARD_TASK_MARK"
"""Set in every process of a task, so that they can be found when their supervisor is gone."""
MEMBER_VARIABLE = "CUBEYARD_MEMBER"
"""The name of a gang's member, by which a process that has left it is still counted as its own."""
LOOPBACK = "127.0.0.1"
PORT_MARK = "<port>"

LENGTH_BYTES = 8
"""A plan travels as its length and then its `marshal` form."""
PROGRESS = b"."
"""From a supervisor: the journal has grown."""
DONE = b"!"
"""From a supervisor: it has finished with the plan, or declined it, and takes another."""


EngineKind = Literal["podman", "docker"]


class Engine(TypedDict):
    kind: EngineKind
    program: str
    environment: dict[str, str]
    """The command's own variables."""
    sockets: list[str]
    """What no container may mount."""
    visible: list[str]
    """Host paths that every container may read."""


class Login(TypedDict):
    host: str
    username: str
    password: str
    is_insecure: bool
    ca_certificate: str


class Image(TypedDict):
    """How a container uses its image. What is empty here is left to the image."""

    name: str
    full_name: str
    """With its registry."""
    pull_policy: str
    advice: str
    """For one that no registry has, in case it is missing."""
    login: Login | None
    has_command: bool
    """Otherwise the container's `argv` holds only arguments."""
    working_dir: str
    user: str
    """`USER`, `USER:GROUP` or `:GROUP`."""
    default_env: dict[str, str]
    """Variables that the image's own win over."""
    cpu_limit: float | None
    gpus: list[int]


class VirtualEnvironment(TypedDict):
    """Its entries, by relative path."""

    folders: list[str]
    files: dict[str, str]
    links: dict[str, str]


class Host(TypedDict):
    """The machine as tasks see it."""

    isolation: Literal["auto", "namespaces", "rewrite"]
    spares: str
    """The folder where idle supervisors keep a ready-made root, and daemons lock their ports."""
    shared: list[str]
    """Host paths that tasks see in place, and read-only where that can be enforced."""
    links: dict[str, str]
    """Symbolic links that every root has, such as `/bin`."""
    hidden: list[str]
    home: str
    workspaces: dict[str, str]
    """The paths at which every root expects a workspace, and the variable that names each."""
    python: VirtualEnvironment


class VolumeFile(TypedDict):
    path: str
    content: bytes
    mode: int


class Volume(TypedDict):
    source: str
    create: Literal["folder", "file", "nothing"]
    files: list[VolumeFile]


class Mount(TypedDict):
    path: str
    source: str
    sub_path: str
    read_only: bool


class Probe(TypedDict):
    """Or a hook, which does its action once."""

    kind: Literal["exec", "tcp", "http", "https", "sleep"]
    command: list[str]
    host: str
    port: int
    path: str
    headers: dict[str, str]
    delay: float
    period: float
    timeout: float | None
    successes: int
    failures: int
    grace: float | None
    """In place of the task's, for a container that fails it."""


class Lifecycle(TypedDict):
    post_start: Probe | None
    startup: Probe | None
    liveness: Probe | None
    pre_stop: Probe | None


class Container(TypedDict):
    name: str
    role: Literal["transfer", "init", "main", "sidecar"]
    argv: list[str]
    env: dict[str, str]
    """Variables written in the template, whose paths may be rewritten."""
    fixed_env: dict[str, str]
    working_dir: str
    mounts: list[Mount]
    mirrors_inputs: bool
    after: list[str]
    attempts: int
    retry_delay: float
    memory_limit: int | None
    probe: Probe | None
    """A daemon's readiness."""
    lifecycle: Lifecycle | None
    image: NotRequired[Image]
    """If the plan has an engine."""


class Input(TypedDict):
    path: str
    staged: str
    """Where the artifact waits to be moved into place. An absent optional one is not there."""


class Transfer(TypedDict):
    """The program that makes the task's HTTP requests and downloads, before any container starts."""

    container: Container
    request: str


class Gang(TypedDict):
    addresses: str
    """A text with `PORT_MARK` once for each member. Wherever a container has it, the supervisor fills in the ports."""
    awaited: list[str]


class Plan(TypedDict):
    folder: str
    containers: list[Container]
    primary: str
    """The container that has the script, the inputs and the outputs."""
    script: str | None
    volumes: list[Volume]
    workspaces: dict[str, str]
    """The host folder for each such path. It is made if it is missing."""
    masked: list[bytes]
    """What must not reach the logs."""
    inputs: list[Input]
    outputs: list[str]
    transfer: Transfer | None
    keep_result: bool
    daemon: bool
    is_awaited: bool
    console: bool
    """Whether the primary container gets a terminal."""
    grace: float
    memory_limit: int | None
    engine: NotRequired[Engine]
    """Without one, containers are processes of this machine."""
    gang: NotRequired[Gang]
    """With it, the containers are its members, by rank."""

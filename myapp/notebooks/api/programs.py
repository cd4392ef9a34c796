"""Routes that say which programs the local cluster has, and install those that it lacks."""

from myapp.accounts.actors import require_admin
from myapp.audit.recording import record_change
from myapp.engine.diagnosis import excerpt
from myapp.errors import ConflictError, NotFoundError
from myapp.notebooks.installing import InstallationView, progress_of, start_installing
from myapp.notebooks.programs import PROGRAMS, Program, ProgramName, default_image, find_program
from myapp.rest import Call, Router, View
from myapp.settings import Settings
from myapp.workloads.idling import default_idle_seconds

router = Router("Notebooks")


class ProgramView(View):
    name: ProgramName
    title: str
    installed: bool
    """False if a start on the local cluster would fail for lack of it. Containers and pods have their image's."""
    installable: bool
    """Cubeyard can install it itself."""
    may_install: bool
    advice: str | None
    """How to get it, if it is missing."""
    default_image: str
    idle_seconds: int
    """The default."""
    max_idle_seconds: int | None
    installation: InstallationView | None
    """The latest attempt."""


class ProgramList(View):
    items: list[ProgramView]


@router.get("/programs")
def list_programs(call: Call) -> ProgramList:
    """JupyterLab, VS Code and TensorBoard, with their defaults."""
    return ProgramList(items=[_view(call, program) for program in PROGRAMS.values()])


@router.get("/programs/{program}")
def read_program(call: Call, program: str) -> ProgramView:
    """One of them, with the progress of its installation."""
    return _view(call, _require(program))


@router.post("/programs/{program}/install", status=202)
def install_program(call: Call, program: str) -> ProgramView:
    """Begin to install it for the local cluster, unless it is there or on its way. No restart is needed."""
    require_admin(call.actor, "install programs")
    found = _require(program)
    if not _runs_processes(call.installation.settings):
        raise ConflictError(f"Here all workloads run in images. Choose or build one that has {found.title}.")
    start_installing(call.installation, found)
    record_change(call.session, call.actor, "program.install", found.name)
    return _view(call, found)


def _require(name: str) -> Program:
    if name not in PROGRAMS:
        raise NotFoundError(f"There is no program {excerpt(name)!r}. There are: {', '.join(PROGRAMS)}.")
    return PROGRAMS[name]


def _runs_processes(settings: Settings) -> bool:
    return settings.local_cluster and settings.local_containers == "off"


def _view(call: Call, program: Program) -> ProgramView:
    settings, is_admin = call.installation.settings, call.actor.is_admin
    # Before the look for the program, or a success could be shown with a program that is still missing.
    progress = progress_of(call.installation, program, with_log=is_admin) if _runs_processes(settings) else None
    is_missing = _runs_processes(settings) and find_program(call.installation, program) is None
    idle_seconds = (
        settings.tensorboard_idle_seconds if program.name == "tensorboard" else settings.notebook_idle_seconds
    )
    return ProgramView(
        name=program.name,
        title=program.title,
        installed=not is_missing,
        installable=program.requirement is not None,
        may_install=is_admin and program.requirement is not None,
        advice=program.advice if is_missing else None,
        default_image=default_image(settings),
        idle_seconds=default_idle_seconds(settings, idle_seconds),
        max_idle_seconds=settings.max_idle_seconds,
        installation=progress,
    )

"""How an installation's settings configure the local backend."""

from functools import partial
from pathlib import Path

from myapp.compute.local import LocalOptions
from myapp.compute.tasks import Login
from myapp.home import Installation
from myapp.registries.logins import pull_access


def local_options(installation: Installation) -> LocalOptions:
    home, settings = installation.home, installation.settings
    return LocalOptions(
        scratch=home.scratch,
        volumes=home.volumes,
        workspaces=home.workspaces,
        packages=home.packages,
        hidden=(home.root,),
        visible=(*settings.local_visible_paths, home.programs, *_folders_of(settings.code_server_program)),
        isolation=settings.local_isolation,
        passed_environment=settings.local_environment,
        python=settings.local_python,
        containers=settings.local_containers,
        mounted=settings.local_visible_paths,
        logins=partial(_logins, installation),
    )


def _logins(installation: Installation, project_id: int) -> dict[str, Login]:
    with installation.database.read() as session:
        return {
            each.host: Login(each.username or "", each.password or "", each.plain_http, each.ca_certificate or "")
            for each in pull_access(session, installation.cipher, project_id)
        }


def _folders_of(program: Path | None) -> list[Path]:
    """Its own, and what lies beside a `bin`. Never the whole of the user's home."""
    if program is None:
        return []
    folders = program.parents[: 2 if program.parent.name == "bin" else 1]
    return [folder for folder in folders if not Path.home().resolve().is_relative_to(folder)]

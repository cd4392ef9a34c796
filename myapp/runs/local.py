"""How an installation's settings configure the local backend."""

from myapp.compute.local import LocalOptions
from myapp.home import Installation


def local_options(installation: Installation) -> LocalOptions:
    home, settings = installation.home, installation.settings
    return LocalOptions(
        scratch=home.scratch,
        volumes=home.volumes,
        workspaces=home.workspaces,
        packages=home.packages,
        hidden=(home.root,),
        visible=settings.local_visible_paths,
        isolation=settings.local_isolation,
        passed_environment=settings.local_environment,
        python=settings.local_python,
    )

from myapp.background import background_task
from myapp.database import utc_now
from myapp.home import Installation


@background_task("images.sweep-contexts")
def sweep_contexts(installation: Installation) -> None:
    from myapp.images.building.storing import sweep

    sweep(installation, utc_now())

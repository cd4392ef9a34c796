from myapp.background import background_task
from myapp.database import utc_now
from myapp.home import Installation


@background_task("models.sweep")
def sweep_models(installation: Installation) -> None:
    from myapp.serving.registry.storing import sweep

    sweep(installation, utc_now())

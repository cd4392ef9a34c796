from myapp.background import background_task
from myapp.database import utc_now
from myapp.home import Installation


@background_task("features.sweep")
def sweep_features(installation: Installation) -> None:
    from myapp.features.online.discarding import sweep

    sweep(installation, utc_now())

from myapp.background import background_task
from myapp.database import utc_now
from myapp.home import Installation
from myapp.serving.traffic.merging import merge_old_samples


@background_task("traffic.merge")
def merge(installation: Installation) -> None:
    merge_old_samples(installation.database, utc_now())

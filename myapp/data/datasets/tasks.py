from myapp.background import background_task
from myapp.database import utc_now
from myapp.home import Installation


@background_task("datasets.sweep")
def sweep_datasets(installation: Installation) -> None:
    from myapp.data.datasets.blobs import sweep_blobs
    from myapp.data.datasets.uploading import sweep_uploads

    sweep_uploads(installation, utc_now())
    sweep_blobs(installation, utc_now())

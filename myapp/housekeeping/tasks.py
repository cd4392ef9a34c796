from myapp.accounts.tokens import delete_expired_tokens
from myapp.background import background_task
from myapp.database import utc_now
from myapp.home import Installation
from myapp.serving.local.folders import sweep_copies
from myapp.serving.services.forgetting import forget_old_history


@background_task("housekeeping.tidy")
def tidy(installation: Installation) -> None:
    with installation.database.write() as session:
        delete_expired_tokens(session)
        forget_old_history(session, utc_now())
    installation.wake.sweep()
    sweep_copies(installation, utc_now())

from myapp.accounts.tokens import delete_expired_tokens
from myapp.background import background_task
from myapp.home import Installation


@background_task("housekeeping.tidy")
def tidy(installation: Installation) -> None:
    with installation.database.write() as session:
        delete_expired_tokens(session)
    installation.wake.sweep()

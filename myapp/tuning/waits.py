"""Why a running study does less than it might."""

from myapp.tuning.budgets import most_trials, size_of_space, spec_of
from myapp.tuning.endings import Ending
from myapp.tuning.ledger import Ledger
from myapp.tuning.models import Study


def wait_of(study: Study, ledger: Ledger) -> Ending | None:
    spec = spec_of(study)
    if waiting := [trial for trial in ledger.under_way.values() if trial.state == "pending" and trial.cause]:
        first, others = waiting[0], f", and so do {len(waiting) - 1} more" if len(waiting) > 1 else ""
        return Ending("trial_waits", f"Trial {first.number} waits{others}. {first.cause}", "Its run says what to do.")
    if (size := size_of_space(spec)) < spec["parallelism"] and ledger.total < most_trials(spec):
        return Ending("small_space", f"Only {size} can run at once, since no more trials would differ.")
    return None

"""What a subject's `tasks.py` is written with. The worker turns these functions into Celery tasks."""

from collections.abc import Callable
from typing import TypeVar

Function = TypeVar("Function", bound=Callable[..., None])
TASKS: dict[str, Callable[..., None]] = {}


def background_task(name: str) -> Callable[[Function], Function]:
    """The function takes the Installation, then the message's arguments.

    A message may be lost with a killed worker, or arrive twice. So a task reads what is wanted from the database and
    is safe to repeat. Its name is stored in queued messages and must not change.
    """

    def register(function: Function) -> Function:
        TASKS[name] = function
        return function

    return register

"""The Celery application."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from celery import Celery, signals

from myapp.background import TASKS
from myapp.home import Home, Installation
from myapp.settings import Settings
from myapp.subjects import subject_modules
from myapp.wake import PipeWake
from myapp.wake_redis import check_broker
from myapp.worker.alarms import Alarms
from myapp.worker.transport import TOPIC
from myapp.worker.turns import OneAtATime

SCHEDULE = {
    "schedules.tick": timedelta(seconds=10),
    "tuning.tend": timedelta(seconds=10),
    "tuning.ended": timedelta(seconds=30),
    "serving.register-steps": timedelta(seconds=30),
    "serving.deploy-steps": timedelta(seconds=30),
    "operations.start": timedelta(seconds=30),
    "operations.steps": timedelta(seconds=30),
    "operations.sweep": timedelta(hours=1),
    "alerts.look": timedelta(seconds=10),
    "alerts.deliver": timedelta(seconds=30),
    "images.build": timedelta(seconds=30),
    "monitoring.sample": timedelta(seconds=30),
    "workloads.idle": timedelta(minutes=1),
    "images.sweep-contexts": timedelta(hours=1),
    "datasets.sweep": timedelta(hours=1),
    "models.sweep": timedelta(hours=1),
    "features.sweep": timedelta(hours=1),
    "cleanup.sweep": timedelta(hours=1),
    "cleanup.purge": timedelta(minutes=10),
    "housekeeping.tidy": timedelta(minutes=10),
    "traffic.merge": timedelta(minutes=5),
}
"""By name, so that `beat` need not import the tasks."""


def celery_application(settings: Settings) -> Celery:
    """Enough to send tasks."""
    application = Celery("cubeyard", set_as_current=False, fixups=[])
    application.conf.update(
        **_broker(settings),
        accept_content=["json"],
        task_ignore_result=True,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        beat_scheduler="celery.beat:Scheduler",  # in memory: there is no file that a kill could damage
        beat_schedule={
            name: {"task": name, "schedule": period, "options": {"expires": period.total_seconds()}}
            for name, period in SCHEDULE.items()
        },
    )
    return application


def _broker(settings: Settings) -> dict[str, Any]:
    if settings.broker_url is None:
        home = Home(settings.home)
        folders = dict.fromkeys(("data_folder_in", "data_folder_out"), str(home.broker))
        return {
            "broker_url": "filesystem://localhost",
            "broker_transport": "myapp.worker.transport:Transport",
            "broker_transport_options": {**folders, "wake": PipeWake(home.wake)},
        }
    check_broker(settings.broker_url)
    return {"broker_url": settings.broker_url}


def run_worker(installation: Installation) -> int:
    application = celery_application(installation.settings)
    subject_modules("tasks")
    alarms = Alarms(installation.wake, TASKS, application.send_task)
    for name in TASKS:
        application.task(name=name, typing=False, shared=False)(_as_task(installation, name, alarms))
    signals.worker_ready.connect(lambda **_: alarms.start(), weak=False)
    application.set_default()
    for signal in (signals.task_postrun, signals.worker_shutting_down):  # the sleeping loop has to act on both
        signal.connect(lambda **_: installation.wake.notify(TOPIC), weak=False)
    # Threads, since each forked process would cost memory for work that mostly waits.
    worker = application.Worker(
        pool="threads",
        concurrency=len(TASKS) + 1,  # one is always free to take the messages of tasks that are running
        loglevel="WARNING",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    return int(worker.exitcode or 0)


def run_beat(settings: Settings) -> None:
    application = celery_application(settings)
    application.set_default()
    application.Beat(loglevel="WARNING", quiet=True).run()


def _as_task(installation: Installation, name: str, alarms: Alarms) -> Callable[[], None]:
    def work() -> None:
        if next_time := TASKS[name](installation):
            alarms.ring_at(name, next_time)

    in_turn = OneAtATime(work)

    def task() -> None:  # Celery wants a function
        in_turn()

    return task

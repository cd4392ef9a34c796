"""Rank 0 keeps XGBoost's tracker beside its command, and every member gets the arguments that lead to it."""

from __future__ import annotations

import importlib
import json
import os
import socket
import sys
import threading
import traceback
from typing import NoReturn

from .place import Place, wait_for
from .starting import become, require


def launch(place: Place, command: list[str]) -> None:
    require("xgboost", "xgboost")
    first = place.everyone[0]
    wait_for(first, listening=False)
    host = socket.gethostbyname(first.host)
    if place.rank == 0:
        _start_tracker(place, host)
    # The tracker takes any connection for a worker's, so the members meet on another port, which tells them its own.
    wait_for(first)
    with socket.create_connection(first) as connection, connection.makefile() as answer:
        if not (port := answer.read()):
            sys.exit("XGBoost's tracker did not start in rank 0.")
    task = f"{place.rank:04}"  # the tracker gives the ranks in the order of these, as text
    arguments = {"dmlc_tracker_uri": host, "dmlc_tracker_port": int(port), "dmlc_task_id": task}
    os.environ["CUBEYARD_XGBOOST"] = json.dumps(arguments)  # XGBoost itself reads no variable
    become(command)


def _start_tracker(place: Place, host: str) -> None:
    with socket.create_server((place.bind_address, place.own.port), backlog=1024) as meeting:
        if (parent := os.fork()) == 0:
            if os.fork() == 0:  # twice, so that a command that waits for all its children does not wait for it
                _keep_tracker(meeting, host, len(place.everyone))
            os._exit(0)
        os.waitpid(parent, 0)


def _keep_tracker(meeting: socket.socket, host: str, workers: int) -> NoReturn:
    try:
        os.dup2(2, 1)  # what it prints is not the task's result
        trackers = importlib.import_module("xgboost.tracker")
        tracker = trackers.RabitTracker(n_workers=workers, host_ip=host, sortby="task")
        tracker.start()
        port = tracker.worker_args()["dmlc_tracker_port"]
        threading.Thread(target=_tell, args=(meeting, port), daemon=True).start()
        tracker.wait_for()
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


def _tell(meeting: socket.socket, port: int) -> None:
    while True:
        try:
            with meeting.accept()[0] as connection:
                connection.sendall(str(port).encode())
        except ConnectionError:
            continue

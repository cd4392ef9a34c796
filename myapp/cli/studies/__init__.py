"""`cubeyard study`"""

import typer

from myapp.cli.studies import reading, starting, steering

study = typer.Typer(no_args_is_help=True, help="Search for the best hyperparameters.")
study.command("run")(starting.run)
study.command("wait")(starting.wait)
study.command("list")(reading.list_studies)
study.command("show")(reading.show_study)
study.command("trials")(reading.list_trials)
study.command("pause")(steering.pause)
study.command("resume")(steering.resume)
study.command("extend")(steering.extend)
study.command("stop")(steering.stop)
study.command("rerun")(steering.rerun)
study.command("delete")(steering.delete)

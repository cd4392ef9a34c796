"""`cubeyard service`"""

import typer

from myapp.cli.services import deploying, keys, predicting, reading, settings, steering

service = typer.Typer(no_args_is_help=True, help="Serve models and programs, and steer their traffic.")
service.command()(deploying.deploy)
service.command()(predicting.predict)
service.command("list")(reading.list_services)
service.command("show")(reading.show_service)
for verb in (reading.timeline, reading.logs, reading.revisions, reading.replicas, settings.scale):
    service.command()(verb)
service.command("set")(settings.change)
for step in (steering.traffic, steering.promote, steering.withdraw, steering.rollback):
    service.command()(step)
for switch in (steering.restart, steering.stop, steering.start, steering.delete):
    service.command()(switch)
service.add_typer(keys.key, name="key")

"""The `cubeyard` command. Only the module of the verb that is called gets imported."""

import gc
import os
import sys
import traceback
from importlib import import_module
from typing import Annotated

import typer

from cubeyard.workflow.problems import InvalidDocumentError
from myapp.errors import InvalidInputError, RefusedError
from myapp.supervisor.lifeline import hold_lifeline

COMMANDS = {
    # The target is a function, or a Typer of subcommands. The summary is for `cubeyard --help`.
    "up": ("myapp.cli.up:up", "Start the whole platform on this machine."),
    "run": ("myapp.cli.runs.starting:run", "Run a pipeline to its end."),
    "compile": ("myapp.cli.python_files:compile_file", "Print the Workflow of a Python file's pipeline."),
    "runs": ("myapp.cli.runs.reading:runs", "List runs, newest first."),
    "show": ("myapp.cli.runs.reading:show", "Show a run's tasks and outputs, or one task."),
    "timeline": ("myapp.cli.runs.reading:timeline", "Say what happened in a run, and why."),
    "logs": ("myapp.cli.runs.logs:logs", "Print or follow the logs of a run's tasks."),
    "exec": ("myapp.cli.runs.executing:execute", "Run a command or a shell in a task on Kubernetes."),
    "debug": ("myapp.cli.runs.debugging:debug", "Open a shell in the environment of a run's task."),
    "attach": ("myapp.cli.runs.debugging:attach", "Return to the shell of a terminal or an image shell."),
    "download": ("myapp.cli.runs.download:download", "Save an artifact of a run."),
    "wait": ("myapp.cli.runs.starting:wait", "Wait for a run to end."),
    "stop": ("myapp.cli.runs.steering:stop", "End a run's tasks and run its exit handlers."),
    "terminate": ("myapp.cli.runs.steering:terminate", "End a run without its exit handlers."),
    "suspend": ("myapp.cli.runs.steering:suspend", "Let no further task of a run start."),
    "resume": ("myapp.cli.runs.steering:resume", "Let a suspended run or step go on."),
    "retry": ("myapp.cli.runs.starting:retry", "Run again what failed, and keep what succeeded."),
    "resubmit": ("myapp.cli.runs.starting:resubmit", "Start a new run of the same Workflow."),
    "delete": ("myapp.cli.runs.deleting:delete", "Delete a run with its logs and artifacts."),
    "pin": ("myapp.cli.cleanup:pin", "Keep a run's artifacts and events from the cleanup."),
    "unpin": ("myapp.cli.cleanup:unpin", "Let a pinned run's things expire again."),
    "apply": ("myapp.cli.runs.apply:apply", "Store templates, ConfigMaps, Secrets and claims in a project."),
    "pipeline": ("myapp.cli.pipelines:pipeline", "List pipelines, and upload files as their versions."),
    "schedule": ("myapp.cli.schedules.schedules:schedule", "Run pipelines by the clock, and look after their slots."),
    "backfill": ("myapp.cli.schedules.backfills:backfill", "Run a schedule's slots of a past range."),
    "study": ("myapp.cli.studies:study", "Search for the best hyperparameters."),
    "source": ("myapp.cli.sources:source", "Connect databases and buckets, query them, and copy from them."),
    "dataset": ("myapp.cli.datasets.verbs:dataset", "Keep versions of tables and media, and look into them."),
    "model": ("myapp.cli.models.verbs:model", "Keep versions of models, with their metrics and lineage."),
    "labelling": ("myapp.cli.labelling:labelling", "Make labelling projects, and import, export and pre-label."),
    "feature": ("myapp.cli.features.verbs:feature", "Define features, make training sets, and look values up."),
    "alert": ("myapp.cli.alerts:alert", "Choose who hears of a pipeline's runs, and see what was sent."),
    "image": ("myapp.cli.images.images:image", "Keep a project's catalogue of images, and build new ones."),
    "registry": ("myapp.cli.images.registries:registry", "Register image registries, and let projects use them."),
    "usage": ("myapp.cli.usage:usage", "Show what tasks used, by run, project or user."),
    "sizing": ("myapp.cli.sizing:sizing", "Recommend the CPU and memory of a pipeline's tasks."),
    "cleanup": ("myapp.cli.cleanup:cleanup", "Choose how long things are kept, and remove what is older."),
    "notebook": ("myapp.cli.notebooks.notebook:notebook", "Work in JupyterLab or VS Code."),
    "tensorboard": ("myapp.cli.notebooks.tensorboard:tensorboard", "Open TensorBoard on a folder or a run."),
    "workload": ("myapp.cli.workloads.verbs:workload", "List, start and stop notebooks, TensorBoards and shells."),
    "service": ("myapp.cli.services:service", "Serve models and programs, and steer their traffic."),
    "serve": ("myapp.cli.serve:serve", "Serve one model file over HTTP, without the platform."),
    "cluster": ("myapp.cli.clusters.clusters:cluster", "Register and look after Kubernetes clusters."),
    "group": ("myapp.cli.clusters.groups:group", "Look after resource groups and their nodes."),
    "capacity": ("myapp.cli.clusters.capacity:capacity", "Show what is allocated and free, and who waits."),
    "lint": ("myapp.cli.lint:lint", "Check pipelines and studies, and report every problem."),
    "token": ("myapp.cli.token:token", "Print a new API token for the home's admin."),
    "doctor": ("myapp.cli.doctor:doctor", "Check this installation and say what to mend."),
    "migrate": ("myapp.cli.migrate:migrate", "Bring the database to this release's schema."),
    "web": ("myapp.cli.processes:web", "Run only the web server."),
    "gateway": ("myapp.cli.processes:gateway", "Run only a gateway to the services."),
    "watch": ("myapp.cli.watch:watch", "Run only the process that drives runs."),
    "worker": ("myapp.cli.processes:worker", "Run only the worker for background tasks."),
    "beat": ("myapp.cli.processes:beat", "Run only the clock for periodic tasks."),
}
# Subcommands that need no home have a group of their own, which spares them the import of the database's libraries.
_WITHOUT_A_HOME = {("dataset", "preview"): "myapp.cli.datasets.previewing:alone"}


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"cubeyard {version('cubeyard')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Cubeyard runs machine-learning pipelines, on this machine or on Kubernetes."""


def _application(arguments: list[str]) -> typer.Typer:
    application = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    called = next((argument for argument in arguments if not argument.startswith("-")), None)
    for name, (target, summary) in COMMANDS.items():
        module, _, attribute = _WITHOUT_A_HOME.get((name, "".join(arguments[1:2])), target).partition(":")
        command = getattr(import_module(module), attribute) if name == called else lambda: None
        if isinstance(command, typer.Typer):
            application.add_typer(command, name=name, short_help=summary)
        else:
            application.command(name, short_help=summary)(command)
    return application


def main() -> None:
    """Exits with 0 on success, 1 if the work failed and 2 if the input was refused."""
    gc.set_threshold(50_000)  # at the default of 700, collections slow the large imports for no gain
    show_tracebacks = hold_lifeline() or bool(os.environ.get("CUBEYARD_DEBUG"))
    try:
        if sys.argv[1:2] == ["submit"]:  # Argo's verb, for which the nearest spelling would be `resubmit`
            raise InvalidInputError("There is no command 'submit'. Did you mean `cubeyard run FILE`?")
        _application(sys.argv[1:])(prog_name="cubeyard")
    except (RefusedError, InvalidDocumentError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if show_tracebacks:
            traceback.print_exc()
        else:
            cause = getattr(error, "orig", None) or error  # of a database's error, the part that is no query or link
            print(f"Cubeyard failed: {type(cause).__name__}: {cause}", file=sys.stderr)
            print("Run `cubeyard doctor`, or set CUBEYARD_DEBUG=1 to see where it happened.", file=sys.stderr)
        sys.exit(1)

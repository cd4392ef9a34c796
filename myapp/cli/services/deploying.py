import sys
from contextlib import suppress
from typing import Annotated, Any

import typer

from cubeyard.dsl.names import ACCELERATOR_MEMORY
from myapp.cli.calling import routes
from myapp.cli.runs.arguments import ListJson, Project, as_text
from myapp.cli.runs.text import remark
from myapp.cli.services import arguments as flags
from myapp.cli.services.arguments import Name, body_of, given, pairs_in, rule_from, scaling_from, seconds
from myapp.cli.services.awaiting import Follower
from myapp.cli.workloads.arguments import Cluster, Cpu, Group, Image, Memory, NoWait, setup_from
from myapp.errors import InvalidInputError, RefusedError
from myapp.serving.services.api.services import create_service, read_service
from myapp.serving.services.inputs import NewService


def _text(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, callback=as_text, help=help)


def deploy(
    name: Name,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[MODEL] [-- COMMAND...]", help="NAME, NAME@NUMBER or NAME@ALIAS; a plain command."),
    ] = None,
    canary: Annotated[float | None, typer.Option(metavar="PERCENT", help="Give it only this part of traffic.")] = None,
    header: flags.Header = None,
    shadow: Annotated[float | None, typer.Option(metavar="PERCENT", help="Only copy this part to it.")] = None,
    max_errors: flags.MaxErrors = None,
    least: flags.Least = None,
    most: flags.Most = None,
    targets: flags.Targets = None,
    cpu: Cpu = None,
    memory: Memory = None,
    gpus: Annotated[str | None, _text("N", "NVIDIA GPUs, or a part of one such as 0.25.")] = None,
    gpu_memory: Annotated[str | None, _text("SIZE", "GPU memory, such as 8Gi.")] = None,
    device: Annotated[str | None, _text("DEVICE", "auto, cpu or gpu.")] = None,
    server: Annotated[
        str | None, _text("NAME", "cubeyard, triton, tensorflow-serving, torchserve, vllm, plain.")
    ] = None,
    image: Image = None,
    cluster: Cluster = None,
    group: Group = None,
    env: Annotated[list[str] | None, typer.Option("--env", "-e", metavar="NAME=VALUE", help="Repeatable.")] = None,
    unset: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Drop a variable or a resource.")] = None,
    package: Annotated[list[str] | None, typer.Option(metavar="NAME", help="For pip to install. Repeatable.")] = None,
    argument: Annotated[list[str] | None, typer.Option(metavar="WORD", help="For the server. Repeatable.")] = None,
    max_batch_size: Annotated[int | None, typer.Option(metavar="ROWS", help="1 turns batching off.")] = None,
    max_wait_ms: Annotated[float | None, typer.Option(metavar="MS", help="How long a batch waits to fill.")] = None,
    feature: Annotated[
        list[str] | None, typer.Option(metavar="VIEW[:FEATURE]", help="Look it up by a request's keys. Repeatable.")
    ] = None,
    no_features: Annotated[bool, typer.Option("--no-features", help="Stop looking features up.")] = False,
    missing_features: Annotated[str | None, _text("RULE", "refuse or blank, for an entity without values.")] = None,
    port: Annotated[int | None, typer.Option(metavar="N", help="Of a command that does not read $PORT.")] = None,
    ready_path: Annotated[str | None, _text("PATH", "A command is ready when a GET of this succeeds.")] = None,
    ready_within: Annotated[str | None, _text("DURATION", "A replica that takes longer has failed.")] = None,
    drain: Annotated[str | None, _text("DURATION", "How long a leaving replica may finish requests.")] = None,
    needs_key: flags.NeedsKey = None,
    description: flags.Description = None,
    detach: NoWait = False,
    project: Project = "default",
    as_json: ListJson = False,
) -> None:
    """Make a service, or roll out a new revision of it. What is left out stays as the stable revision has it."""
    with routes() as opened:
        fields = setup_from(image, cpu, memory, gpus, cluster, group) | _model_and_command(words or [])
        fields |= given(
            server=server,
            device=device,
            packages=package,
            arguments=argument,
            batching=given(max_size=max_batch_size, max_wait_ms=max_wait_ms),
            missing_features=missing_features,
            port=port,
            ready_path=ready_path,
            ready_seconds=seconds("--ready-within", ready_within),
            drain_seconds=seconds("--drain", drain),
            rollout=_mode(canary, shadow, header) | rule_from(header, max_errors),
            scaling=scaling_from(least, most, targets),
            needs_key=needs_key,
            description=description,
        )
        if feature or no_features:
            fields["features"] = list(map(as_text, feature or ()))
        added = {"resources": fields.pop("resources", {}) | given(**{ACCELERATOR_MEMORY: gpu_memory})}
        added["environment"], inherited = pairs_in("--env", env), {}
        with suppress(RefusedError):  # if it is not merely missing, the next call says so
            inherited = opened.call(read_service, project, name).current.spec.model_dump()
        for field, own in added.items():
            if own or unset:
                whole = inherited.get(field, {}) | own
                fields[field] = {key: value for key, value in whole.items() if key not in (unset or ())}

        follower = Follower(opened, project, name, is_new=not inherited)
        made = opened.call(create_service, project, body_of(NewService, {**fields, "name": name, "exist_ok": True}))
        if made.key and not (as_json and detach):
            remark(f"Its API key, which is shown only now: {made.key}")
        is_well = detach or follower.until_rolled_out(made.latest.number)
        follower.conclude(as_json=as_json, is_well=is_well, key=made.key)


def _model_and_command(words: list[str]) -> dict[str, Any]:
    """The parser does not say where `--` stood."""
    command = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    models = words[: max(len(words) - len(command), 0)]
    if len(models) > 1:
        raise InvalidInputError(f"A service has one model, and {len(models)} were named. Put -- before a command.")
    return given(model=as_text(models[0]) if models else None, command=list(map(as_text, words[len(models) :])) or None)


def _mode(canary: float | None, shadow: float | None, header: str | None) -> dict[str, Any]:
    is_canary = canary is not None or header is not None
    if shadow is None:
        return given(mode="canary", percent=canary) if is_canary else {}
    if is_canary:
        raise InvalidInputError("A revision is a canary or a shadow. Give --shadow without --canary and --header.")
    return {"mode": "shadow", "percent": shadow}

"""Pipelines for the real kfp 2 to compile. Run in its environment, this writes each to NAME.yaml."""

# ruff: noqa: UP006, UP014, UP035, UP045 (kfp reads these annotations)

from typing import List, NamedTuple, Optional

from kfp import compiler, dsl, kubernetes
from kfp.dsl import HTML, Artifact, ClassificationMetrics, Dataset, Input, Markdown, Metrics, Model, Output, OutputPath

AWKWARD = 'a "b" it\'s \\n\n{{x}} {{workflow.name}} {{=1}} $(HOME) $$ 你好 <&> {'
PIPELINES = []


def pipeline(function):
    PIPELINES.append(dsl.pipeline(function))
    return PIPELINES[-1]


def sh(script, *arguments):
    return dsl.ContainerSpec("busybox:1.37", ["sh", "-ec", script], list(arguments))


@dsl.container_component
def say(text: str, said: OutputPath(str)):
    return sh('printf "%s\\n" "$1" > "$0"', said, text)


@dsl.container_component
def double(number: int, doubled: OutputPath(int)):
    return sh('echo $(($1 * 2)) > "$0"', doubled, number)


@dsl.container_component
def say_list(items: list, said: OutputPath(list)):
    return sh('printf %s "$1" > "$0"', said, items)


@dsl.container_component
def fail(said: OutputPath(str)):
    return sh("echo broken; exit 3", said)


@dsl.container_component
def write(text: str, data: Output[Dataset]):
    return sh('printf %s "$1" > "$0"', data.path, text)


@dsl.container_component
def read(data: Input[Dataset], said: OutputPath(str)):
    return sh('find "$1" -type f -exec cat {} + > "$0"', said, data.uri)


@dsl.component
def read_all(parts: Input[List[Dataset]]) -> list:
    return [open(part.path).read() for part in parts or []]


@dsl.component
def describe(
    text: str,
    whole: int,
    ratio: float,
    flag: bool,
    items: list,
    table: dict,
    maybe: Optional[int] = None,
    note: Optional[str] = None,
    big: int = 3544790567247868102,
) -> NamedTuple("Outputs", values=list, text=str, whole=int):
    return ([repr(each) for each in (text, whole, ratio, flag, items, table, maybe, note, big)], text, whole)


@dsl.component
def nothing() -> str:
    return None


@pipeline
def typed(
    text: str,
    whole: int = 3,
    ratio: float = 1.0,
    flag: bool = True,
    items: list = [1, "1e-3", "0148"],  # noqa: B006
    maybe: Optional[int] = None,
    note: Optional[str] = None,
) -> NamedTuple("Outputs", first=list, second=list, said=str):
    table = {"awkward": AWKWARD, "whole": 2}
    first = describe(text=text, whole=whole, ratio=ratio, flag=flag, items=items, table=table, maybe=maybe, note=note)
    said = say(text=f"{first.outputs['text']}|{whole}|{flag}|{AWKWARD}")
    second = describe(
        text=said.outputs["said"],
        whole=first.outputs["whole"],
        ratio=2.0,
        flag=False,
        items=[f"{whole}"],
        table={},
        note=nothing().output,
    )
    outputs = NamedTuple("Outputs", first=list, second=list, said=str)
    return outputs(first.outputs["values"], second.outputs["values"], said.outputs["said"])


@dsl.container_component
def words(said: OutputPath(str), word: str, rate: str = "1e-3", maybe: Optional[str] = None):
    return sh(
        'printf "[%s]" "$@" > "$0"',
        said,
        dsl.ConcatPlaceholder(["--word=", word, dsl.IfPresentPlaceholder("maybe", then=maybe, else_="!")]),
        dsl.IfPresentPlaceholder("maybe", then=["--maybe", maybe], else_=["--none"]),
        rate,
        "$(GREETING) $(HOME) $$",
        dsl.PIPELINE_TASK_NAME_PLACEHOLDER,
        dsl.PIPELINE_JOB_NAME_PLACEHOLDER,
        dsl.PIPELINE_JOB_ID_PLACEHOLDER,
    )


@dsl.container_component
def report(number: int, text: str, answer: OutputPath(int), data: Output[Dataset]):
    reported = '{"parameterValues": {"answer": 9007199254740993}, "artifacts": {"data": {"artifacts": [{"metadata": '
    script = 'printf %s "$1" > "$0"; printf %s "$2" > "$3"'
    return sh(
        script,
        dsl.PIPELINE_TASK_EXECUTOR_OUTPUT_PATH_PLACEHOLDER,
        reported + '{"rows": 2}}]}}}',
        dsl.PIPELINE_TASK_EXECUTOR_INPUT_PLACEHOLDER,
        data.path,
    )


@dsl.container_component
def show_metadata(data: Input[Artifact], said: OutputPath(str)):
    return sh(
        'printf "%s %s " "$1" "$2" > "$0"; cat "$3" >> "$0"', said, data.metadata, data.metadata["rows"], data.path
    )


@pipeline
def placeholders(maybe: Optional[str] = None):
    words(word=AWKWARD, maybe=maybe).set_env_variable("GREETING", "hi {{there}}").set_display_name("训练 words")
    reported = report(number=7, text=AWKWARD)
    double(number=reported.outputs["answer"])
    show_metadata(data=reported.outputs["data"])


@dsl.component
def train(
    data: Input[Dataset],
    scores: Output[Metrics],
    classes: Output[ClassificationMetrics],
    notes: Output[Markdown],
    page: Output[HTML],
    rows: OutputPath(int),
    absent: Optional[Input[Dataset]] = None,
) -> Model:
    import os
    from pathlib import Path

    scores.log_metric("accuracy", 0.75)
    classes.log_confusion_matrix(["no", "yes"], [[5, 1], [2, 7]])
    classes.log_roc_curve([0.0, 0.5, 1.0], [0.0, 0.9, 1.0], [1.0, 0.5, 0.0])
    Path(notes.path).write_text("# Notes")
    Path(page.path).write_text("<b>page</b>")
    Path(rows).write_text("2")
    model = Model(uri=dsl.get_uri(), metadata={"odd": "{{x}} $(HOME) $$", "big": 2**70, "absent": absent})
    os.makedirs(model.path)
    Path(model.path, "weights").write_text(Path(data.path).read_text().upper())
    return model


@dsl.component
def use(model: Model, scores: Input[Metrics], rows: int) -> list:
    from pathlib import Path

    return [type(model).__name__, Path(model.path, "weights").read_text(), model.metadata, scores.metadata, rows]


@dsl.container_component
def write_notes(notes: Output[Markdown]):
    return sh('echo "# From sh" > "$0"', notes.path)


@dsl.container_component
def write_old_metrics(mlpipeline_metrics: Output[Artifact]):
    return sh('echo "$1" > "$0"', mlpipeline_metrics.path, '{"metrics": [{"name": "old", "numberValue": 1}]}')


@pipeline
def artifacts() -> NamedTuple("Outputs", model=Model, used=list):
    trained = train(data=write(text="abc").outputs["data"])
    used = use(model=trained.outputs["Output"], scores=trained.outputs["scores"], rows=trained.outputs["rows"])
    write_notes()
    write_old_metrics()
    return NamedTuple("Outputs", model=Model, used=list)(trained.outputs["Output"], used.output)


@pipeline
def branches(number: int, word: str = "it's", ratio: float = 0.25) -> str:
    doubled = double(number=number)
    with dsl.If(doubled.outputs["doubled"] > 10):
        large, large_file = say(text="large"), write(text="LARGE")
    with dsl.Elif(word == "it's"):
        quoted, quoted_file = say(text="quoted"), write(text="QUOTED")
    with dsl.Else():
        other, other_file = say(text="other"), write(text="OTHER")
    with dsl.If(ratio >= 0.5):
        say(text="half").set_display_name("half")
    with dsl.If(ratio < 1), dsl.If(number > 5.5):
        say(text="mixed").set_display_name("mixed")
    file = read(data=dsl.OneOf(large_file.outputs["data"], quoted_file.outputs["data"], other_file.outputs["data"]))
    chosen = dsl.OneOf(large.outputs["said"], quoted.outputs["said"], other.outputs["said"])
    word_of = say(text=chosen).outputs["said"]
    return say(text=f"{word_of} {file.outputs['said']}").outputs["said"]


@dsl.pipeline
def twice(number: int, word: str = "default") -> int:
    say(text=word).set_display_name("inner")
    return double(number=double(number=number).outputs["doubled"]).outputs["doubled"]


@dsl.pipeline
def gather() -> List[Dataset]:
    with dsl.ParallelFor(["x", "{{y}} $$"]) as text:
        file = write(text=text)
    return dsl.Collected(file.outputs["data"])


@pipeline
def loops(rows: list) -> NamedTuple("Outputs", names=list, grid=list, files=list, each=list, nested=list):
    with dsl.ParallelFor(rows) as row:
        name = say(text=f"{row.label}:{row.id}")
        with dsl.ParallelFor(row.sizes) as size, dsl.If(size != 0):
            doubled, file = double(number=size), write(text=f"{row.id}/{size}")
    files = dsl.Collected(file.outputs["data"])
    with dsl.ParallelFor(say_list(items=[1, 2]).outputs["said"]) as number:
        nested = twice(number=number)
    with dsl.ParallelFor(gather().output) as part:
        each = read(data=part)
    outputs = NamedTuple("Outputs", names=list, grid=list, files=list, each=list, nested=list)
    collected = map(dsl.Collected, (name.outputs["said"], doubled.outputs["doubled"], each.outputs["said"]))
    names, grid, read_each = collected
    return outputs(names, grid, read_all(parts=files).output, read_each, dsl.Collected(nested.output))


@dsl.container_component
def crowd(number: int, folder: str, seen: OutputPath(int)):
    script = 'mkdir -p "$1/$2"; sleep 0.2; ls "$1" | wc -l > "$0"; rmdir "$1/$2"'
    return sh(script, seen, folder, number)


@pipeline
def limited(folder: str) -> List[int]:
    with dsl.ParallelFor([1, 2, 3, 4, 5], parallelism=2) as number:
        seen = crowd(number=number, folder=folder)
        say(text="second").after(seen)
    return dsl.Collected(seen.outputs["seen"])


@dsl.component
def notify(status: dsl.PipelineTaskFinalStatus) -> list:
    return [status.state, status.pipeline_task_name, status.error_code, status.error_message]


@dsl.component
def recover(said: str = "default") -> str:
    return said


@pipeline
def handled(breaks: bool):
    with dsl.ExitHandler(notify(), name="work"), dsl.If(breaks == True):  # noqa: E712
        fail()


@dsl.container_component
def shell(script: str, said: OutputPath(str)):
    return sh('sh -ec "$1" > "$0"', said, script)


@dsl.container_component
def leave(status: dsl.PipelineTaskFinalStatus, script: str, said: OutputPath(str)):
    return sh('printf %s "$2" > "$0"; sh -ec "$1"', said, script, status)


@pipeline
def guarded(work: str, on_exit: str = "true"):
    with dsl.ExitHandler(leave(script=on_exit)):
        shell(script=work).set_caching_options(False)


@pipeline
def partly_guarded(work: str, on_exit: str = "true"):
    first = say(text=work)
    with dsl.ExitHandler(leave(script=on_exit)):
        shell(script=first.outputs["said"]).set_caching_options(False)


@dsl.component
def negate(flag: bool) -> bool:
    return not flag


@dsl.container_component
def decide(word: str, flag: OutputPath(bool)):
    return sh('echo "$1" > "$0"', flag, word)


@pipeline
def deciding(word: str) -> bool:
    return negate(flag=decide(word=word).outputs["flag"]).output


@pipeline
def ignoring():
    broken = fail().set_retry(1)
    recover(said=broken.outputs["said"]).ignore_upstream_failure()
    say(text="never").after(broken)


@dsl.container_component
def stamp(data: Input[Dataset], word: str, said: OutputPath(str)):
    return sh('{ cat "$1"; echo " $2 $ARGO_POD_NAME"; } > "$0"', said, data.path, word)


@pipeline
def cached(uri: str, word: str):
    data = dsl.importer(uri, Dataset).output
    stamp(data=data, word=word).set_display_name("kept")
    stamp(data=data, word=word).set_display_name("fresh").set_caching_options(False)
    stamp(data=data, word=word).set_display_name("keyed").set_caching_options(True, cache_key="mine")


@dsl.component
def inspect(data: Dataset) -> list:
    from pathlib import Path

    return [Path(data.path).suffix, Path(data.path).read_text(), data.metadata]


@pipeline
def importing(url: str, name: str = "a b"):
    stored = dsl.importer(f"s3://any/data/{name}.csv", Dataset, metadata={"name": name, "rows": 2})
    inspect(data=stored.output).set_display_name("stored")
    read(data=dsl.importer("minio://any/data", Dataset).output).set_display_name("folder")
    read(data=dsl.importer("/workspaces/shared/kept.txt", Dataset).output).set_display_name("workspace")
    inspect(data=dsl.importer(url, Dataset).output).set_display_name("web")


@pipeline
def on_kubernetes(secret: str = "login", cpu: str = "100m", selector: Optional[dict] = None):
    claim = kubernetes.CreatePVC(pvc_name_suffix="-data", access_modes=["ReadWriteOnce"], size="1Mi")
    first = shell(script='echo "$TOKEN $COLOR $TEAM $(cat /config/color /login/token)" > /data/file')
    kubernetes.use_secret_as_env(first, secret, {"token": "TOKEN"})
    kubernetes.use_secret_as_volume(first, "login", "/login")
    kubernetes.use_config_map_as_env(first, "look", {"color": "COLOR"})
    kubernetes.use_config_map_as_volume(first, "look", "/config")
    kubernetes.add_pod_label(first, "team", "vision")
    kubernetes.use_field_path_as_env(first, "TEAM", "metadata.labels['team']")
    kubernetes.add_node_selector_json(first, selector)
    kubernetes.add_toleration(first, key="gpu", operator="Exists", toleration_seconds=5)
    second = shell(script="cat /data/file").after(first).set_cpu_request(cpu).set_memory_limit("256Mi")
    kubernetes.set_timeout(second, 100)
    for task in (first, second):
        kubernetes.mount_pvc(task, claim.outputs["name"], "/data")
    kubernetes.DeletePVC(pvc_name=claim.outputs["name"]).after(second)


@dsl.component
def odd_text(text: str = "", job: str = dsl.PIPELINE_JOB_NAME_PLACEHOLDER) -> str:
    return f"{text}\0\x1b\r{job}"


@dsl.pipeline
def maybe_reading(data: Optional[Dataset] = None, maybe: Optional[str] = None):
    words(word="inner", maybe=maybe).set_display_name("nested words")


@pipeline
def identities(run: str = dsl.PIPELINE_JOB_ID_PLACEHOLDER, tolerations: Optional[list] = None) -> List[str]:
    timed = say(text=f"{run} {dsl.PIPELINE_JOB_SCHEDULE_TIME_UTC_PLACEHOLDER}").set_display_name("timed")
    kubernetes.add_toleration_json(timed.set_retry(2, "1s"), tolerations)
    odd_text(text=odd_text().output)
    maybe_reading()
    with dsl.ParallelFor(["same", "same"]):
        task_id = say(text=dsl.PIPELINE_TASK_ID_PLACEHOLDER)
    return dsl.Collected(task_id.outputs["said"])


@dsl.component(packages_to_install=["six==1.16.0"])
def version_of_six(number: int) -> str:
    import six

    return six.__version__


@pipeline
def installing():
    version_of_six(number=2).after(version_of_six(number=1))


@dsl.component
def summarize(parts: Input[List[Dataset]], one: Dataset, names: list, scores: Output[Metrics], big: int) -> list:
    from pathlib import Path

    scores.log_metric("parts", len(parts))
    return [[Path(part.path).read_text() for part in parts], Path(one.path).read_text(), one.metadata, names, big]


@dsl.container_component
def write_and_say(text: str, data: Output[Dataset], said: OutputPath(str), maybe: Optional[str] = None):
    marked = dsl.IfPresentPlaceholder("maybe", then=[maybe], else_=["(", "none", ")"])
    return sh('said=$1; shift; printf %s "$@" | tee "$0" > "$said"', data.path, said, text, marked)


@pipeline
def tour(rows: list, text: str, big: int, cpu: str = "10m", maybe: Optional[str] = None) -> list:
    """Few pods, and as much as possible of what Argo's controller has to compute."""
    imported = dsl.importer("minio://any/data/in.csv", Dataset, metadata={"text": text})
    with dsl.ParallelFor(rows, parallelism=2) as row, dsl.If(row.keep == "yes"):
        made = write_and_say(text=f"{row.label}:{row.id}", maybe=maybe)
    parts, names = dsl.Collected(made.outputs["data"]), dsl.Collected(made.outputs["said"])
    summary = summarize(parts=parts, one=imported.output, names=names, big=big).set_cpu_request(cpu)
    kubernetes.set_security_context(summary, run_as_user=1000)
    return summary.outputs["Output"]


if __name__ == "__main__":
    for each in PIPELINES:
        compiler.Compiler().compile(each, f"{each.name}.yaml")

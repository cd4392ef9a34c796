import pytest

from cubeyard import dsl
from cubeyard.workflow.gangs import gang_annotations


@dsl.task
def half(number: int) -> int:
    return number // 2


@dsl.task
def place() -> str:
    import os

    here = "{CUBEYARD_ROLE} {CUBEYARD_RANK}/{CUBEYARD_WORLD_SIZE}".format_map(os.environ)
    print(here)
    return here


def template_of(gang, **options):
    @dsl.pipeline
    def one():
        place().set(gang=gang, **options)

    return next(each for each in dsl.compile(one)["spec"]["templates"] if "container" in each)


def test_an_earlier_task_can_decide_the_size_and_rank_0_gives_the_result(run):
    @dsl.pipeline
    def sized(number: int = 6):
        return place().set(gang=dsl.Gang("indexed", worker=half(number).output)).output

    ended = run(sized)
    assert ended.output == "worker 0/3"
    assert "worker 2/3" in ended.logs()


def test_a_role_has_amounts_of_its_own():
    template = template_of(dsl.Gang("tensorflow", worker=2, ps=dsl.Role(1, cpu=0.5, memory="1Gi")))
    assert gang_annotations(template["annotations"]) == {
        "cubeyard/gang": "tensorflow",
        "cubeyard/gang.worker.replicas": "2",
        "cubeyard/gang.ps.replicas": "1",
        "cubeyard/gang.ps.cpu": "0.5",
        "cubeyard/gang.ps.memory": "1Gi",
    }


def test_a_result_is_not_reused_for_a_gang_of_another_size():
    gangs = (None, dsl.Gang("pytorch", worker=2), dsl.Gang("pytorch", worker=3))
    assert len({template_of(each, cache=True)["memoize"]["cache"]["configMap"]["name"] for each in gangs}) == 3


@pytest.mark.parametrize(
    ("add", "words"),
    [
        (lambda: place().set(gang=dsl.Gang("pytorch", workers=2)), "no role 'workers'"),
        (lambda: place().set(gang=dsl.Gang("pytorch", worker=2.5)), "a whole number"),
        (lambda: place().set(gang="pytorch"), "must be a dsl.Gang"),
        (lambda: dsl.job_template("pytorch")().set(gang=dsl.Gang("pytorch")), "a gang by its template"),
        (lambda: dsl.job_template("manual-approval")().set(gang=dsl.Gang("pytorch")), "gang has no meaning"),
    ],
)
def test_a_mistake_names_its_line(add, words):
    @dsl.pipeline
    def mistaken():
        add()

    with pytest.raises(dsl.PipelineError, match=words) as raised:
        dsl.compile(mistaken)
    assert "test_gangs.py:" in str(raised.value)

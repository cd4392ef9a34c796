from cubeyard import Client, dsl
from tests.cluster.serving.conftest import rig

__all__ = ["rig"]

publish = dsl.job_template("publish-dataset")


def test_pods_publish_a_table_and_a_folder_and_get_them_back(argo, kubernetes, rig):
    @dsl.task(image=kubernetes.python_image)
    def make(table: dsl.OutputPath, notes: dsl.OutputPath) -> None:
        table.write_text("id;price\n00123;1,5\n00124;2,25\n")
        (notes / "b c").mkdir(parents=True)
        (notes / "a.txt").write_text("one")
        (notes / "b c" / "二.txt").write_text("two")

    @dsl.task(image=kubernetes.python_image)
    def read(table: dsl.InputPath, notes: dsl.InputPath) -> list:
        return [table.read_text(), {str(each.relative_to(notes)): each.read_text() for each in notes.rglob("*.txt")}]

    @dsl.pipeline
    def round_trip() -> list:
        made = make()
        table = dsl.dataset(publish(data=made.outputs["table"], name="prices").outputs["version"])
        notes = dsl.dataset(publish(data=made.outputs["notes"], name="notes").outputs["version"])
        with dsl.ParallelFor([1]):
            seen = read(table, notes).output
        return dsl.Collected(seen)

    client = Client(rig.server.url, rig.server.token)
    run = client.run(round_trip, cluster="test")
    assert run.wait(check=False, progress=False, timeout=600).phase == "Succeeded", run.cause
    table, notes = "id,price\n00123,1.5\n00124,2.25\n", {"a.txt": "one", "b c/二.txt": "two"}
    assert list(run.outputs.values()) == [[[table, notes]]]
    assert sorted(client.lineage("run", run).upstream("dataset")) == ["notes@1", "prices@1"]

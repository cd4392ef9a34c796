import random
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

from cubeyard.client.drawing import svg_of
from cubeyard.client.graph import MOST_COLUMNS, MOST_ROWS, Graph
from tests.api.workflows import approval, shell, workflow
from tests.client.conftest import boxes, ended
from tests.harness import eventually


def task(name, template="good", after=(), **more):
    return {"name": name, "template": template, "dependencies": list(after), **more}


def dag(*tasks, more=(), **spec):
    main = {"name": "main", "dag": {"tasks": list(tasks)}}
    return workflow(main, shell("true", "good"), shell("false", "bad"), *more, **spec)


def test_a_run_shows_as_a_link_and_a_graph_of_its_phases(client):
    inner = {"name": "inner", "steps": [[{"name": "deep", "template": "good", "withItems": ["a.b", "(c)"]}]]}
    flaky = shell("[ {{retries}} = 1 ]", "flaky", retryStrategy={"limit": 1})
    tasks = [
        task("first", "flaky"),
        task("nested", "inner", ["first"]),
        task("never", "inner", ["first"], when="false"),
    ]
    tasks += [task("broken", "bad", ["nested", "never"]), task("last", after=["broken"])]
    run = ended(client, dag(*tasks, more=[inner, flaky], onExit="good"))
    page = ElementTree.fromstring(html := run._repr_html_())
    assert (page.find(".//a").get("href"), page.find(".//a").text) == (run.url, run.name)
    assert run.cause in "".join(page.itertext())
    assert boxes(html) == [
        *(("first", "Succeeded"), ("deep", "2 succeeded"), ("deep", "Skipped")),
        *(("broken", "Failed"), ("last", "Omitted"), ("onExit", "Succeeded")),
    ]


def test_users_text_stays_text_and_nothing_is_loaded(client):
    title = '<img src="x"/>&训练'
    run = ended(client, dag(task("a", "odd"), more=[shell("false", "odd", annotations={"cubeyard/title": title})]))
    page = ElementTree.fromstring(html := run._repr_html_())
    assert (boxes(html), title in run.cause) == ([(title, "Failed")], True)
    assert {each.tag for each in page.iter()} == {"div", "a", "span", "svg", "path", "g", "title", "rect", "text"}


def test_any_graph_is_drawn_small_with_every_task_counted_and_its_failure_in_view():
    for seed in range(60):
        chance = random.Random(seed)
        names = [f".t{number}" for number in range(chance.choice([1, 5, 30, 400]))]
        reach, most = chance.choice([1, 3, 400]), chance.choice([0, 1, 3])
        pairs = [
            (chance.choice(names[max(0, n - reach) : n]), names[n]) for n in range(1, len(names)) for _ in range(most)
        ]
        outline = {"nodes": [{"id": name, "parent": None, "loop": False, "title": name} for name in names]}
        graph = Graph("run", outline | {"edges": [{"source": one, "target": other} for one, other in pairs]})
        failed = chance.choice(names)
        plain = {"type": "Pod", "owner_id": "run", "replaced": False, "hook": False, "cause": None, "cached": False}
        graph.add(
            {"id": name, "number": number, "name": f"run{name}", "phase": "Failed" if name == failed else "Succeeded"}
            | plain
            for number, name in enumerate(names)
        )
        columns = graph.columns()
        assert (len(columns) <= MOST_COLUMNS, max(map(len, columns)) <= MOST_ROWS) == (True, True)
        assert sum(box.phases.total() for column in columns for box in column) == len(names)
        assert (failed, "Failed") in boxes(svg_of(columns, ended=True))


def test_waiting_in_a_notebook_keeps_one_output_up_to_date(client, monkeypatch):
    """IPython is no dependency, so this stands in for the two calls that are made of it."""
    shown = []

    def display(bundle, raw, display_id):
        shown.append(bundle["text/html"])
        return SimpleNamespace(update=lambda bundle, raw: shown.append(bundle["text/html"]))

    shell = SimpleNamespace(kernel=object(), execution_count=1)
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    run = client.run(approval())
    eventually(lambda: run.refresh().reason == "Suspended")
    assert (boxes(run._repr_html_()), "it is suspended" in run._repr_html_()) == ([("approve", "Running")], True)
    run.resume().wait()
    assert (boxes(shown[0]), boxes(shown[-1])) == ([], [("approve", "Succeeded")])
    assert (boxes(run._repr_html_()), shown[-1]) == ([("approve", "Succeeded")], "")

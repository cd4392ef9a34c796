import os
import pty
import re
from contextlib import suppress

from cubeyard.narration import Lines
from myapp.cli.runs.tree import Tree
from myapp.runs.views import LogChunk, NodeSummary
from tests.api.conftest import finished, items, submit
from tests.api.workflows import shell, steps, workflow


def chunk(label, text, container="main"):
    return LogChunk(node_id=label, attempt=1, label=label, container=container, offset=0, next_offset=0, text=text)


def test_lines_of_several_tasks_are_not_mixed():
    lines = Lines(terminal=False)
    parts = [chunk("a", "on"), chunk("b", "x\n\ny"), chunk("a", "side\n", "helper"), chunk("a", "e\ntwo")]
    text = "".join(map(lines.add, parts)) + lines.end()
    assert text.splitlines() == ["b | x", "b | ", "a/helper | side", "a | one", "b | y", "a | two"]


def test_a_long_line_is_passed_on_in_parts_and_stays_one_line():
    lines, part = Lines(terminal=False), "x" * 200_000
    assert [lines.add(chunk("a", part)) for _ in range(2)] == [f"a | {part}", part]
    assert lines.add(chunk("b", "other\n")) + lines.add(chunk("a", "rest\n")) == "\nb | other\na | rest\n"


def test_a_terminal_gets_colours_and_the_last_state_of_a_progress_bar():
    text = Lines(terminal=True, labelled=False).add(chunk("a", "1%\r99%\r\n\x1b[31mred\x1b[2J\x07\n"))
    assert text == "99%\n\x1b[31mred\\x1b[2J\\x07\x1b[0m\n"


def test_wide_loops_and_retries_fold(shared_server):
    api = shared_server.api
    loop = {"name": "wide", "template": "item", "withSequence": {"count": "20"}, "continueOn": {"failed": True}}
    loop["arguments"] = {"parameters": [{"name": "n", "value": "{{item}}"}]}
    item = shell("[ {{inputs.parameters.n}} != 7 ]", "item", inputs={"parameters": [{"name": "n"}]})
    flaky = shell("[ {{retries}} = 2 ]", "flaky", retryStrategy={"limit": "3"})
    main = steps("flaky", "graph")
    main["steps"].insert(0, [loop])
    run = submit(api, workflow(main, item, flaky, {"name": "graph", "dag": {"tasks": [loop]}}))
    finished(api, run)
    tree = Tree()
    tree.update(NodeSummary(**node) for node in items(api, f"{run}/nodes"))
    rows = {(row.depth, row.name): row.note for row in tree.rows()}
    assert list(rows) == [
        *((0, "main"), (1, "wide"), (2, "wide(7:7)"), (1, "flaky")),
        *((1, "graph"), (2, "wide"), (3, "wide(7:7)")),
    ]
    assert (rows[1, "wide"], rows[2, "wide"], rows[1, "flaky"]) == (*["19 succeeded, 1 failed"] * 2, "try 3")
    assert len(tree.rows(unfolded=True)) == 7 + 2 * 19 + 3
    assert [row.phase for row in tree.fitted(4)] == ["Failed", "Failed", "Failed", ""]


def test_the_dag_around_a_loop_shares_its_row(shared_server):
    api, loop = shared_server.api, {"name": "train", "template": "item", "withItems": ["a", "b"]}
    tasks = [loop, {"name": "collect", "template": "item", "depends": "train"}]
    run = submit(api, workflow(steps("train"), {"name": "train", "dag": {"tasks": tasks}}, shell("true", "item")))
    finished(api, run)
    tree = Tree()
    tree.update(NodeSummary(**node) for node in items(api, f"{run}/nodes"))
    rows = [(row.depth, row.name) for row in tree.rows()]
    assert rows == [(0, "main"), (1, "train"), (2, "train(0:a)"), (2, "train(1:b)"), (2, "collect")]


def test_a_terminal_shows_the_tree_and_users_text_stays_text(remote):
    main = steps("say")
    main["steps"][0][0]["withItems"] = ["[red]\x1b]0;title\x07"]
    remote.env |= {"TERM": "xterm", "COLUMNS": "100", "LINES": "30"}
    ours, theirs = pty.openpty()
    process = remote.start("run", workflow(main, shell(r"printf '[/b]\033[2J\n'", "say")), stderr=theirs)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as screen, suppress(OSError):  # Linux ends a terminal's output with EIO
        while block := screen.read(4096):
            shown += block
    assert (process.communicate()[0], process.returncode) == ("", 0)
    text = re.sub(r"\x1b\[[0-9;]*m", "", shown.decode())
    assert "  ✓ say(0:[red]\\u001b]0;title\\u0007)" in text
    assert "| [/b]\\x1b[2J\r\n" in text
    assert not re.search(r"\x07|\x1b\[2J", text)

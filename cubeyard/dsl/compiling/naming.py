"""What steps are called in the Workflow, and on the run's page."""

from collections import Counter
from collections.abc import Sequence

from cubeyard.dsl.literals import JSON_ITEMS, TITLE, escape
from cubeyard.dsl.names import BLOCK_SUFFIX, LOOP_SUFFIX, slug
from cubeyard.dsl.tree import Block, Branch, Guard, Leaf, Loop, Step

# Argo reads a task's name in `depends` as a word of an expression.
_RESERVED = ("true", "false", "nil", "not", "in", "and", "or", "let", "if", "else", "matches", "contains")


def plain_name(step: Step) -> str:
    has_name_for_title = not isinstance(step, Branch) and not _is_body(step)
    name = (has_name_for_title and slug(step.title)) or slug(step.name) or "task"
    if isinstance(step, Loop) and not step.title and isinstance(step.children[0], Leaf):
        name = f"{plain_name(step.children[0])}-loop"
    return f"task-{name}" if name in _RESERVED or name[0].isdigit() else name


def names_of(steps: Sequence[Step]) -> dict[Step, str]:
    """Distinct in the whole run, so that a command can name any task. A repeated name gets `-2`."""
    names: dict[Step, str] = {}
    taken, counts = set[str](), Counter[str]()
    for step in sorted(steps, key=lambda each: each.parent is None):
        name = wanted = plain_name(step)
        while name in taken:
            counts[wanted] += 1
            name = f"{wanted}-{counts[wanted] + 1}"
        names[step] = name
        taken.add(name)
    return names


def dag_name(block: Block, name: str) -> str:
    """Of its template. A task's label leaves out the DAGs that have one of these suffixes."""
    if isinstance(block.parent, Loop):  # its name tells the items apart
        return name
    if isinstance(block, Loop):
        return name.removesuffix("-loop") + LOOP_SUFFIX
    is_scaffolding = isinstance(block, Branch | Guard) or isinstance(block.parent, Guard) or block.is_choice
    return name + BLOCK_SUFFIX * is_scaffolding


def titles_of(names: dict[Step, str]) -> dict[Step, dict[str, str]]:
    """As annotations. There is a title only where the name will not do, so that tasks can share a template."""
    annotations, counts = {}, Counter[str]()
    for step, name in names.items():
        title = step.title or step.name
        if not step.title and title.strip("_").replace("_", "-") == slug(title) == plain_name(step):
            title = name
        elif isinstance(step, Leaf):
            counts[title] += 1
            title += f"-{counts[title]}" * (counts[title] > 1)
        elif not step.title and isinstance(step, Loop):
            title = name
        if isinstance(step.parent, Loop):
            annotations[step] = {TITLE: escape(title), **JSON_ITEMS}
        else:
            annotations[step] = {} if title == name else {TITLE: escape(title)}
    return annotations


def _is_body(step: Step) -> bool:
    return isinstance(step.parent, Loop) and step.name == "each"

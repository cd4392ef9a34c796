"""Component files for tests."""

COUNT_WORDS = """\
name: Count words
description: Counts the words of a text.
inputs:
- {name: Source text, type: Text, description: What to count.}
- {name: Least length, type: Integer, default: 010}
- {name: Language, type: String, default: no}
- {name: Stop word, type: String, optional: true}
outputs:
- {name: Word count, type: Integer}
implementation:
  container:
    image: python:3.11
    command:
    - python
    - -c
    - |
      import sys
      source, target, least, language, *stop = sys.argv[1:]
      print(least, language, stop)
      words = [word for word in open(source).read().split() if len(word) >= int(least)]
      open(target, "w").write(str(len(words)))
    args:
    - {inputPath: Source text}
    - {outputPath: Word count}
    - {inputValue: Least length}
    - {inputValue: Language}
    - if:
        cond: {isPresent: Stop word}
        then: [{concat: [--stop=, {inputValue: Stop word}]}]
"""


def component(command="[run]", inputs="[]", outputs="[]", container=""):
    """The inputs are on line 2, the outputs on 3, the command on 7 and `container` on 8."""
    return (
        f"name: Sample\ninputs: {inputs}\noutputs: {outputs}\nimplementation:\n  container:\n    image: busybox\n"
        f"    command: {command}\n    {container}\n"
    ).encode()


def graph(tasks, outputs="{}"):
    return (
        "name: Both\ninputs: [{name: x}]\noutputs: [{name: y}]\nimplementation:\n  graph:\n"
        f"    tasks: {tasks}\n    outputValues: {outputs}\n"
    ).encode()

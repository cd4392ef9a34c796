"""What Dockerfiles, lists of packages and .dockerignore files mean, and which are refused."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cubeyard.contexts import Ignored
from cubeyard.workflow.problems import InvalidDocumentError
from myapp.errors import InvalidInputError
from myapp.images.building.dockerfiles import plan_dockerfile
from myapp.images.building.packages import read_packages
from myapp.images.building.steps import Surroundings, variables_of

BASE = {"Env": ["PATH=/bin", "FILE=/a/b.tar.gz", "EMPTY="], "Cmd": ["sh"], "Volumes": {"/data/": {}}}


def planned(text, target=None, **arguments):
    recipe = {"text": text, "file": "Dockerfile", "arguments": arguments, "target": target}
    return plan_dockerfile(recipe, Surroundings("amd64", lambda _: BASE))


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('X="a  b"', "a  b"),
        (r"X=a\ b", "a b"),
        ("X a  b", "a  b"),
        ("X='$FILE'", "$FILE"),
        (r'X="\$FILE \n \""', r'$FILE \n "'),
        ("X=${FILE}x$NONE.$", "/a/b.tar.gzx.$"),
        ("X=${EMPTY:-a}${EMPTY-b}${NONE-c}", "ac"),
        ("X=${EMPTY:+a}${EMPTY+b}${NONE+c}", "b"),
        ("X=${NONE:-${FILE##*/}}", "b.tar.gz"),
        ("X=${FILE#*/},${FILE%.*},${FILE%%.*}", "a/b.tar.gz,/a/b.tar,/a/b"),
        ("X=${FILE/./_},${FILE//./_}", "/a/b_tar.gz,/a/b_tar_gz"),
        ("FILE=new X=$FILE", "/a/b.tar.gz"),
        ("X=a\\\n  # a comment\n\nb", "ab"),
        ("X=训练#1", "训练#1"),
    ],
)
def test_words_are_read_as_docker_reads_them(written, value):
    assert variables_of(planned(f"FROM base\nENV {written}").config)["X"] == value


def test_arguments_have_their_scope_and_stay_out_of_the_image():
    text = "ARG TAG=1 HIDDEN=h\nFROM base:$TAG\nARG TAG FILE=x OWN=$TAG-$HIDDEN TARGETARCH\nRUN true"
    stage = planned(text, TAG="2")
    assert stage.base == "base:2"
    assert stage.steps[0].variables == variables_of(BASE) | {"TAG": "2", "OWN": "2-", "TARGETARCH": "amd64"}
    assert stage.config == BASE


def test_an_entrypoint_drops_only_an_inherited_command():
    assert "Cmd" not in planned('FROM base\nENTRYPOINT ["a"]').config
    config = planned('FROM base\nCMD ["b"]\nSHELL ["bash", "-ec"]\nENTRYPOINT a $b').config
    assert (config["Entrypoint"], config["Cmd"]) == (["bash", "-ec", "a $b"], ["b"])


def test_only_the_stages_that_the_target_needs_are_built():
    text = "FROM a AS one\nRUN 1\nFROM b AS idle\nRUN 2\nFROM one AS two\nRUN 3\nFROM c\nCOPY --from=TWO /x /x"
    stages = planned(text).with_origins()
    assert [(each.base, len(each.steps)) for each in stages] == [("a", 2), ("c", 1)]
    assert [each.base for each in planned(text, "idle").with_origins()] == ["b"]


def test_windows_files_mean_the_same():
    text = "\ufeff# escape=`\r\nfrom base\r\nrun a \\ `\r\n b\r\nRUN <<EOF\r\nc\r\nEOF\r\n"
    assert [step.command[-1] for step in planned(text).steps] == ["a \\  b", "c\n"]


def test_a_shift_or_a_quoted_mark_begins_no_here_document():
    steps = planned('FROM base\nRUN echo $(( 1 << 2 )) "<<EOF"\nRUN cat << EOF >/x\n# kept\nEOF').steps
    assert [step.command[-1] for step in steps] == ['echo $(( 1 << 2 )) "<<EOF"', "cat << EOF >/x\n# kept\nEOF"]


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("ONBUILD RUN x", "ONBUILD is not supported"),
        ("COYP a b", "Did you mean COPY?"),
        ("RUN --network=none x", "--network is not supported"),
        ("RUN --security=insecure x", "no step has privileges"),
        ("RUN --mount=type=ssh x", "'ssh' is not supported"),
        ("RUN --mount=type=cache,target=/x,from=y x", "has no option 'from'"),
        ("RUN <<EOF\nx", "never ends"),
        ('RUN ["a", 1]', "more than strings"),
        (r'RUN ["\u0000"]', "no character"),
        ("ADD https://example.org/a /a", "Fetch it with RUN"),
        ("COPY --parents a /b", "--parents is not supported"),
        ("COPY --chmod=u+x a /b", "in octal"),
        ("COPY a b /c", "Write /c/."),
        ("COPY --from=0 a /b", "no stage '0' before this one"),
        ("COPY a /data/a", "is a volume of the base image"),
        ("COPY a", "a source and a destination"),
        ("ENV A", "not a name with a value"),
        ("ENV A = 1", "no blanks around the ="),
        ('ENV A="b', "never closed"),
        ('ENV A="${B:?it is needed}"', "B has no value: it is needed"),
        ("ENV A=${B:1:2}", "not supported"),
        ("ENV --x A=1", "takes no flags"),
        ("EXPOSE 70000", "is no port"),
        ("STOPSIGNAL SIGNOTHING", "is no signal"),
        ("SHELL bash -c", "a list in JSON"),
        ("FROM scratch", "one with a shell"),
        ("FROM --platform=linux/s390x base", "not linux/s390x"),
        ("WORKDIR", "Nothing follows WORKDIR"),
    ],
)
def test_what_is_not_supported_is_refused_at_its_line(line, told):
    with pytest.raises(InvalidDocumentError) as refusal:
        planned(f"FROM base\n\n{line}")
    assert told in str(refusal.value)
    assert refusal.value.problems[0].line == 3


def test_all_mistakes_are_told_at_once():
    with pytest.raises(InvalidDocumentError) as refusal:
        planned("RUN a\nFROM base\nEXPOSE x\nNOTHING", UNUSED="1")
    assert [each.line for each in refusal.value.problems] == [None, 1, 3, 4]


def test_variables_that_double_themselves_reach_a_limit():
    with pytest.raises(InvalidDocumentError, match="more than 131,072 characters"):
        planned("FROM base\nENV A=aa\n" + "ENV A=$A$A\n" * 60)
    with pytest.raises(InvalidDocumentError, match="characters in all"):
        planned(f"ARG A={'a' * 100_000}\nARG {'B=$A ' * 1000}\nFROM base")


_WORDS = """FROM RUN ENV ARG COPY ADD EXPOSE HEALTHCHECK CMD VOLUME USER AS
--from= --mount= <<EOF EOF ${ } $ a 1 = / [ ] , * #"""


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*_WORDS.split(), *" \n\n\\\"'\t\x85²"]), max_size=25), st.sampled_from(["", " "]))
def test_any_text_is_planned_or_refused(words, separator):
    try:
        assert planned("FROM base\n" + separator.join(words)).base
    except InvalidDocumentError as refusal:
        problems = refusal.problems
    else:
        problems = []
    assert all(each.line and each.fix for each in problems)


def test_a_requirements_file_becomes_arguments():
    text = (
        "\ufeff# tools\r\n-i https://example.org/simple\r\npandas[excel] >= 2  # tables\n\na ; \\\n os_name == 'posix'"
    )
    recipe = read_packages("base", ["git curl=7.88.1-10\n", "g++"], [text, "git+https://example.org/b.git@v1#egg=b"])
    assert recipe["apt"] == ["git", "curl=7.88.1-10", "g++"]
    assert recipe["pip"] == [
        *("-i", "https://example.org/simple", "pandas[excel] >= 2", "a ;   os_name == 'posix'"),
        "git+https://example.org/b.git@v1#egg=b",
    ]


@pytest.mark.parametrize(
    ("field", "line"),
    [
        *(("apt", line) for line in ("git;ls", "-oDebug=1", "git-", "$(ls)", "./local.deb")),
        *(("pip", line) for line in ("a b", "a=1", "-r other.txt", "--target=/x", "./src", "-i", "$(ls)")),
        ("pip", "a @ https://me:swordfish@example.org/a.whl"),
    ],
)
def test_what_is_no_package_is_refused_at_its_field(field, line):
    with pytest.raises(InvalidInputError) as refusal:
        read_packages("base", **{"apt": [], "pip": [], field: [line]})
    assert [each.path[-1] for each in refusal.value.problems] == [field]
    assert "swordfish" not in str(refusal.value)


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ("*.log", "a.py data data/big data/keep.txt src src/b.py src/c.log"),
        ("**/*.log\n/data/", "a.py src src/b.py"),
        ("data\n!data/*.txt\n# a.py\n./src/[a-b].p?", "a.log a.py data/keep.txt src src/c.log"),
        ("*\n!src\nsrc/*.log", "src src/b.py"),
    ],
)
def test_ignoring(rules, kept):
    tree = {"": ["a.py", "a.log", "data", "src"], "data": ["big", "keep.txt"], "src": ["b.py", "c.log"]}
    assert list(Ignored(rules).walk(lambda path: [(name, name in tree) for name in tree[path]])) == kept.split()

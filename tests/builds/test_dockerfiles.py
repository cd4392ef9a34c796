"""Dockerfiles, built in Podman, and what their images then hold."""

import io
import zipfile

import pytest

from cubeyard.client import BuildFailedError, InvalidInputError, NotFoundError
from tests.builds.conftest import INDEX_PASSWORD
from tests.builds.files import archive_of, write
from tests.images.stores import ARCHITECTURE, Store, tar_of

SECRET = "it's a $ecret\nof two lines"
EVERYTHING = """
ARG BASE
FROM $BASE AS maker
WORKDIR /out
RUN mkdir deep && echo made >deep/file && ln deep/file deep/twin && chown -R ada deep && echo 1 >a.so && echo 2 >.b.so

FROM $BASE
ARG WORD=default
ENV GREETING="hello $WORD" PATH=/app/bin:$PATH
WORKDIR /app
COPY --from=maker /out/deep lib
COPY --from=maker /o*t/*.so /out/none* lib/
COPY --chmod=755 tool.sh bin/tool
COPY --chown=ada:guests src/*.py ["odd"]* code/
COPY src /etc
ADD bundle.tar.gz notes.txt added/
COPY <<EOF <<"RAW" written/
$GREETING
EOF
$GREETING
RAW
RUN ["tool", "$GREETING"]
RUN <<EOF
#!/bin/sh
echo "$WORD" >script
EOF
RUN --mount=type=secret,id=KEY --mount=type=secret,id=KEY,env=K --mount=type=cache,target=/etc/cache/pip \\
    --mount=source=notes.txt,target=/app/script \\
    cat /run/secrets/KEY && printf %s "$K" | cmp - /run/secrets/KEY && touch /etc/cache/pip/junk && cp script mounted
RUN env | cut -d= -f1 >variables; rm /etc/os-release
USER ada
WORKDIR home
RUN echo "$(id -u):$(id -g) $HOME $PWD" >who
LABEL purpose="a test"
EXPOSE 80 53/udp
STOPSIGNAL SIGINT
VOLUME /data
ENTRYPOINT ["tool"]
"""
CONTEXT = {
    "Dockerfile": EVERYTHING,
    ".dockerignore": "**/secret*",
    "tool.sh": '#!/bin/sh\necho "$1" >/app/told\n',
    "src/a.py": "a",
    "src/训练 b.py": "b",
    "src/secret.py": "left out",
    "notes.txt": "notes\n",
    "bundle.tar.gz": archive_of({"inner/c.txt": "c"}),
}


@pytest.fixture(scope="module")
def everything(yard, tmp_path_factory):
    yard.set_secret("KEY", SECRET)
    context = write(tmp_path_factory.mktemp("context"), CONTEXT)
    (context / "src/link").symlink_to("/etc/hostname")
    return yard.client.images.build("everything", context=context, arguments={"BASE": yard.small, "WORD": "`you`"})


def test_the_layer_holds_what_the_steps_made_and_nothing_else(yard, everything):
    files = yard.layer(everything)
    variables = set(files.pop("app/variables").decode().split())
    assert files.pop("app/lib/twin", b"made\n") == files.pop("app/lib/file", b"made\n") == b"made\n"
    assert files == {
        **{"app/lib/a.so": b"1\n", "app/lib/.b.so": b"2\n", "app/bin/tool": CONTEXT["tool.sh"].encode()},
        **{"app/code/a.py": b"a", "app/code/训练 b.py": b"b", "etc/a.py": b"a", "etc/训练 b.py": b"b"},
        **{"app/added/inner/c.txt": b"c", "app/added/notes.txt": b"notes\n", "app/mounted": b"notes\n"},
        **{"app/written/EOF": b"hello `you`\n", "app/written/RAW": b"$GREETING\n"},
        **{"app/told": b"$GREETING\n", "app/script": b"`you`\n", "app/home/who": b"1200:1300 /home/ada /app/home\n"},
        "etc/.wh.os-release": b"",
    }
    assert {"WORD", "GREETING", "PIP_INDEX_URL"} <= variables
    assert not [name for name in variables if name == "KEY" or name.startswith("CUBEYARD")]


def test_a_container_sees_owners_modes_and_links(yard, everything):
    script = (
        "cd /app; stat -c '%u:%g %a %h' lib/file code/a.py bin/tool; readlink /etc/link; ls /etc/cache /run/secrets/KEY"
    )
    seen = yard.shell(everything, f"{script} 2>/dev/null; id -un")
    assert seen.splitlines() == ["1200:0 644 2", "1200:1400 644 1", "0:0 755 1", "/etc/hostname", "ada"]


def test_the_configuration_is_the_bases_with_the_changes(yard, everything):
    config = yard.config(everything)
    assert config.pop("Env") == [
        *("PATH=/app/bin:/opt/venv/bin:/usr/local/bin:/usr/bin:/bin", "LANG=C.UTF-8", "PYTHONUNBUFFERED=1"),
        "GREETING=hello `you`",
    ]
    assert config.pop("Labels")["purpose"] == "a test"
    assert config == {
        **{"User": "ada", "WorkingDir": "/app/home", "Entrypoint": ["tool"], "StopSignal": "SIGINT"},
        **{"ExposedPorts": {"80/tcp": {}, "53/udp": {}}, "Volumes": {"/data": {}}},
    }


def test_the_log_names_the_steps_and_hides_secrets(yard, everything):
    log = everything.build.logs()
    assert "RUN [" in log
    assert "***" in log
    assert "$ecret" not in log
    assert everything.build.parent.startswith(f"{yard.small}@sha256:")
    yard.await_tidiness()


def test_files_are_copied_from_an_image_without_a_shell(yard, images, name):
    image = images.build(name, dockerfile=f"FROM {yard.small}\nCOPY --from={yard.bare} /opt /got\n")
    assert yard.layer(image) == {"got/kept": b"3", "got/emptied/new": b"5", "got/other": b"6"}


def test_a_build_that_lands_on_another_architecture_is_made_for_that(yard, images, name):
    assert yard.small
    store, by_platform = Store(yard.registry), {}
    for each in ("s390x", ARCHITECTURE):
        layer = tar_of(write(yard.folder / "small", {"made-for": each}))
        config = {"architecture": each, "config": {"Env": [f"MADE_FOR={each}"]}}
        by_platform[f"linux/{each}"] = store.put_image("bases/both", layer, tag=each, **config)
    store.put_index("bases/both", by_platform)
    base = f"{store.host}/bases/both:1"
    text = f"FROM {base}\nCOPY --from={base} /made-for /$MADE_FOR\n"
    image = images.build(name, dockerfile=text, arguments={"TARGETARCH": "s390x"})
    assert yard.layer(image) == {ARCHITECTURE: ARCHITECTURE.encode()}
    assert f"MADE_FOR={ARCHITECTURE}" in yard.config(image)["Env"]


def test_a_layer_is_searched_for_the_secrets_that_could_reach_it(yard, images, name, tmp_path):
    def build(line, **files):
        context = write(tmp_path / next(iter(files), "empty"), {"Dockerfile": f"FROM {yard.small}\n{line}", **files})
        return images.build(name, context=context)

    for secret, value in {"REGION": "us-east-1", "NO_PROXY": "localhost"}.items():
        yard.set_secret(secret, value)
    assert yard.layer(build("RUN echo localhost us-east-$((1)) >/a")) == {"a": b"localhost us-east-1\n"}
    for line, files, held in (
        ("RUN --mount=type=secret,id=REGION cp /run/secrets/REGION /a", {}, "the value of the project's secret REGION"),
        ("COPY settings /a", {"settings": "REGION=us-east-1"}, "the value of the project's secret REGION"),
        ("RUN echo $PIP_INDEX_URL >/a", {}, "the login in PIP_INDEX_URL"),
    ):
        with pytest.raises(BuildFailedError, match=f"/a holds {held}"):
            build(line, **files)


def test_a_failing_step_is_named_with_its_code_and_last_lines(yard, images, name):
    text = f'FROM {yard.small}\nRUN seq 100; echo "${{PIP_INDEX_URL%@*}}" >&2; exit 7\nRUN echo never\n'
    with pytest.raises(BuildFailedError) as failure:
        images.build(name, dockerfile=text)
    build = failure.value.build
    assert build.cause.startswith("Step 1 of 2: RUN seq 100;")
    assert "(line 2) failed. It exited with code 7. Its last lines:\n92\n" in build.cause
    assert build.cause.endswith("100\nhttp://reader:***")
    assert INDEX_PASSWORD not in build.logs()
    assert "never" not in build.logs()
    with pytest.raises(NotFoundError):
        images.get(name)
    yard.await_tidiness()


def test_an_equal_build_is_reused_until_its_context_changes(yard, images, name):
    files, context = yard.client.files, f"/workspaces/shared/{name}"
    for path, text in {"Dockerfile": f"FROM {yard.small}\nCOPY . /app\n", ".dockerignore": "*.log", "a": "1"}.items():
        files.write(f"{name}/{path}", text)
    first = images.build(name, context=context)
    files.write(f"{name}/a", "1", overwrite=True)
    files.write(f"{name}/run.log", "ignored")
    assert images.build(name, context=context) == first
    for options in ({"reuse": False}, {"tag": "other"}):
        assert images.start_build(name, context=context, **options).cancel() != first.build
    files.write(f"{name}/a", "2", overwrite=True)
    started = images.start_build(name, context=context)
    assert images.start_build(name, context=context) == started
    files.write(f"{name}/a", "too late", overwrite=True)
    assert yard.layer(started.wait())["app/a"] == b"2"


def test_a_zip_of_a_folder_is_a_context(yard, images, name, tmp_path):
    with zipfile.ZipFile(archive := tmp_path / "context.zip", "w") as packing:
        packing.writestr("project/Dockerfile", f"FROM {yard.small}\nCOPY missing /\n".encode("utf-16"))
    with pytest.raises(InvalidInputError, match="Dockerfile:2: error: The context has no 'missing'"):
        images.build(name, context=archive)


def _zipped(name):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(name, "")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (archive_of({"../Dockerfile": ""}), "leads out of the archive"),
        (archive_of({"Dockerfile": "x" * 9000}, "w")[:2000], "not a sound tar archive"),
        (archive_of({"a": "", "a/b": ""}), "its entries clash"),
        (_zipped("other"), "no 'Dockerfile' in the context"),
        (b"FROM base", "not a .tar, .tar.gz or .zip"),
    ],
    ids=["climbing", "cut", "clashing", "empty", "text"],
)
def test_a_bad_archive_is_refused(yard, images, name, tmp_path, content, told):
    with pytest.raises(InvalidInputError, match=told):
        images.build(name, context=write(tmp_path, {"context": content}) / "context")
    assert not list((yard.server.cli.home / "workspaces/staging").iterdir())


def test_faults_are_refused_before_there_is_a_build(yard, images, name, tmp_path):
    (write(tmp_path, {"outside": "private", "in/a": ""}) / "in/link").symlink_to(tmp_path / "outside")
    text = f"""FROM {yard.small}
    COPY link ../outside /x/
    RUN --mount=type=secret,id=ABSENT,required true
    COPY --from={yard.registry.host}/bases/absent:1 /a /a
    """
    with pytest.raises(InvalidInputError) as refusal:
        images.build(name, dockerfile=text, context=tmp_path / "in")
    assert [each.line for each in refusal.value.problems] == [2, 3, 4]
    assert name not in [each.name for each in images.builds()]

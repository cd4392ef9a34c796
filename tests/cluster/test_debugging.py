"""A debug terminal in a real pod."""

from myapp.database import utc_now
from myapp.workloads.shells import shell_active_at
from tests.cluster.projects import set_options
from tests.harness import eventually
from tests.terminals.shells import attached, failure_with_image, in_phase, shell_in, terminal_of
from tests.terminals.test_console import target_in
from tests.terminals.workflows import PRINTED, SCRIPT, ended_run, failing

PROJECT = "/projects/default"


def without_shell(root):
    (root / "etc").mkdir()


def test_a_pod_has_the_tasks_inputs_and_keeps_its_shell(kubernetes, registered, server, common_folder):
    def is_busy():
        return shell_active_at(installation, target_in(installation, terminal), utc_now()) is not None

    api, installation = server.api, registered.installation
    set_options(registered, images={"busybox": kubernetes.image})
    document = failing()
    main = document["spec"]["templates"][2]["container"]
    main["workingDir"], main["securityContext"] = "/mnt", {"runAsUser": 1000}  # who could not write to /data
    run = ended_run(api, document, cluster="local")  # so that no Argo is needed
    with terminal_of(api, PROJECT, run=run, task="train", cluster="test") as terminal:
        with attached(api, terminal) as shell:
            shell.read_until("Type `rerun`")
            assert shell.run("id -u; rerun 2>/dev/null") == f"1000\n{PRINTED}[]"
            assert not is_busy()
            shell.type("kept=42; sh -c 'echo running-$((6 * 7)); exec sleep 600'\n")
            shell.read_until("running-42")
        eventually(is_busy, "the job to count as work")
        with attached(api, terminal) as shell:
            shell.read_until("running-42")
            shell.type("\x03")
            eventually(lambda: not is_busy(), "the job to end")
            assert shell.run("echo $kept") == "42\n"
            assert "running-42" not in api.get(f"/workloads/{terminal}/log").text
            shell.type("exit 3\n")
            assert shell.last_word() == {"type": "exit", "code": 3}
        in_phase(api, terminal, "Stopped")
        empty = kubernetes.build_image("empty:test", without_shell, common_folder)
        assert "/bin/sh" in failure_with_image(api, terminal, empty)


def test_a_task_that_failed_under_argo_is_made_again(kubernetes, argo, registered, server):
    set_options(registered, images={"busybox": kubernetes.image})
    document = failing()
    train = document["spec"]["templates"][2]
    train["script"] = train.pop("container")
    train["script"] |= {"command": ["sh", "-c", '. "$5"', "sh"], "source": 'set -- "$1" "$2" "$3" "$4"\n' + SCRIPT}
    run = ended_run(server.api, document, cluster="test")
    with shell_in(server.api, PROJECT, run=run, task="train") as shell:
        assert shell.run("rerun") == f"{PRINTED}[]"

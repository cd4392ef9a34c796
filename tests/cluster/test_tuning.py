"""A study whose trials go to the real Argo controller."""

from tests.harness import eventually
from tests.tuning.lab import Lab, grid

SCRIPT = 'sh ./show.sh "$X"; [ "$N" = 0 ] || { echo score=9; sleep 600; }; echo score=1'


def test_values_arrive_unchanged_and_a_trial_is_pruned_on_the_cluster(argo, registered, kubernetes, cli):
    lab = Lab(registered.installation)
    cli.start("watch")
    cli.start("worker")
    values = ["{{workflow.name}} $(HOME) $$", 'it\'s "二"\\']
    document = grid(values, SCRIPT, cluster="test", pruner={"name": "median", "startupTrials": 1})
    document["trial"] |= {"image": kubernetes.image, "files": {"show.sh": "printf '{{=1}} <%s>\\n' \"$1\""}}
    search = lab.start(document)
    eventually(lambda: search.get()["best_trial"] or search.get()["finished_at"], "the first trial")
    eventually(lambda: search.get()["finished_at"], "the study's end")

    assert [(trial["state"], trial["values"]) for trial in search.trials()] == [("succeeded", [1]), ("pruned", [9])]
    assert {run.cluster.name for run in lab.runs()} == {"test"}
    for trial in search.trials():
        assert f"{{{{=1}}}} <{trial['parameters']['x']}>" in lab.log(trial["run_id"])

"""What the page reads."""

import csv
import json

from myapp.accounts.actors import home_admin
from myapp.database import utc_now
from myapp.tuning.endings import Ending
from myapp.tuning.keeping import create_study
from myapp.tuning.metrics.reports import Reports
from myapp.tuning.outcomes import Outcome
from myapp.tuning.reporting import end_study, report_trial
from tests.tuning.lab import PROJECT, Started, grid, study


def reported(lab, trials, **directions):
    """An outside study of (parameters, metrics)."""
    objectives = [{"metric": name, "direction": direction} for name, direction in directions.items()]
    with lab.database.write() as session:
        spec = {"kind": "Study", "name": "outside", "objectives": objectives}
        made = create_study(session, home_admin(session), "default", spec, outside=True)
        for number, (parameters, metrics) in [*enumerate(trials)] * 2:  # as after a crash
            texts = {name: str(value) for name, value in parameters.items()}
            report_trial(session, made, f"t{number}", texts, Outcome("succeeded"), Reports(finals=metrics), utc_now())
        end_study(session, made, Ending("trials_done", "Done."), utc_now())
    return Started(lab, made.id)


def test_the_table_is_sorted_by_value_paged_and_safe_for_spreadsheets(idle_lab):
    rows = [(10, 0.5), ("=1+1", float("nan")), (9, -7.5e-05), (100, 2.0)]
    search = reported(idle_lab, [({"x": x}, {"loss": loss}) for x, loss in rows], loss="minimize")

    def pages(**query):
        page = search.get("/trials", limit=3, **query)
        rest = search.get("/trials", limit=3, cursor=page["next_cursor"], **query)
        assert rest["next_cursor"] is None
        return [trial["number"] for trial in page["items"] + rest["items"]]

    assert pages() == [0, 1, 2, 3]
    assert pages(descending=True) == [3, 2, 1, 0]
    assert pages(sort="parameters.x") == [2, 0, 3, 1]
    assert pages(sort="metrics.loss", descending=True) == [3, 0, 2, 1]
    assert "cannot be sorted" in idle_lab.refusal("GET", f"{search.path}/trials", params={"sort": "x"})["message"]
    assert [trial["number"] for trial in search.trials(state="failed")] == [1]
    sheet = list(
        csv.reader(idle_lab.request("GET", f"{search.path}/trials.csv").content.decode("utf-8-sig").splitlines())
    )
    assert [row[2:4] for row in sheet[:4]] == [
        ["metrics.loss", "parameters.x"],
        ["0.5", "10"],
        ["NaN", "'=1+1"],
        ["-7.5e-05", "9"],
    ]


def test_several_objectives_have_a_front_and_a_history_each(idle_lab):
    points = [(0.7, 5), (0.6, 9), (0.9, 8), (0.7, 5), (0.8, 4), (0.5, 1)]
    trials = [({"kind": "ab"[cost % 2], "n": cost}, {"accuracy": accuracy, "cost": cost}) for accuracy, cost in points]
    search = reported(idle_lab, trials, accuracy="maximize", cost="minimize")
    best, drawn = search.get("/best"), search.get("/coordinates")
    assert [trial["number"] for trial in best["trials"]] == search.get()["best"] == [2, 4, 5]
    assert [each["numbers"] for each in best["history"]] == [[0, 2], [0, 4, 5]]
    assert [(axis["name"], axis["categories"]) for axis in drawn["axes"][:2]] == [("kind", ["b", "a"]), ("n", [])]
    assert drawn["lines"][2] == {"number": 2, "values": [1, 8, 0.9, 8]}
    assert "Another program" in idle_lab.refusal("POST", f"{search.path}/pause", 409)["message"]


def test_importance_finds_the_parameter_that_matters(idle_lab):
    trials = [({"noise": n * 7 % 40, "rate": n}, {"loss": n, "flat": 1}) for n in range(40)]
    search = reported(idle_lab, trials, loss="minimize", flat="minimize")
    assert search.get("/importance")["cause"]
    [found] = search.conduct().get("/importance")["objectives"]
    assert (found["metric"], found["parameters"]["rate"] > 0.7) == ("loss", True)


def test_a_stream_and_a_poll_give_only_what_has_changed(lab):
    search = lab.search(study(budget={"trials": 2}))
    revision = search.get("/trials")["revision"]
    search.post("extend", trials=3)
    assert [trial["number"] for trial in search.conduct().trials(since=revision)] == [2]
    update, end = lab.request("GET", f"{search.path}/stream", params={"since": revision}).text.split("event: ")[1:]
    assert [trial["number"] for trial in json.loads(update.partition("data: ")[2].splitlines()[0])["trials"]] == [2]
    assert end.startswith("end")


def test_trials_stay_out_of_the_list_of_runs_but_their_repetitions_do_not(lab):
    search = lab.search(grid([2, 1]))
    best = search.get()["best_trial"]

    def listed(**params):
        return {run["id"] for run in lab.do("GET", "/runs", params=params)["items"]}

    assert listed() == set()
    assert listed(trials=True) == listed(label=f"cubeyard/study={search.id}") == set(search.column("run_id"))
    again, copy = search.post("best/rerun")["run"], lab.do("POST", f"/runs/{best['run_id']}/resubmit", json={})["run"]
    assert listed() == {again["id"], copy["id"]}
    assert again["parameters"] == copy["parameters"] == {"x": "1"}
    found = lab.do("GET", f"{PROJECT}/studies", params={"run": best["run_id"]})["items"]
    assert [each["id"] for each in found] == [search.id]

from sqlalchemy import select

from myapp.monitoring.models import MemberUsage, TaskUsage
from myapp.sizing.amounts import MIB
from tests.schedules.desk import PROJECT
from tests.sizing.bench import asking


def learnt_gang(bench, **annotations):
    """Five runs of an hour, whose members used 200, 400 and 300 MiB and half a core each."""
    document = asking()
    notes = {"cubeyard/gang": "indexed", "cubeyard/gang.worker.replicas": "3", **annotations}
    document["spec"]["templates"][0]["annotations"] = notes
    bench.sized(document)
    for _ in range(5):
        bench.use(run := bench.next_run(), mebibytes=900, cpu=1500)
        with bench.database.write() as session:
            gang = session.scalar(select(TaskUsage).filter_by(run_id=run.id))
            same = {"started_at": gang.started_at, "seconds": 3600, "phase": "Succeeded", "cpu_high": 500}
            peaks = enumerate((200, 400, 300))
            gang.members = [
                MemberUsage(rank=n, name=f"worker-{n}", memory_peak=peak * MIB, **same) for n, peak in peaks
            ]
    [advice] = bench.do("GET", f"{PROJECT}/pipelines/{bench.pipeline}/sizing")["tasks"]
    return advice, bench.resources(run)["requests"], bench.command("sizing", "recommend", "sized").stdout


def test_a_gangs_size_is_that_of_its_largest_member_and_the_saving_that_of_all(bench):
    advice, applied, printed = learnt_gang(bench)
    assert (advice["is_gang"], advice["items"], advice["memory"]["saving"]) == (True, 1, 3 * 1.5)
    assert {name: advice[name]["recommended"] for name in applied} == applied == {"cpu": "600m", "memory": "512Mi"}
    assert "for each member" in printed


def test_a_gang_whose_roles_have_their_own_sizes_gets_no_advice(bench):
    advice, applied, printed = learnt_gang(bench, **{"cubeyard/gang.worker.memory": "1Gi"})
    assert (advice["memory"]["recommended"], applied) == (None, {"cpu": "2", "memory": "2Gi"})
    assert "its roles have their own sizes" in printed
    assert "needs 5 runs" not in printed

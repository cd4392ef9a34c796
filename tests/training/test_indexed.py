def test_workers_share_the_work_and_reach_each_other(train):
    found = train("indexed_workers.py", None, workers=3, below=10_000).result
    assert found["primes"] == 1229
    assert len(found["counts"]) == 3
    assert min(found["counts"]) > 300


def test_parameters_that_make_an_impossible_gang_are_refused_before_the_run_exists(train, cli):
    refused = train("indexed_workers.py", None, exits_with=2, workers=0)
    assert "the role worker cannot have '0' as its replicas" in refused.log
    assert cli("runs", "--json").stdout.strip() == "[]"

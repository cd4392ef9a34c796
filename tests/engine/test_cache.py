import pytest

from tests.engine.simulation import dag, steps


def memoized(key, body):
    return f"{{name: cached, memoize: {{key: '{key}', cache: {{configMap: {{name: c}}}}}}, {body}}}"


@pytest.mark.parametrize("key", ["a_b", "v1.2", "-a", "a b"])
def test_a_key_that_a_cluster_would_refuse_is_an_error(simulate, key):
    run = simulate(dag("name: a, template: cached", templates=memoized(key, "container: {image: i}"))).run()
    assert (run.state.phase, run.state.diagnosis.reason, run.starts) == ("Error", "BadCacheKey", {})
    assert key in run[".a"].message


def test_a_pause_is_not_cached(simulate):
    pause = memoized("k", "suspend: {duration: '5'}")
    run = simulate(steps("name: a, template: cached", "name: b, template: cached", templates=pause)).run()
    assert (run.state.phase, run.elapsed, run.cache) == ("Succeeded", 10, {})

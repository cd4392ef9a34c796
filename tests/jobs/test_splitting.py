from collections import Counter

from tests.jobs.conftest import read_rows


def outputs(jobs):
    return {"train_to": jobs.folder / "out/train", "test_to": jobs.folder / "out/test"}


def split(jobs, data, delimiter=",", **flags):
    jobs.run("split-data", data=data, **outputs(jobs), **flags)
    return [read_rows(path, delimiter) for path in outputs(jobs).values()]


def test_each_row_goes_to_one_side_unchanged_and_the_seed_decides_which(jobs):
    rows = [[f"{number:05}", f"{number},50"] for number in range(40)]
    data = jobs.file("code;price\n" + "".join(f"{code};{price}\n" for code, price in rows))
    train, test = split(jobs, data, ";", test_size=0.25, seed=1)
    assert train[0] == test[0] == ["code", "price"]
    assert len(test[1:]) == 10
    assert sorted(train[1:] + test[1:]) == rows
    assert split(jobs, data, ";", test_size=0.25, seed=1) == [train, test]
    assert split(jobs, data, ";", test_size=0.25, seed=2) != [train, test]


def test_stratifying_keeps_the_shares_and_leaves_a_lone_row_to_learn_from(jobs):
    data = jobs.table([["n", "kind"], *enumerate(["common"] * 90 + ["rare"] * 10 + ["lone"])])
    for seed in range(5):
        _, test = split(jobs, data, test_size=0.7, stratify="kind", seed=seed)
        assert Counter(kind for _, kind in test[1:]) == {"common": 64, "rare": 7}


def test_what_cannot_be_split_is_refused(jobs):
    def refusal(rows, **flags):
        return jobs.refusal("split-data", data=jobs.table([["n", "kind"], *rows]), **outputs(jobs), **flags)

    rows = list(enumerate("aabbab"))
    assert "has one row, and a split needs at least two" in refusal(rows[:1])
    assert "`n` has 6 different values in 6 rows" in refusal(rows, stratify="n")
    assert "no stratifying column `-x`; its columns are `n`, `kind`." in refusal(rows, stratify="-x")
    assert "`test_size` must be a number from 0.01 to 0.99, not `25`" in refusal(rows, test_size=25)

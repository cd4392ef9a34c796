from datetime import date

import pytest

from myapp.features.training import make_training_set
from tests.features.workshop import EVENTS, KNOWN_EVENTS, LABELS, day, training
from tests.routes import PROJECT


def test_a_later_correction_of_an_earlier_event_does_not_leak(workshop):
    workshop.table("events", KNOWN_EVENTS, ("a", day(1), day(1), 1), ("a", day(1), day(5), 9))
    workshop.view(known_column="known")
    assert workshop.totals_for(("a", day(2)), ("a", day(5))) == [1, 9]


def test_a_late_row_about_an_old_event_does_not_displace_a_newer_one(workshop):
    workshop.table("events", KNOWN_EVENTS, ("a", day(3), day(3), 30), ("a", day(1), day(5), 10))
    workshop.view(known_column="known")
    assert workshop.totals_for(("a", day(2)), ("a", day(6))) == [None, 30]


def test_corrections_that_cannot_be_dated_are_pointed_out(workshop):
    workshop.table("events", EVENTS, ("a", day(1), 9), ("a", day(1), 1))
    workshop.view()
    workshop.table("labels", LABELS, ("a", day(2)))
    made = workshop.training_set()
    assert workshop.rows(made["dataset"], "total") == [(1,)]
    assert "For 1 row, spending had several rows with the same key and time" in made["notes"][-1]
    assert "they leak" in made["notes"][-1]


def test_every_row_is_kept_as_it_is_and_in_its_place(workshop):
    workshop.table("events", EVENTS, ("00123", day(1), 1), ("123", day(1), 2), (None, day(1), 3), ("b", None, 4))
    workshop.view()
    labels = [
        ("123", day(2), 2**63 - 1, "place"),
        ("00123", day(2), 0, "twin"),
        ("00123", day(2), 0, "twin"),
        (None, day(2), None, "=1+1"),
        ("00123", None, -1, "没有时间"),
    ]
    workshop.table("labels", f'{LABELS}, file_row_number BIGINT, "the ""note""" VARCHAR', *labels)
    made = workshop.training_set()
    totals = [2, 1, 1, None, None]
    assert workshop.rows(made["dataset"]) == [(*row, total) for row, total in zip(labels, totals, strict=True)]
    assert made["notes"] == [
        "1 row had no time, and so got no features.",
        "spending (revision 1, from events@1) had values for 3 of 5 rows.",
        "1 row had no key for spending.",
        "2 rows of spending had no key or no time, and did not count.",
    ]


def test_a_value_counts_from_its_event_until_exactly_its_time_to_live(workshop):
    workshop.table("events", EVENTS, ("a", day(2), 1))
    workshop.view(ttl_seconds=86400)
    times = day(2, microseconds=-1), day(2), day(3), day(3, microseconds=1)
    assert workshop.totals_for(*(("a", time) for time in times)) == [None, 1, 1, None]


def test_dates_and_times_without_a_zone_are_in_the_zone_that_is_named(workshop):
    workshop.table("events", 'customer VARCHAR, "time" DATE, total BIGINT', ("a", date(2024, 1, 2), 1))
    workshop.view(timezone="Asia/Shanghai")  # so it happened on January 1 at 16:00 in UTC
    times = "2024-01-01 16:59:59", "2024-01-01 17:00", "2024-01-01T16:00:00Z", "2024-01-01T23:59:59+08:00", " "
    labels = (("a", time) for time in times)
    found = workshop.totals_for(*labels, columns='customer VARCHAR, "time" VARCHAR', timezone="Europe/Berlin")
    assert found == [None, 1, 1, None, None]


def test_rows_are_in_the_zone_of_their_views_and_must_name_one_if_those_differ(workshop):
    workshop.table("events", EVENTS, ("a", day(2, hours=8), 1))
    workshop.view(timezone="Asia/Shanghai")
    assert workshop.totals_for(("a", day(2, hours=7)), ("a", day(2, hours=8))) == [None, 1]

    workshop.view("abroad")
    both = training(features=["spending", "abroad"], full_names=True)
    refusal = workshop.refusal("POST", f"{PROJECT}/training-sets", json=both)
    assert "different time zones: Asia/Shanghai, UTC" in refusal["message"]
    made = workshop.training_set(**both, timezone="UTC")
    assert workshop.rows(made["dataset"], "spending__total, abroad__total") == [(1, None), (1, 1)]


def test_views_of_several_entities_join_under_full_names_and_are_named_in_the_origin(workshop):
    workshop.entity("stall", city="text", number="integer")
    workshop.table("events", EVENTS, ("a", day(1), 1))
    workshop.table("events", EVENTS, ("a", day(1), 2))
    sales = 'town VARCHAR, number BIGINT, "time" TIMESTAMP, total DOUBLE, unused BOOLEAN'
    workshop.table("sales", sales, ("北京", 7, day(1), 0.5, True), ("北京", 8, day(1), 0.25, True))
    workshop.view(dataset="events@1")
    workshop.view("takings", entity="stall", dataset="sales", key_columns=["town", "number"])
    workshop.table("labels", f"{LABELS}, city VARCHAR, stall DOUBLE", ("a", day(2), "北京", 7.0))
    asked = {"features": ["spending", "takings:total"], "key_columns": {"number": "stall"}}

    assert (
        "ask for `full_names`"
        in workshop.refusal("POST", f"{PROJECT}/training-sets", json=training(**asked))["message"]
    )
    made = workshop.training_set(**asked, full_names=True)

    assert workshop.rows(made["dataset"], "spending__total, takings__total") == [(1, 0.5)]
    origin = workshop.do("GET", f"{PROJECT}/datasets/training/versions/1")["origin"]
    assert origin["feature_views"] == ["spending", "takings"]
    assert origin["datasets"] == ["labels@1", "events@1", "sales@1"]


def test_what_cannot_work_is_refused_before_any_row_is_read(workshop):
    workshop.table("events", EVENTS, ("a", day(1), 1))
    workshop.view()
    workshop.table("labels", LABELS, ("a", day(2)))
    workshop.table("clashing", f'{LABELS}, "Total" BIGINT', ("a", day(2), 5))
    for fields, status, said in [
        ({"time_column": "Time"}, 400, "There is no column 'Time' in labels@1. Did you mean time?"),
        ({"features": ["spending:sum"]}, 404, "has no feature 'sum'. It has: total."),
        ({"key_columns": {"customer": "buyer"}}, 400, "There is no column 'buyer' in labels@1."),
        ({"key_columns": {"buyer": "customer"}}, 400, "None of the views has the key 'buyer'."),
        ({"rows": "clashing"}, 400, "The feature 'total' of spending has another column's name."),
        ({"timezone": "Berlin"}, 400, "Did you mean Europe/Berlin?"),
        ({"name": "a@1"}, 400, "cannot hold an @"),
    ]:
        assert said in workshop.refusal("POST", f"{PROJECT}/training-sets", status, json=training(**fields))["message"]


@pytest.mark.parametrize("time", ["03/04/05", "soon"])
def test_a_time_that_cannot_be_read_fails_it_with_its_row(workshop, time):
    workshop.table("events", EVENTS, ("a", day(1), 1))
    workshop.view()
    workshop.table("labels", 'customer VARCHAR, "time" VARCHAR', ("a", "2024-01-02"), ("a", time))
    failure = workshop.ended("POST", f"{PROJECT}/training-sets", training())["failure"]
    assert failure["message"].startswith(f"Row 2 of labels@1 has {time!r} in the column time, which is no timestamp.")
    workshop.refusal("GET", f"{PROJECT}/datasets/training", 404)


def test_a_repeated_attempt_makes_no_second_version(workshop):
    workshop.table("events", EVENTS, ("a", day(1), 1))
    workshop.view()
    workshop.table("labels", LABELS)
    work = workshop.work(**training())
    assert make_training_set(work) == make_training_set(work)
    assert workshop.do("GET", f"{PROJECT}/datasets/training")["version_count"] == 1

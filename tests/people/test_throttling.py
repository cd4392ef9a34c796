from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

from myapp.accounts import throttling
from myapp.accounts.actors import home_admin
from myapp.accounts.passwords import set_password
from myapp.accounts.throttling import PER_ADDRESS, PER_NAME, PER_NAME_AND_ADDRESS, WINDOW, TooManyAttemptsError
from myapp.audit import recording
from myapp.home import open_home
from tests.people.site import PASSWORD, alerts

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)
HOME, ELSEWHERE = "192.0.2.1", "198.51.100.1"


def wait(installation, name, address, now=NOON):
    """Fail once. The seconds to wait if that was refused, and otherwise 0."""
    try:
        throttling.begin_attempt(installation.database, name, address, now)
    except TooManyAttemptsError as refusal:
        return refusal.retry_after_seconds
    return 0


def succeed(installation, name, address, now=NOON):
    attempt = throttling.begin_attempt(installation.database, name, address, now)
    with installation.database.write() as session:
        throttling.record_success(session, attempt)


def test_a_block_holds_in_other_processes_and_ends_when_the_oldest_failure_does(installation):
    for minute, spelling in enumerate(["admin", "ADMIN", " admin ", "ａｄｍｉｎ", "Admin"]):
        assert wait(installation, spelling, HOME, NOON + timedelta(minutes=minute)) == 0
    with closing(open_home(installation.settings)) as other:
        assert wait(other, "admin", HOME, NOON + timedelta(minutes=5)) == 600
    assert wait(installation, "admin", ELSEWHERE, NOON + timedelta(minutes=5)) == 0
    assert wait(installation, "admin", HOME, NOON + WINDOW - timedelta(seconds=1)) == 1  # refusals prolong nothing
    assert [wait(installation, "admin", HOME, NOON + WINDOW) for _ in range(2)] == [0, 60]


def test_strangers_on_many_addresses_are_stopped_but_do_not_lock_the_user_out(installation):
    succeed(installation, "admin", HOME, NOON - timedelta(days=30))
    succeed(installation, "admin", "192.0.2.2", NOON - throttling.FAMILIAR_FOR)
    waits = [wait(installation, "admin", f"203.0.113.{number}") for number in range(PER_NAME + 1)]
    assert waits == [0] * PER_NAME + [900]
    assert wait(installation, "admin", "192.0.2.2") == 900
    succeed(installation, "admin", HOME)
    assert wait(installation, "admin", ELSEWHERE) == 900
    with installation.database.write() as session:
        set_password(session, home_admin(session), PASSWORD)
    assert wait(installation, "admin", ELSEWHERE) == 0


def test_one_network_cannot_try_many_names_nor_clear_its_count_with_an_account_of_its_own(installation):
    assert not any(wait(installation, f"user{number}", f"2001:db8::{number}") for number in range(PER_ADDRESS - 1))
    succeed(installation, "insider", "2001:db8::1")
    assert [wait(installation, name, "2001:db8::ffff") for name in ("one", "other")] == [0, 900]
    assert wait(installation, "other", "2001:db8:0:1::1") == 0


def test_guesses_sent_at_once_do_not_pass_the_limit_together(installation):
    with ThreadPoolExecutor(16) as pool:
        waits = list(pool.map(lambda _: wait(installation, "admin", HOME), range(32)))
    assert waits.count(0) == PER_NAME_AND_ADDRESS


def test_the_page_keeps_the_name_then_answers_429_and_the_log_stays_short(site):
    visitor = site.visitor(headers={"X-Forwarded-For": ELSEWHERE})
    visitor.sign_in('<b>"typed', "wrong")
    assert 'value="&lt;b&gt;&#34;typed"' in visitor.get("/login/").text
    for name in ["admin", "admin@example.org", "admin", "Admin", "admin"]:
        assert visitor.sign_in(name, "wrong").status_code == 302
    refusals = [visitor.sign_in("admin") for _ in range(3)]
    assert {refusal.status_code for refusal in refusals} == {429}
    assert 0 < int(refusals[0].headers["retry-after"]) <= 900
    assert "Too many wrong passwords" in alerts(refusals[0])[0]
    assert visitor.name is None
    assert site.actions() == [("sign_in.fail", ""), *[("sign_in.fail", "admin")] * 5, ("sign_in.throttle", "admin")]
    assert {entry.details["address"] for entry in site.entries()} == {HOME}
    other = site.visitor(ELSEWHERE)
    other.sign_in("admin")
    assert other.name == "admin"


def test_behind_a_proxy_the_address_is_the_one_that_the_proxy_added(new_site):
    site = new_site(proxy_hops=1)
    visitor = site.visitor(headers={"X-Forwarded-For": f"203.0.113.9, {ELSEWHERE}"})
    visitor.sign_in("admin", "wrong")
    assert site.entries()[0].details == {"address": ELSEWHERE}


def test_only_the_newest_refusals_are_kept(installation, monkeypatch):
    monkeypatch.setattr(recording, "REFUSALS_KEPT", 3)
    with installation.database.write() as session:
        recording.record_change(session, home_admin(session), "token.create", "older")
        for number in range(6):
            recording.record_refusal(session, None, "sign_in.fail", str(number))
        kept = session.query(recording.AuditEntry).order_by("id").all()
    assert [entry.details.get("address", entry.target) for entry in kept] == ["older", "3", "4", "5"]

from datetime import timedelta

import pytest

from myapp.accounts.actors import home_admin
from myapp.database import utc_now
from myapp.images import crew
from myapp.images.builds import Destination, create_build
from myapp.images.jobs import MOST_LOG_CHARACTERS, Interrupted, Job
from myapp.projects.models import Project
from tests.images.shells import PROJECT, refused, register, succeeded
from tests.images.stores import PUSH, login


@pytest.fixture
def build(admin, installation):
    succeeded(register(admin, "registry.example.org", push_login=login(PUSH)))
    with installation.database.write() as session:
        asking = (session, home_admin(session), session.get_one(Project, 1), Destination(name="one"))
        return create_build(*asking, "shell", {}, parent="base:1").id


def test_an_image_is_added_described_and_removed(admin):
    def add(reference):
        return admin.api("POST", f"{PROJECT}/images", json={"reference": reference})

    image = succeeded(add("python:3.12-slim"))
    assert (image["name"], image["tag"], image["build"]) == ("python", "3.12-slim", None)
    assert "in the catalogue already" in refused(add("python:3.12-slim"), 409)
    assert "is not the name of an image" in refused(add("python 3"), 400)
    succeeded(admin.api("PATCH", here := f"/images/{image['id']}", json={"description": "训练 <b>"}))
    assert [each["description"] for each in succeeded(admin.api("GET", f"{PROJECT}/images"))["items"]] == ["训练 <b>"]
    assert succeeded(admin.api("GET", f"{here}/history")) == {"builds": [], "base": "python:3.12-slim"}
    assert admin.api("DELETE", here).status_code == 204
    assert admin.api("GET", here).status_code == 404


def test_one_worker_has_a_build_and_one_whose_lease_ran_out_stores_nothing(admin, installation, build):
    database, now = installation.database, utc_now()
    first = Job(installation, crew.claim(database, build, now))
    assert crew.claim(database, build, now + crew.LEASE - timedelta(seconds=1)) is None
    assert crew.claim(database, build, now + crew.LEASE).attempt == 2
    first.say("too late")
    with pytest.raises(Interrupted), first.write():
        pass
    assert admin.api("GET", f"/image-builds/{build}/log").text == ""


def test_a_build_that_keeps_losing_its_worker_is_given_up(admin, installation, build):
    taken = [crew.claim(installation.database, build, utc_now() + timedelta(hours=hours)) for hours in range(4)]
    assert [bool(each) for each in taken] == [True, True, True, False]
    assert "lost 3 times" in succeeded(admin.api("GET", f"/image-builds/{build}"))["cause"]


def test_a_long_log_keeps_its_start_and_its_end_without_secrets(admin, installation, build):
    job = Job(installation, crew.claim(installation.database, build, utc_now()))
    job.hide([b"open sesame"])
    for piece in (
        b"start open se",
        b"same\n",
        b"x" * 2 * MOST_LOG_CHARACTERS,
        "错误".encode()[:2],
        "错误".encode()[2:],
    ):
        job.write_log(piece)
    job.end_log()
    with job.write():
        pass
    log = admin.api("GET", f"/image-builds/{build}/log").text
    assert (log[:10], log[-3:]) == ("start ***\n", "x错误")
    assert len(log) < 1.1 * MOST_LOG_CHARACTERS

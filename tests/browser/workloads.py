"""What the tests of notebooks and images share."""

from contextlib import contextmanager

from tests.harness import eventually


def workloads_of(studio):
    return studio.api.get(f"/projects/{studio.project}/workloads?everyone=true").raise_for_status().json()["items"]


@contextmanager
def stopping_workloads(studio):
    """They would outlive the server. Their tabs close first, which would complain of the loss."""
    try:
        yield studio
    finally:
        studio.expect_error("/open/")  # a program reports whichever of its calls the closing cuts short
        for page in studio.context.pages:
            page.close()
        for workload in workloads_of(studio):
            studio.api.post(f"/workloads/{workload['id']}/stop")
        eventually(lambda: {each["phase"] for each in workloads_of(studio)} <= {"Stopped", "Failed"}, "their end")


def new_tab(studio, button):
    with studio.context.expect_page() as opened:
        button.click()
    return opened.value


def from_menu(page, name, item):
    page.get_by_role("button", name=f"More for {name}").click()
    page.get_by_role("menuitem", name=item).click()

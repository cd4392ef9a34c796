"""Who gets into each of the three servers."""

import httpx
import psutil
import pytest
from websockets.exceptions import InvalidStatus

from myapp.workloads.targets import base_path
from tests.notebooks.conftest import direct_url, running
from tests.notebooks.programs import needs_code_server, needs_jupyterlab, needs_tensorboard
from tests.platform.conftest import new_browser, sign_in

pytestmark = pytest.mark.notebooks
PATHS = {
    "jupyterlab": ["lab", "api", "api/contents", "static/favicons/favicon.ico", "cubeyard/look"],
    "vscode": ["", "healthz", "_static/package.json"],
    "tensorboard": ["", "data/runs"],
}


def get(url, token=None, **headers):
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.get(url, headers=headers, trust_env=False, follow_redirects=bool(token), timeout=60)


@pytest.mark.parametrize(
    "kind",
    [
        pytest.param("jupyterlab", marks=needs_jupyterlab),
        pytest.param("vscode", marks=needs_code_server),
        pytest.param("tensorboard", marks=needs_tensorboard),
    ],
)
def test_only_the_owner_gets_in_and_only_through_the_proxy(site, kind):
    (owner, own_token), (_, others_token) = site.member(), site.member()
    made = (
        owner.tensorboards.open("/workspaces/private") if kind == "tensorboard" else owner.notebooks.create(kind=kind)
    )
    with running(made):
        target = site.target(made)
        direct = direct_url(target) + ("/" if kind == "vscode" else base_path(made.id))
        for path in PATHS[kind]:
            callers = (own_token, None, others_token, site.token)
            assert [get(made.url + path, token).status_code for token in callers] == [200, 401, 404, 403], path
            guesses = (None, own_token, target.token[:-1])
            assert [get(direct + path, guess).status_code for guess in guesses] == [403] * 3, path
            assert (page := get(direct + path, target.token)).status_code == 200
            assert target.token not in page.text + str(page.headers)

        listening = [each for each in psutil.net_connections("tcp") if each.status == "LISTEN"]
        server = psutil.Process(next(each.pid for each in listening if each.laddr.port == target.spec["port"]))
        family = {each.pid: each for each in (server, *server.children(recursive=True))}
        assert {each.laddr for each in listening if each.pid in family} == {("127.0.0.1", target.spec["port"])}
        shown = " ".join(word for each in family.values() for word in each.cmdline()) + made.log() + str(target.spec)
        assert not any(secret in shown for secret in target.secrets.values())


@needs_jupyterlab
def test_a_kernels_socket_opens_for_no_other_user_and_from_no_foreign_page(site, lab):
    jupyter = site.through_proxy(lab)
    channels = f"{jupyter.new_kernel().path}/channels"
    with new_browser(site.server) as browser:
        sign_in(browser)
        cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in browser.cookies.items())}

    def status(headers, origin=site.server.url):
        try:
            with jupyter.connect(channels, additional_headers=headers, origin=origin):
                return 101
        except InvalidStatus as refusal:
            return refusal.response.status_code

    assert status(cookie) == 101
    assert status(cookie, "http://elsewhere.example") == 403
    assert status({}) == 401
    assert status({"Authorization": f"Bearer {site.member()[1]}"}) == 404
    jupyter.url = direct_url(site.target(lab)) + base_path(lab.id)
    assert status(cookie) == 403

"""Who can reach the server, and how it starts and stops."""

import re
import socket
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest


@pytest.mark.parametrize(
    "path", ["/", "/board", "/static/base.css", "/change-token", "/guess/board", "/é"]
)
def test_nothing_is_served_without_the_key(shared, path):
    reply = shared[1].request("GET", path.replace("é", "%C3%A9"))
    assert (reply.status, "atlas" in reply.text) == (403, False)


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9000", 200), ("example.com", 403), ("127.0.0.1.example.com", 403)],
)
def test_only_this_machines_own_names_are_answered(shared, host, status):
    assert shared[1].request("GET", "", Host=host).status == status


@pytest.mark.parametrize("origin", [None, "null", "https://example.com", "http://127.0.0.1:1"])
def test_a_write_from_another_origin_is_refused_even_with_the_key(shared, origin):
    repo, server = shared
    before = repo.tip()
    reply = server.request("POST", "tasks", "title=planted", **{"Origin": origin} if origin else {})
    assert (reply.status, repo.tip()) == (403, before)


@pytest.mark.parametrize("path", ["", "no-such-page", "/"])
def test_every_reply_has_the_policy_and_none_sets_a_cookie(shared, path):
    headers = shared[1].request("GET", path).headers
    policy = headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy
    assert (headers["referrer-policy"], headers["cache-control"]) == ("same-origin", "no-store")
    assert "set-cookie" not in headers


def test_assets_come_from_their_own_folder_only(shared):
    paths = ("static/base.css", "static/../app.py", "static/%2e%2e/app.py")
    assert [shared[1].request("GET", path).status for path in paths] == [200, 404, 404]


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("tasks/99999", 404, "There is no task"),
        ("records/rec_00", 404, "There is no record"),
        ("tasks?offset=-1", 400, "is not a place in a list"),
        ("board?priority=soon", 400, "choose from critical, high, normal, low"),
        ("records?freshness=%00", 400, "is not a freshness"),
    ],
)
def test_a_bad_address_gets_a_page_that_says_why(shared, path, status, message):
    reply = shared[1].request("GET", path)
    assert (reply.status, message in reply.text) == (status, True)


def test_a_bad_form_is_refused_and_nothing_is_written(shared):
    repo, server = shared
    before, origin = repo.tip(), {"Origin": server.origin}
    replies = [
        server.post("tasks", title=" "),
        server.post("tasks", title="long", body="x" * 300_000),
        server.request("POST", "tasks", "title=%FF", **origin),
        server.request("POST", "tasks", **origin, **{"Content-Length": "5000000"}),
    ]
    assert [reply.status for reply in replies] == [400, 413, 400, 413]
    assert replies[0].json()["message"].startswith("The title is empty")
    assert repo.tip() == before


def test_a_port_in_use_is_an_error_with_a_remedy(repo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        error = repo.error("web", "--no-open", "--port", taken.getsockname()[1])
    assert error["code"] == "DEVTWIN_PORT_UNAVAILABLE"
    assert error["details"] == {"remedy": "devtwin web"}


def test_started_by_an_agent_it_writes_as_the_person_and_hides_its_key(repo, start_web, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.new && mv {opened}.new {opened}\n')
    browser.chmod(0o755)
    server = start_web(
        repo, open_browser=True, env={"BROWSER": str(browser), "CODEX_THREAD_ID": "1"}
    )
    server.post("tasks", title="from the page")
    assert repo.store().task(1).author == "ana@example.com"

    for _ in range(3000):
        if not opened.exists():
            time.sleep(0.01)
    door = Path(urlsplit(opened.read_text().strip()).path)
    assert server.root not in opened.read_text()
    assert re.search('url=(.*?)"', door.read_text())[1] == server.url
    assert door.parent.stat().st_mode & 0o777 == 0o700
    server.process.terminate()
    server.process.wait()
    assert not door.parent.exists()

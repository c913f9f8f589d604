"""Trouble around a command is not mistaken for its failure, and does not pile up."""

import gc
import os

import pytest

from devtwin.mcp.calls import call
from devtwin.mcp.sessions import Caller, Sessions


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_write_succeeds_though_its_output_is_lost_and_a_read_does_not(repo, form):
    def status(*command):
        source, sink = os.pipe()
        os.close(source)
        process = repo.start("devtwin", *command, *form, stdout=sink)
        os.close(sink)
        process.communicate()
        return process.returncode

    assert (status("task", "add", "once"), status("task", "list")) == (0, 1)
    assert (status("task", "close", "9"), repo.titles()) == (1, ["once"])


@pytest.mark.parametrize("where", ["outside git", "no board", "a bad request"])
def test_failing_calls_to_the_server_leave_no_pipe_open(repo, tmp_path, where):
    (tmp_path / "empty").mkdir()
    if where == "no board":
        repo.git("init", "-q", tmp_path / "empty")
    cwd = repo.path if where == "a bad request" else tmp_path / "empty"
    sessions = Sessions(str(repo.path), scope=None, pilot=None, actor=None)

    def open_files_after(calls):
        for _ in range(calls):
            assert call(sessions, Caller("claude"), "brief", {"cwd": str(cwd), "task": "99"}).failed
        return len(os.listdir("/dev/fd"))

    gc.disable()
    try:
        assert open_files_after(1) >= open_files_after(5)
    finally:
        gc.enable()

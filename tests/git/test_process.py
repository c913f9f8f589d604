"""However git ends, it leaves no process and no pipe behind."""

import os
import signal

from devtwin.git.process import TIMED_OUT, GitProcess


def script(repo, text, **settings):
    return GitProcess(str(repo.path), "-c", f"alias.run=!{text}", "run", **settings)


def test_both_streams_are_read_whole_though_each_overflows_its_pipe(plain_repo):
    text = "head -c 300000 /dev/zero >&2; head -c 200000 /dev/zero; exit 3"
    status, out, err = script(plain_repo, text).wait()
    assert (status, len(out), len(err)) == (3, 200_000, 300_000)


def test_a_late_or_abandoned_git_is_ended_with_all_that_it_started(plain_repo):
    before = os.listdir("/dev/fd")
    os.mkfifo(plain_repo.path / "pipe")
    for is_abandoned in (True, False):
        git = script(plain_repo, "exec 3>pipe; sleep 600")
        with open(plain_repo.path / "pipe") as pipe:
            assert is_abandoned or git.wait(0.05).status == TIMED_OUT
            del git
            assert pipe.read() == ""
    assert len(os.listdir("/dev/fd")) <= len(before)


def test_only_an_interactive_git_stays_in_reach_of_the_terminal(plain_repo):
    def session(**settings):
        printing = "python3 -c 'import os; print(os.getsid(0))'"
        return int(script(plain_repo, printing, **settings).wait().out)

    assert session(interactive=True) == os.getsid(0) != session()


def test_a_command_works_under_a_parent_that_ignores_its_children(repo):
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    assert "Brief for" in repo.start("devtwin", "brief", preexec_fn=ignore).communicate()[0]

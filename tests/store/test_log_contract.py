"""What any log must do. Each kind passes every test."""

import threading

import pytest

from devtwin import DevtwinError, MemoryLog, Store
from devtwin.git.repository import Repository
from devtwin.model.limits import BLOB_BYTES
from devtwin.store.clone_log import CloneLog
from devtwin.store.file_log import FileLog
from devtwin.store.git_log import GitLog
from devtwin.store.log import UnknownTipError
from tests.support.world import new_repository

A, B, C = "log/0/a.json", "log/0/b.json", "records/cc/cc.json"


@pytest.fixture(params=["memory", "git", "file", "clone", "local clone"])
def log(request, tmp_path):
    if request.param == "memory":
        return MemoryLog()
    if request.param == "file":
        return FileLog(str(tmp_path / "own.log"), "own")
    clone = new_repository(tmp_path / "bare", files=None)
    clone.git("config", "devtwin.sync", request.param != "local clone")
    log = GitLog(Repository(clone.path))
    return log if request.param == "git" else CloneLog(log)


def append(log, files, gate=None):
    with log.lock():
        return log.append(log.tips(), files, "test", gate)


def paths(log, tips, since=None):
    return sorted(file.path for file in log.added(tips.values(), (since or {}).values()))


def test_a_new_log_is_empty(log):
    assert (log.tips(), log.added([], []), log.find({}, A), log.unshared({})) == ({}, [], [], None)


def test_what_is_appended_reads_back_byte_for_byte(log):
    files = {A: "é\r\n\0".encode(), C: b"{}"}
    tips = append(log, files)
    assert tips == log.tips() == log.keep(tips)
    assert {file.path: log.read(file) for file in log.added(tips.values(), ())} == files
    assert [log.read(file) for file in log.find(tips, C)] == [b"{}"]
    assert log.find(tips, B) == log.find(tips, "log/0") == []


def test_tips_fix_which_files_there_are(log):
    first, second = append(log, {A: b"a"}), append(log, {B: b"b", C: b"c"})
    assert (paths(log, first), paths(log, second)) == ([A], [A, B, C])
    assert (paths(log, second, first), paths(log, first, second)) == ([B, C], [])
    assert log.find(first, B) == []


def test_a_file_that_is_appended_again_is_not_new(log):
    first = append(log, {A: b"a"})
    assert paths(log, append(log, {A: b"a", B: b"b"}), first) == [B]


@pytest.mark.parametrize("writes_before", [0, 1])
def test_an_append_to_old_tips_adds_nothing(log, writes_before):
    old = append(log, {C: b"c"}) if writes_before else {}
    new = append(log, {A: b"a"})
    with log.lock():
        assert log.append(old, {B: b"b"}, "late") is None
    assert log.tips() == new


def test_a_gate_gets_the_new_tip_before_it_counts(log):
    seen = []
    tips = append(log, {A: b"a"}, lambda tip: seen.append((tip, log.tips())))
    assert seen == [(*tips.values(), {})]


def test_a_gate_that_raises_calls_the_write_off(log):
    def refuse(_):
        raise DevtwinError("NO", "no")

    before = append(log, {A: b"a"})
    with pytest.raises(DevtwinError):
        append(log, {B: b"b"}, refuse)
    assert log.tips() == before
    assert paths(log, append(log, {C: b"c"})) == [A, C]


def test_a_tip_from_elsewhere_is_unknown(log):
    tips = append(log, {A: b"a"})
    with pytest.raises(UnknownTipError):
        log.added(tips.values(), ["1" * 40])


def test_a_file_over_the_limit_reads_as_empty(log):
    tips = append(log, {A: bytes(BLOB_BYTES), B: bytes(BLOB_BYTES + 1)})
    assert [len(log.read(*log.find(tips, path))) for path in (A, B)] == [BLOB_BYTES, 0]


def test_a_write_of_hundreds_of_files_is_whole(log):
    files = {f"log/{n % 7}/{n}.json": b"%d" % n for n in range(300)}
    added = log.added(append(log, files).values(), ())
    assert {file.path: log.read(file) for file in added} == files


def test_the_lock_nests_and_keeps_other_threads_out(log):
    order = []

    def rival():
        with log.lock():
            order.append("rival")

    thread = threading.Thread(target=rival)
    with log.lock():
        thread.start()
        with log.lock():
            thread.join(0.05)
        order.append("first")
    thread.join()
    assert order == ["first", "rival"]


def test_two_stores_on_one_log_never_share_a_number(log):
    ana, ben = Store(log, identity="ana"), Store(log, identity="ben")
    assert [store.create("work").num for store in (ana, ben, ana)] == [1, 2, 3]

"""What an import names in the code is found from there, and only its loss matters."""

import pytest

from tests.support.agents import wired
from tests.support.importing import beads, bring, counts, decisions, issue

CODE = "class RetryPolicy:\n    def next_delay(self):\n        return 1\ndef unrelated(): pass\n"
TEXT = (
    "# Back off\n\n## Status\n\nAccepted\n\n## Decision\n\nWe wait longer each time.\n\n"
    "## Notes\n\nSee `RetryPolicy.next_delay`, export.py and `src/jobs/`, as in [one](0001-a.md).\n"
    "Not `src/planned.py`, `requests.get()` or `util.py`.\n"
)


@pytest.fixture
def code(repo):
    repo.write("src/net/retry.py", CODE)
    repo.write("tests/test_retry.py", CODE)
    for name in ("src/jobs/nightly.py", "src/jobs/util.py", "src/net/util.py"):
        repo.write(name, "")
    repo.write("docs/adr/0001-a.md", "# A\n\nStatus: Accepted\n\nWe begin.\n")
    repo.write("docs/adr/0002-back-off.md", TEXT)
    repo.commit()
    return repo


def decision(repo):
    return repo.store().record(decisions(repo)["Back off"].id)


def found_from(repo, place):
    why = repo.store().why(place)
    return [each.title for each in (*why.records, *why.tasks)]


def test_a_decision_is_found_from_the_files_folders_and_symbols_that_it_names(code):
    bring(code, "adr", "docs/adr")

    assert decision(code).ties == (
        "src/export.py",
        "src/jobs/",
        "src/net/retry.py#RetryPolicy.next_delay",
    )
    for place in (
        "src/export.py",
        "src/jobs/nightly.py",
        "src/net",
        "src/net/retry.py#RetryPolicy",
    ):
        assert found_from(code, place) == ["Back off"]
    for place in ("src/search.py", "src/net/util.py", "src/net/retry.py#unrelated"):
        assert found_from(code, place) == []
    assert counts(bring(code, "adr", "docs/adr")) == {"unchanged": 2}


def test_an_edit_there_changes_nothing_and_a_loss_is_pointed_out(code):
    bring(code, "adr", "docs/adr")
    code.replace("src/net/retry.py", "return 1", "return 2")
    code.write("src/jobs/weekly.py", "")
    assert (decision(code).freshness, decision(code).lost_ties) == ("current", ())

    code.replace("src/net/retry.py", "next_delay", "pause")
    (code.path / "src/export.py").unlink()
    code.commit()
    bring(code, "adr", "docs/adr")
    gone = "src/export.py, src/net/retry.py#RetryPolicy.next_delay"
    assert f"names what is gone: {gone}" in code.run("brief")
    assert gone in code.run("record", "show", decision(code).id)
    assert (decision(code).freshness, code.store().check().items) == ("current", [])

    code.replace("docs/adr/0002-back-off.md", "next_delay`, export.py", "pause`")
    bring(code, "adr", "docs/adr")
    assert decision(code).ties == ("src/jobs/", "src/net/retry.py#RetryPolicy.pause")


def test_a_file_that_a_sparse_checkout_leaves_out_is_not_gone(code):
    bring(code, "adr", "docs/adr")
    code.git("sparse-checkout", "set", "docs")

    assert decision(code).lost_ties == ()


def test_a_wide_folder_says_nothing_of_where_a_text_applies(code):
    for number in range(60):
        code.write(f"src/jobs/job_{number}.py", "")
    code.commit()
    bring(code, "adr", "docs/adr")

    assert found_from(code, "src/jobs/nightly.py") == []


def test_memories_and_open_tasks_are_tied_too(code):
    memory = {"_type": "memory", "key": "delays", "value": "`next_delay()` is in seconds"}
    task = issue("a-1", "Add jitter", description="To `RetryPolicy`, for src/jobs.")
    beads(code, memory, task, issue("a-2", "Old", description="`RetryPolicy`", status="closed"))

    assert found_from(code, "src/net/retry.py") == ["delays", "Add jitter"]
    assert found_from(code, "src/jobs/nightly.py") == ["Add jitter"]

    code.replace("src/net/retry.py", "RetryPolicy", "Backoff")
    assert code.store().task("a-1").lost_ties == ("src/net/retry.py#RetryPolicy",)
    assert "src/net/retry.py#RetryPolicy" in code.run("task", "show", "a-1")

    beads(code, task | {"description": "Elsewhere."})
    assert found_from(code, "src/jobs/nightly.py") == []


def test_the_file_hook_tells_of_each_once(code):
    bring(code, "adr", "docs/adr")
    beads(code, issue("a-1", "Add jitter", description="In net/util.py"))
    agent = wired(code)

    assert "[decision, accepted] Back off" in agent.use("src/jobs/nightly.py")
    assert "Add jitter" in agent.use("src/net/util.py")
    assert [agent.use(f"src/{name}.py") for name in ("export", "net/util", "search")] == [None] * 3


def test_a_tie_follows_its_file_or_folder_through_renames(code):
    bring(code, "adr", "docs/adr")
    beads(code, issue("a-1", "Add jitter", description="To `RetryPolicy`."))
    code.git("mv", "src/net/retry.py", "src/net/backoff.py")
    assert found_from(code, "src/net/backoff.py") == ["Back off", "Add jitter"]
    code.commit()
    code.git("mv", "src/net/backoff.py", "src/wait.py")
    code.git("mv", "src/jobs", "src/cron")
    code.commit()

    ties = ("src/export.py", "src/cron/", "src/wait.py#RetryPolicy.next_delay")
    assert (decision(code).ties, decision(code).lost_ties) == (ties, ())
    assert code.store().task("a-1").ties == ("src/wait.py#RetryPolicy",)
    assert found_from(code, "src/wait.py") == ["Back off", "Add jitter"]
    assert "Back off" in wired(code).use("src/cron/nightly.py")

    code.git("rm", "-q", "src/wait.py")
    code.commit()
    assert decision(code).lost_ties == ("src/net/retry.py#RetryPolicy.next_delay",)


@pytest.mark.parametrize("left", ["", "from src.net.policy import RetryPolicy\n"])
def test_a_tie_follows_its_symbol_into_another_file(code, left):
    def ties():
        record, task = decision(code), code.store().task("a-1")
        return record.ties[-1], *task.ties, *record.lost_ties, *task.lost_ties

    bring(code, "adr", "docs/adr")
    beads(code, issue("a-1", "Add jitter", description="To `RetryPolicy`."))
    code.write("src/net/retry.py", left + "def unrelated(): pass\n")
    assert decision(code).lost_ties == ("src/net/retry.py#RetryPolicy.next_delay",)
    code.write("src/net/policy.py", CODE)
    assert ties() == ("src/net/policy.py#RetryPolicy.next_delay", "src/net/policy.py#RetryPolicy")
    code.commit()
    code.git("mv", "src/net/policy.py", "src/wait.py")
    code.commit()

    assert ties() == ("src/wait.py#RetryPolicy.next_delay", "src/wait.py#RetryPolicy")
    assert found_from(code, "src/wait.py") == ["Back off", "Add jitter"]
    assert found_from(code, "src/net/retry.py") == []
    assert "Back off" in wired(code).use("src/wait.py")


def test_search_tells_accepted_decisions_from_confirmed_records(code):
    bring(code, "adr", "docs/adr")
    code.store().add_record("Wait no longer", kind="decision", status="confirmed")
    code.store().create("Wait longer")

    hits = code.json("search", "longer", "--status", "accepted")["items"]
    assert [(hit["title"], hit["status"]) for hit in hits] == [("Back off", "accepted")]


def test_a_hit_on_a_decisions_title_shows_what_it_chose(code):
    bring(code, "adr", "docs/adr")

    assert code.store().search("back off").items[0].snippet.startswith("We wait longer")

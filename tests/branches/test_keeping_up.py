"""After a commit or a write, only the records that it bears on are looked at again."""

from unittest.mock import patch

from devtwin import brief
from devtwin.evidence import tally
from devtwin.evidence.arrival import judging
from tests.support.branching import change, constraint, seen, with_code


def looked_at(clone):
    """The titles whose arrival a brief judges, and those whose sources its tally checks."""
    with (
        patch.object(judging, "judgements", wraps=judging.judgements) as judged,
        patch.object(tally, "group_of", wraps=tally.group_of) as checked,
    ):
        brief(store := clone.store())
    ids = (each for call in judged.call_args_list for each in call.args[2])
    titles = {store.state.stored.record(each).title for each in ids}
    return titles, {call.args[1].title for call in checked.call_args_list}


def test_a_commit_and_a_write_leave_other_records_alone(repo):
    with_code(repo)
    constraint(repo, "stale, whole file", "a.py")
    revalidated = constraint(repo, "revalidated", "a.py#limit")
    change(repo, "return 3", "return 4")
    repo.store().revalidate(revalidated.id)
    assert looked_at(repo)[1] >= {"stale, whole file", "revalidated"}

    repo.write("notes.txt", "Cited by nothing.\n")
    repo.commit()
    assert looked_at(repo) == (set(), set())
    constraint(repo, "new", "src/search.py")
    judged, checked = looked_at(repo)
    assert (judged <= {"new"}, checked) == (True, {"new"})
    change(repo, "return 4", "return 5")
    assert looked_at(repo)[1] == {"stale, whole file", "revalidated"}


def test_a_damaged_cache_lets_no_record_of_another_branch_in(repo):
    with_code(repo)
    change(repo, "return 3", "return 4", branch="side")
    constraint(repo, "four", "a.py#limit")
    repo.git("checkout", "-q", "main")
    assert seen(repo) == {"four": "pending"}
    for cache in (repo.path / ".git/devtwin/arrivals").glob("*.jsonl"):
        cache.write_bytes(cache.read_bytes().replace(b"rec_", b"bad_"))
    assert seen(repo) == {"four": "pending"}


def test_a_damaged_tally_is_made_again_only_once(repo):
    constraint(with_code(repo), "three", "a.py")
    looked_at(repo)
    cache = repo.path / ".git/devtwin/stale.jsonl"
    cache.write_bytes(cache.read_bytes().replace(b"main", b"xxxx"))
    assert "three" in looked_at(repo)[1]
    looked_at(repo)
    assert looked_at(repo) == (set(), set())

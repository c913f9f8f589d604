import random

import pytest

from devtwin.search import index, indexing

WORDS = "cache socket retry upload queue lock token parser src/search.py".split()


def cache_of(repo):
    return repo.path / ".git" / "devtwin" / "search.jsonl"


def answers(repo):
    store = repo.store()
    hits = [
        store.search(text, past=past, limit=0)
        for text in ("sock", "retry upload")
        for past in (False, True)
    ]
    return (
        hits,
        store.why("src/search.py", limit=2),
        store.context_brief(about="lock queue").records,
    )


def test_an_index_that_has_followed_every_write_answers_as_a_new_one_does(repo, monkeypatch):
    monkeypatch.setattr(index, "MOST_ITEMS", 7)
    chance, store, tasks, records = random.Random(1), repo.store(), [], []

    def text():
        return " ".join(chance.choices(WORDS, k=chance.randint(1, 6)))

    def add():
        priority = chance.choice(["low", "normal", "high"])
        tasks.append(store.create(text(), body=text(), priority=priority).id)
        records.append(store.add_record(text(), kind="fact", body=text()).id)

    steps = [
        add,
        lambda: store.edit(chance.choice(tasks), title=text(), body=text(), priority="critical"),
        lambda: store.comment(chance.choice(tasks), text()),
        lambda: store.close(tasks.pop(chance.randrange(len(tasks)))),
        lambda: store.retire(records.pop(chance.randrange(len(records)))),
    ]
    with store.write():
        for _ in range(16):
            add()
    for _ in range(7):
        with store.write():
            for step in chance.choices(steps, k=chance.randint(1, 9)):
                step()
        followed, kept = answers(repo), cache_of(repo).read_bytes()
        cache_of(repo).unlink()
        assert answers(repo) == followed
        cache_of(repo).write_bytes(kept)


def test_after_a_write_only_what_changed_is_read_again(repo, monkeypatch):
    store, read, fields_of = repo.store(), [], indexing.fields_of
    with store.write():
        tasks = [store.create(f"Task {number}") for number in range(20)]
    store.search("task")
    store.comment(tasks[3].id, "A deadlock")
    monkeypatch.setattr(
        indexing, "fields_of", lambda *args: read.append(args[1].id) or fields_of(*args)
    )
    assert repo.store().search("deadlock").total == 1
    assert read == [tasks[3].id]


@pytest.mark.parametrize("damaged", [b'"socket"', b'"tsk_'])
def test_a_damaged_index_is_made_again(repo, damaged):
    repo.store().create("Close the socket", body="In src/search.py")
    before = answers(repo)
    cache_of(repo).write_bytes(cache_of(repo).read_bytes().replace(damaged, damaged.upper()))
    assert answers(repo) == before
    assert damaged.upper() not in cache_of(repo).read_bytes()


def test_an_index_that_was_saved_again_after_a_purge_is_not_used(repo):
    repo.store().create("Rotate the keys", body="The vault opens to swordfish")
    repo.store().search("vault")
    before = cache_of(repo).read_bytes()
    repo.run("purge", "--text", "-", "--yes", stdin="swordfish")
    cache_of(repo).write_bytes(before)
    assert "swordfish" not in repo.run("search", "vault")
    assert b"swordfish" not in cache_of(repo).read_bytes()


def test_a_write_that_was_taken_back_is_not_found(board):
    task = board.create("Slow page")
    with board.write(dry_run=True):
        board.edit(task.id, title="A deadlock")
        assert board.search("deadlock").total == 1
    board.edit(task.id, title="A leak")
    assert [board.search(word).total for word in ("deadlock", "leak")] == [0, 1]


def test_a_search_works_where_the_index_cannot_be_saved(repo):
    repo.store().create("Close the socket")
    cache_of(repo).mkdir()
    assert repo.store().search("socket").total == 1


def test_a_word_far_into_a_long_text_belongs_to_that_item(board):
    long = board.create("Long")
    board.create("Next")
    for _ in range(3):
        board.comment(long.id, "a " * 30_000)
    board.comment(long.id, "deadlock")
    assert [hit.title for hit in board.search("deadlock").items] == ["Long"]

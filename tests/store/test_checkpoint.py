"""Deleting or corrupting the checkpoint changes no answer."""

import random
import shutil

from devtwin.model.plain import plain
from tests.sync.scenes import creation, entry, plant


def answers(repo):
    store = repo.store()
    found = [store.my_brief(), store.task(2), store.search("third"), store.history()]
    return plain(found)


def test_no_damage_to_the_checkpoint_changes_an_answer(repo):
    store, checkpoint = repo.store(), repo.path / ".git/devtwin/checkpoint.jsonl"
    store.create("first")
    outdated = checkpoint.read_bytes()
    store.create("second", blocked_by=[1], body="text")
    store.create("third")
    store.close(1)
    expected, sound, chance = answers(repo), checkpoint.read_bytes(), random.Random(0)

    def flipped():
        data = bytearray(sound)
        for _ in range(20):
            data[chance.randrange(len(data))] ^= 1
        return data

    damaged = [b"", b"[]", outdated, sound[: len(sound) // 2], sound.replace(b"third", b"wrong")]
    for content in damaged + [flipped() for _ in range(6)]:
        checkpoint.write_bytes(content)
        assert answers(repo) == expected
    shutil.rmtree(checkpoint.parent)
    assert answers(repo) == expected


def test_a_write_on_a_corrupt_checkpoint_builds_on_the_log(repo):
    checkpoint = repo.path / ".git/devtwin/checkpoint.jsonl"
    repo.store().create("first")
    checkpoint.write_bytes(checkpoint.read_bytes().replace(b"first", b"wrong"))
    assert repo.store().comment(1, "hello").title == "first"
    assert repo.store().create("second").num == 2
    assert repo.titles() == ["first", "second"]


def test_it_knows_when_all_that_is_new_is_ones_own(repo):
    def tips():
        return list(repo.store().state.tips.values())

    ana, start = repo.store().identity, tips()
    repo.store("ben").create("news")
    after_ben = tips()
    repo.store().create("own")
    repo.store().comment(1, "own")
    state = repo.store().state
    assert [state.has_only_writes_of(ana, each) for each in (start, after_ben)] == [False, True]
    assert not state.has_only_writes_of("ben", after_ben)
    plant(repo, entry(creation("fetched")))
    assert not repo.store().state.has_only_writes_of(ana, after_ben)

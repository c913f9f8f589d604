"""Deleting or corrupting the checkpoint changes no answer."""

import random
import shutil

from devtwin.model.plain import plain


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
    for content in damaged + [flipped() for _ in range(10)]:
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

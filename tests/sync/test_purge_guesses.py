"""What a purge publishes cannot confirm a guess at the text, or the purge says that it can."""

import hashlib
import json
import re
import subprocess

from devtwin.model import codec, ids
from devtwin.store.tombstones import Erased
from tests.support.importing import beads, issue
from tests.support.released import Released
from tests.sync.erasure import SECRET, assert_gone, reaches, traces
from tests.sync.scenes import LOG, creation, entry, named, plant


def files_of(clone):
    """Each file of the board, by its path."""
    paths = clone.git("ls-tree", "-r", "--name-only", LOG).split()
    show = ("git", "cat-file", "--batch=")
    names = "".join(f"{LOG}:{path}\n" for path in paths).encode()
    printed = subprocess.run(show, cwd=clone.path, input=names, capture_output=True).stdout
    return dict(zip(paths, (line + b"\n" for line in printed.split(b"\n") if line), strict=True))


def confirms(clone, guess):
    """Whether a replacement, with the guess put in, has the hash that a tombstone names."""
    files = files_of(clone)
    erased = Erased(files.items())
    salts = {None, *(json.loads(data).get("salt") for data in files.values())}
    for old in erased:
        for heir in erased.replacements(old):
            stored = json.loads(files[heir].replace(b"[erased]", guess.encode(), 1))
            for salt in salts:
                for was in (None, stored.get("was")):
                    tried = {k: v for k, v in (stored | {"salt": salt, "was": was}).items() if v}
                    if hashlib.sha256(codec.serialise(tried) + b"\n").hexdigest()[:32] in old:
                        return True
    return False


def test_a_guess_at_an_entry_with_no_salt_is_confirmed_and_it_says_so(team):
    (ana,) = team.clones(1)
    ((_, spaced),) = entry(creation("deploy", body=SECRET)).items()
    plant(team.remote, named(codec.serialise(json.loads(spaced)) + b"\n"))
    ana.git("fetch")
    assert "can confirm a guess" in ana.run("purge", "--text", "-", "--yes", stdin=SECRET)
    assert (confirms(ana, SECRET), confirms(ana, "another")) == (True, False)


def test_no_guess_is_confirmed_after_one_purge_or_two(team):
    ana, ben = team.clones(2)
    store, text = ana.store(), f"{SECRET} or swordfish-77"
    task = store.create("deploy", body=text)
    record = store.add_record("Staging", kind="fact", body=text, sources=["src/search.py:1-2"])
    store.revalidate(record.id, sources=["src/search.py:1-3"])
    store.answer(store.ask("Which password?").id, text, decision=True)
    team.sync_all()
    for secret in ("swordfish-77", SECRET):
        assert not ana.store().purge(text=secret).guessable
        team.sync_all()
        assert not confirms(team.remote, secret)
    assert_gone(team, ana, ben)
    bodies = {ben.store().record(record.id).body, ben.store().task(task.id).body}
    assert (bodies, ben.store().state.problems.items()) == ({"[erased] or [erased]"}, [])


def test_the_id_of_a_decision_is_not_made_from_the_answer(repo, monkeypatch):
    asked = repo.store().ask("Which password?")
    monkeypatch.setattr(ids, "origin_id", lambda prefix, _: prefix + "0" * 24)
    repo.store().answer(asked.id, SECRET, decision=True)
    assert repo.store().list_records(kind="decision").items[0].id != ids.RECORD + "0" * 24


def imported(text):
    """A memory, comments with and without a date, and a second task with the same old id."""
    comments = [{"text": text, "created_at": "2026-01-02T00:00:00Z"}, {"text": f"or {text}"}]
    return (
        {"_type": "memory", "key": "login", "value": text},
        issue("a-1", "first", created_at="2026-01-01T00:00:00Z", comments=comments),
    ), (issue("a-1", text, created_at="2026-03-01T00:00:00Z"),)


def test_the_ids_of_an_import_are_the_same_whatever_its_text(pair):
    found = []
    for clone, text in zip(pair, (SECRET, "another"), strict=True):
        for rows in imported(text):
            beads(clone, *rows)
        found.append(set(re.findall(r"(?:tsk|rec|com)_\w{24}", clone.run("export"))))
    assert found[0] == found[1]
    ana, _ = pair
    assert not ana.store().purge(text=SECRET).guessable
    for rows in imported(SECRET):
        assert beads(ana, *rows).comments == 0
    assert traces(ana) == []


def test_what_the_released_version_imported_is_known_and_can_confirm_a_guess(plain_repo):
    rows, (namesake,) = imported(SECRET)
    plain_repo.write("issues.jsonl", f"{json.dumps(rows[1])}\n{json.dumps(namesake)}")
    for words in (["init"], ["import", "beads", "issues.jsonl"]):
        Released(plain_repo.path).run(*words)
    assert beads(plain_repo, rows[1]).comments == 0
    assert plain_repo.store().purge(["1/1"]).guessable
    rows[1]["comments"].append({"text": "later", "created_at": "2026-01-03T00:00:00Z"})
    assert (beads(plain_repo, rows[1]).comments, len(plain_repo.store().task(1).comments)) == (1, 3)
    assert not plain_repo.store().preview_purge(text="later").guessable
    plain_repo.store().purge(["2"])
    assert beads(plain_repo, rows[1], namesake).created == 0


def test_an_onboarded_record_keeps_its_files_hash_and_init_brings_no_text_back(repo):
    repo.write("README.md", f"# Atlas\n\nAtlas exports maps, with {SECRET} as its key.\n")
    repo.commit()
    repo.store().onboard()
    assert repo.store().purge(text=SECRET).guessable
    repo.store().init()
    assert not reaches(repo, SECRET, LOG)

import shutil

import pytest

from devtwin.briefing.context import NOTICE
from devtwin.transfer.readers.decision import parse
from devtwin.transfer.readers.excerpt import BODY_BYTES
from tests.support.importing import EXAMPLES, TOKEN, bring, counts, decisions, failures, standings
from tests.support.released import Released


def adr(clone, name, status, decision="We do it.", more=""):
    title = name.partition("-")[2]
    text = f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n{more}"
    clone.write(f"docs/adr/{name}.md", text)


def run(clone):
    return bring(clone, "adr", "docs/adr")


def test_a_decision_cites_its_file_and_goes_stale_with_it(repo):
    shutil.copytree(EXAMPLES / "docs/adr", repo.path / "docs/adr")
    repo.commit()
    done = bring(repo, "adr", ".")
    record = decisions(repo)["Keep clients in SQLite"]

    assert counts(done) == {"created": 3, "skipped": 1}
    assert standings(repo) == {
        "Keep clients in a file": "superseded",
        "Keep clients in SQLite": "confirmed",
        "Search with trigrams": "proposed",
    }
    assert record.body == 'Chosen option: "SQLite", because it needs no server.'
    assert (record.created_at[:10], record.freshness) == ("2026-01-12", "current")
    assert record.supersedes == (decisions(repo)["Keep clients in a file"].id,)

    repo.replace("docs/adr/0002-keep-clients-in-sqlite.md", "Two people", "Three people")
    assert repo.store().record(record.id).freshness == "needs-revalidation"
    assert counts(run(repo)) == {"updated": 1, "unchanged": 2, "skipped": 1}
    assert repo.store().record(record.id).freshness == "current"


@pytest.mark.parametrize(
    ("text", "standing"),
    [
        ("# T\n\n## Status\n\nApproved\n", "accepted"),
        ("# T\n\n## Status\n\nPending\n", "proposed"),
        ("# T\n\n## Status\n\nAccepted\n\nDeprecated on 2024-01-01\n", "withdrawn"),
        ("# T\n\n## Status\n\n~~Accepted~~ Superceded\n", "superseded"),
        ("# T\n\n## Status\n\nPartly superseded by [2](0002-x.md)\n", "accepted"),
        ("# T\n\n## Status\n\nAccepted\n\nSupersedes [Draft API](0001-x.md)\n", "accepted"),
        ("# T\n\n## Status\n\nAccepted, review in 2027\n", "accepted"),
        ("# T\n\n## Status\n\nNot accepted\n", "unknown"),
        ("# T\n\n## Status: Rejected\n", "rejected"),
        ("# T\n\n* Status: proposed <!-- or accepted -->\n", "proposed"),
        ("# T\n\n**Status:** ✅ Accepted\n", "accepted"),
        ("# T\n\n| Status | Rejected |\n|---|---|\n", "rejected"),
        ("T\n=\n\nStatus\n------\n\nRejected\n", "rejected"),
        ("---\nstatus: superseded by ADR-0123\n---\n# T\n", "superseded"),
        ("# T\n\n```\n- Status: rejected\n```\n\n## Decision\n\nx\n", "unstated"),
        ("# T\n\n## Context\n\nWrite it so:\n\n- Status: rejected\n", "unstated"),
        ("# T\n\n## Options\n\n### Status\n\nRejected\n", "unstated"),
    ],
)
def test_the_status_is_the_record_s_own(text, standing):
    assert parse(text).standing == standing


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("12. Use Redis", "Use Redis"),
        ("ADR-012: Use Redis", "Use Redis"),
        ("ADR 12 - Use Redis", "Use Redis"),
        ("12 factor apps", "12 factor apps"),
        ("3.11 is the oldest Python", "3.11 is the oldest Python"),
    ],
)
def test_the_title_loses_its_number_and_nothing_else(heading, title):
    assert parse(f"# {heading}\n\n## Decision\n\nx\n").title == title


def test_the_body_is_the_start_of_the_decision():
    sentences = "We keep one database. " * 100
    long = parse(f"# T\n\n**Context**\n\nWhy.\n\n**Decision**\n\n![map](a.png)\n\n{sentences}").body

    assert long.startswith("We keep one") and long.endswith("database. …")
    assert len(long.encode()) <= BODY_BYTES


@pytest.mark.parametrize(
    ("old", "new", "links"),
    [
        ("Superseded by [b](0002-b.md)", "Accepted", ""),
        ("Superceded by ADR-2", "Accepted", ""),
        ("Superseded by 0002-b", "Accepted", ""),
        ("Superseded by [b](0002-its-old-name.md)", "Accepted", ""),
        ("Accepted", "Accepted\n\nSupercedes 1", ""),
        ("Accepted", "Accepted", "\n## Links\n\n- Supersedes [a](0001-a.md)\n"),
    ],
)
def test_either_record_may_name_the_other_in_any_form(repo, old, new, links):
    adr(repo, "0001-a", old)
    adr(repo, "0002-b", new, more=links)
    run(repo)

    assert standings(repo) == {"a": "superseded", "b": "confirmed"}


def test_what_no_longer_holds_is_kept_but_never_current_nor_a_conflict(repo):
    adr(repo, "0001-rejected", "Rejected")
    adr(repo, "0002-lost", "Superseded by 99")
    adr(repo, "0003-split", "Superseded by 4 and 5")
    adr(repo, "0004-left", "Accepted")
    adr(repo, "0005-right", "Accepted\n\nPartially supersedes 4")
    adr(repo, "0006-use-template", "Accepted", f"Use {TOKEN}")
    done = run(repo)
    brief = repo.store().my_brief()

    current = [r.title for r in brief.context.records if r.kind == "decision"]
    assert (sorted(current), brief.conflicts) == (["left", "right"], [])
    assert decisions(repo)["lost"].note == "Superseded by 99"
    assert [(link.name, link.target) for link in done.broken_links] == [("0002-lost", "99")]
    assert [place for place, _ in failures(done)] == ["docs/adr/0006-use-template.md:9"]


def test_a_proposal_supersedes_only_once_it_is_confirmed(repo):
    adr(repo, "0001-a", "Accepted")
    adr(repo, "0002-b", "Proposed\n\nSupersedes 1")
    run(repo)
    assert standings(repo) == {"a": "confirmed", "b": "proposed"}

    repo.store().confirm(decisions(repo)["b"].id)
    assert counts(run(repo)) == {"unchanged": 2}
    assert standings(repo) == {"a": "superseded", "b": "confirmed"}


def test_a_decision_follows_its_file_through_its_whole_life(repo):
    adr(repo, "0002-b", "Accepted")
    for status, decision, standing in [
        ("Proposed", "One.", "proposed"),
        ("Accepted", "One.", "confirmed"),
        ("Accepted", "Two.", "confirmed"),
        ("Superseded by 2", "Two.", "superseded"),
        ("Accepted", "Two.", "confirmed"),
        ("Deprecated", "Two.", "retired"),
    ]:
        adr(repo, "0001-a", status, decision)
        run(repo)
        live = [r for r in repo.store().list_records(kind="decision").items if r.title == "a"]
        holds = standing in ("proposed", "confirmed")
        assert [(r.status, r.body) for r in live] == [(standing, decision)] * holds
        assert counts(run(repo)) == {"unchanged": 2}
        assert repo.store().my_brief().conflicts == []


def test_a_renamed_file_is_the_same_decision(repo):
    adr(repo, "0001-a", "Accepted")
    run(repo)
    (repo.path / "docs/adr").rename(repo.path / "docs/decisions")

    assert counts(bring(repo, "adr", ".")) == {"updated": 1}
    assert counts(bring(repo, "adr", ".")) == {"unchanged": 1}
    assert str(decisions(repo)["a"].sources[0]) == "docs/decisions/0001-a.md"


def test_files_outside_the_repository_leave_no_path_on_the_board(repo):
    done = bring(repo, "adr", EXAMPLES / "docs/adr")

    assert done.notes[0].startswith("3 decisions came from outside this repository")
    assert str(EXAMPLES) not in "".join(repo.store().export().lines())


def test_an_accepted_decision_is_nobody_s_confirmation_until_a_person_gives_it(repo):
    adr(repo, "0001-a", "Accepted")
    run(repo)
    name = decisions(repo)["a"].id
    shown = repo.json("record", "show", name)

    assert (shown["status"], shown["accepted"], shown["confirmedBy"]) == ("confirmed", True, None)
    assert "accepted in its document" in repo.run("record", "show", name)
    for view in (["brief"], ["record", "list"], ["context", "brief", "--text"], ["why", "docs"]):
        text = repo.run(*view).replace(NOTICE, "")
        assert "accepted" in text and "confirmed" not in text
    refused = repo.error("record", "retire", name, env={"CODEX_THREAD_ID": "1"})
    assert "its document accepts it" in refused["message"]

    assert repo.store().list_records(status="accepted").total == 1
    confirmed = repo.store().confirm(name)
    assert repo.store().list_records(status="accepted").total == 0
    assert (confirmed.standing, confirmed.confirmed_by) == ("confirmed", "ana@example.com")


def test_the_whole_text_is_searched_and_read_and_its_links_lead_to_records(repo):
    adr(repo, "0001-a", "Accepted")
    more = (
        "\n## Consequences\n\nZeppelins follow [a][first] and [this](x.md).\n\n[first]: 0001-a.md\n"
    )
    adr(repo, "0002-b", "Accepted", more=more)
    run(repo)
    a, b = decisions(repo)["a"], decisions(repo)["b"]

    assert b.body == "We do it."
    assert f"Zeppelins follow [a]({a.id}) and [this](x.md)." in repo.run("record", "show", b.id)
    assert [hit.id for hit in repo.store().search("zeppelins").items] == [b.id]
    assert "Zeppelins" not in repo.run("context", "brief")

    adr(repo, "0001-a", "Accepted", "We do it better.")
    run(repo)
    assert f"[a]({decisions(repo)['a'].id})" in repo.store().record(b.id).document


def test_importing_again_mends_what_the_first_release_misread_and_keeps_verdicts(plain_repo):
    repo, old = plain_repo, Released(plain_repo.path)
    french = "# {}\n\n* Statut : {}\n\n## Contexte\n\nLent.\n\n## Décision\n\nVarnish.\n"
    files = {"0-modèle": "Accepté", "1-a": "Rejeté", "2-b": "Accepté", "3-c": "Accepté"}
    for name, status in files.items():
        repo.write(f"docs/adr/{name}.md", french.format(name[2:], status))
    adr(repo, "4-d", "Accepted")
    repo.commit()
    old.run("init")
    old.run("import", "adr", "docs/adr")
    assert standings(repo) == dict.fromkeys(["modèle", *"abc"], "observed") | {"d": "confirmed"}
    assert decisions(repo)["d"].standing == "accepted"

    repo.store().retire(decisions(repo)["c"].id)
    run(repo)
    live = {title: (r.standing, r.body) for title, r in decisions(repo).items() if r.live}
    assert live == {"b": ("accepted", "Varnish."), "d": ("accepted", "We do it.")}
    assert counts(run(repo)) == {"unchanged": 4, "skipped": 1}


@pytest.mark.parametrize("change", [("Accepted", "Two."), ("Deprecated", "One.")])
def test_what_another_branch_imported_waits_for_its_merge(repo, change):
    def ids():
        return {each.id for each in repo.store().list_records(past=True).items}

    def current():
        store = repo.store()
        assert store.my_brief().conflicts == []
        listed = store.list_records(kind="decision").items
        return [(each.body, each.freshness) for each in listed if not each.pending]

    adr(repo, "0001-a", "Accepted", "One.")
    repo.commit()
    run(repo)
    repo.git("switch", "-qc", "work")
    adr(repo, "0001-a", *change)
    repo.commit()
    run(repo)
    on_the_branch, versions = current(), ids()
    repo.git("switch", "-q", "main")

    run(repo)
    assert current() == [("One.", "current")]
    repo.git("merge", "-q", "work")
    run(repo)
    assert (current(), ids()) == (on_the_branch, versions)


def import_on_a_branch(clone, *changes):
    clone.commit()
    run(clone)
    clone.git("switch", "-qc", "work")
    for change in changes:
        adr(clone, *change)
        clone.commit()
        run(clone)


@pytest.mark.parametrize(
    ("was", "now"),
    [("proposed", "accepted"), ("accepted", "proposed"), ("accepted", "deprecated")],
)
def test_each_branch_has_the_status_and_the_text_of_its_own_file(repo, was, now):
    def version(status, backups):
        return "0001-a", status, "We do it.", f"\n## Consequences\n\nBackups are {backups}.\n"

    def assert_shown(status, backups):
        record = decisions(repo)["a"]
        assert record.standing == status.replace("deprecated", "retired")
        assert repo.store().record(record.id).document.strip().endswith(f"are {backups}.")
        assert record.id[:12] in repo.run("search", backups, "--all")

    adr(repo, *version(was, "weekly"))
    import_on_a_branch(repo, version(now, "daily"), version(now, "hourly"))
    assert_shown(now, "hourly")

    repo.git("switch", "-q", "main")
    assert_shown(was, "weekly")
    assert decisions(repo)["a"].accepted == (was == "accepted")
    assert counts(run(repo)) == {"unchanged": 1}

    repo.git("merge", "-q", "--squash", "work")
    repo.commit()
    assert_shown(now, "hourly")
    assert counts(run(repo)) == {"unchanged": 1}


def test_a_proposal_that_a_branch_accepts_replaces_nothing_until_it_merges(repo):
    replaces = "\nThis ADR replaces ADR 1.\n"
    adr(repo, "0001-a", "Accepted")
    adr(repo, "0002-b", "Proposed", "Two.", "\n## Links\n" + replaces)
    import_on_a_branch(repo, ("0002-b", "Accepted", "Two.", "\n## Links\n" + replaces))
    assert standings(repo) == {"a": "superseded", "b": "confirmed"}

    repo.git("switch", "-q", "main")
    assert standings(repo) == {"a": "confirmed", "b": "proposed"}
    repo.git("merge", "-q", "work")
    assert standings(repo) == {"a": "superseded", "b": "confirmed"}


def test_a_reverted_edit_takes_its_text_with_it(repo):
    adr(repo, "0001-a", "Accepted")
    import_on_a_branch(repo, ("0001-a", "Accepted", "We do it.", "\n## Notes\n\nHourly.\n"))
    repo.git("revert", "--no-edit", "HEAD")

    assert "Hourly" not in repo.store().record(decisions(repo)["a"].id).document


@pytest.mark.parametrize("named", ["src/cache/redis.py", "src/cache/"])
def test_code_that_only_a_branch_has_is_not_gone_from_the_others(repo, named):
    def ties():
        record = repo.store().record(decisions(repo)["a"].id)
        return record.ties, record.lost_ties

    adr(repo, "0001-a", "Accepted", f"It goes in `{named}`.")
    import_on_a_branch(repo)
    repo.write("src/cache/redis.py", "HOST = 'localhost'\n")
    repo.commit()
    run(repo)
    assert ties() == ((named,), ())

    repo.git("switch", "-q", "main")
    assert ties() == ((), ())
    repo.git("merge", "-q", "work")
    assert ties() == ((named,), ())

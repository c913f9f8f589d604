import json
import shutil

import pytest
from markdown_it import MarkdownIt

from devtwin import Store
from devtwin.model import codec
from devtwin.model.events import RecordContent
from devtwin.store import layout
from devtwin.transfer.board_markdown import board_markdown
from devtwin.transfer.export import export
from devtwin.verbs.finding import history
from devtwin.verbs.records import origins
from tests.support.importing import EXAMPLES, TOKEN, bring, counts, failures
from tests.support.world import ROOT, Clone, new_repository


@pytest.fixture
def busy(repo):
    """A board with records, edits, a claim, a question and an import."""
    store = repo.store()
    store.batch((ROOT / "fixtures/atlas-plan.jsonl").read_text())
    store.claim(1)
    store.comment(2, "日本語 \u2028 and \x1b[31m")
    store.answer(store.ask("Which port?").id, "8080")
    bring(repo, "beads", EXAMPLES)
    return repo


def exported(clone):
    return list(export(clone.store()).lines())


def restore(clone, lines):
    (clone.path.parent / "board.jsonl").write_text("".join(lines))
    return bring(clone, "devtwin", "../board.jsonl")


def plain_clone(clone):
    clone.git("clone", "-q", ".", "../other/atlas")
    return Clone(clone.path.parent / "other/atlas").known_as("ana")


def test_a_restore_has_the_same_ids_history_and_brief(busy):
    other = plain_clone(busy)
    text = busy.run("export")
    other.run("import", "devtwin", "-", stdin=text)

    assert text.isascii() and "".join(exported(other)) == text
    assert history.log(other.store(), limit=0) == history.log(busy.store(), limit=0)
    restored, original = (clone.json("brief", "--peek") for clone in (other, busy))
    for part in ("ready", "inProgress", "questions", "conflicts"):
        assert restored[part] == original[part]
    assert other.store().context_brief().records == busy.store().context_brief().records
    assert other.store().init().joined


def test_a_restore_into_a_fresh_board_doubles_nothing_and_can_be_repeated(busy, tmp_path):
    other = new_repository(tmp_path / "other/atlas")
    other.store().init()
    first = restore(other, exported(busy))
    tip = other.tip()

    assert counts(restore(other, exported(busy))) == {"unchanged": len(first.items)}
    assert other.tip() == tip
    assert other.titles() == busy.titles()
    assert {r.id for r in other.store().list_records().items} == {
        r.id for r in busy.store().list_records().items
    }
    busy.store().close(3)
    later = restore(other, exported(busy))
    assert [(i.name, i.reason) for i in later.items if i.outcome == "updated"] == [("#3", "closed")]


def test_a_teammate_hears_of_a_restore_in_one_line(busy, team, pair):
    ana, ben = pair
    ben.run("brief")
    restore(ana, exported(busy))
    team.sync_all()
    brief = ben.json("brief")

    assert brief["changed"] == []
    assert brief["imports"] == ["imported 8 tasks and 6 records from devtwin, by ana@example.com"]


def test_damaged_lines_are_named_and_a_sound_export_heals_the_board(busy):
    other, lines = plain_clone(busy), exported(busy)
    edited = next(n for n, line in enumerate(lines) if "Filter on the server" in line)
    damaged = [line.replace("Filter on the server", "Filter elsewhere") for line in lines[:-2]]
    done = restore(other, damaged)

    assert [(place, reason[:17]) for place, reason in failures(done)] == [
        (f"../board.jsonl:{edited + 1}", "it was edited or "),
        (f"../board.jsonl:{len(damaged)}", "it is cut off her"),
    ]
    assert "Export to Excel" in other.titles()
    assert restore(other, lines).failed == 0
    assert exported(other) == lines


def test_a_crafted_line_writes_nothing(repo):
    def entry(*events):
        content = {
            "clock": 9,
            "actor": "x",
            "time": "2026-01-01T00:00:00.000000Z",
            "events": events,
        }
        path = layout.entry_path(9, codec.serialise(content) + b"\n")
        return {"path": path, "content": content}

    task = {"type": "task.create", "id": "tsk_" + "0" * 24, "num": 1, "project": "team.atlas"}
    rows = [
        {"devtwin": "export", "version": 1},
        {"path": "format.json", "content": {"version": 99}},
        {**entry(), "path": "log/../.git/" + entry()["path"].rpartition("/")[2]},
        entry(task | {"title": TOKEN}),
        entry(task | {"title": 5}),
        {"devtwin": "end", "files": 4},
    ]
    tip = repo.tip()

    assert counts(restore(repo, [json.dumps(row) + "\n" for row in rows])) == {"failed": 4}
    assert repo.tip() == tip


def test_another_scope_and_personal_settings_stay_behind(repo):
    repo.store().init(preferences={"tone": "whispered"})
    repo.store().create("for the team")
    private = Store.open(repo.path, scope="private")
    private.onboard()
    private.create("for myself")

    assert repo.error("export")["code"] == "DEVTWIN_SCOPE_AMBIGUOUS"
    ours = repo.run("export", "--scope", "team")
    ours += board_markdown(Store.open(repo.path, scope="team"))
    assert ours.count('"for the team"') == ours.count("| for the team |") == 1
    assert "myself" not in ours and "private" not in ours
    for form in ("jsonl", "markdown"):
        everything = repo.run("export", "--all-scopes", "--format", form)
        assert "for myself" in everything and "whispered" not in everything


def test_markdown_is_a_board_and_a_decision_log_in_which_text_stays_text(repo):
    store = repo.store()
    store.create("a | <script>x</script>", body="```\n# Not a heading\n<img src=x>")
    bring(repo, "adr", EXAMPLES / "docs/adr")
    repo.run("export", "--format", "markdown", "-o", "BOARD.md")
    text = repo.read("BOARD.md")
    html = MarkdownIt().enable("table").render(text)

    assert [line for line in text.splitlines() if line.startswith("## ")] == [
        "## Board",
        "## Decision log",
        "## Other records",
        "## Tasks in full",
    ]
    assert "- Superseded by Keep clients in SQLite (rec_" in text
    assert "<td>a | &lt;script&gt;x&lt;/script&gt;</td>" in html
    assert "<img" not in html and html.count("<h1>") == 1


def test_a_restore_has_documents_dates_and_work_on_a_branch(repo):
    shutil.copytree(EXAMPLES / "docs", repo.path / "docs", dirs_exist_ok=True)
    repo.commit()
    bring(repo, "adr", ".")
    store, other = repo.store(), plain_clone(repo)
    store.create("Later", defer="2999-01-01", due="2999-02-01")
    store.restore(store.retire(store.add_record("Back", kind="fact").id).id)
    repo.git("checkout", "-qb", "work")
    repo.replace("src/search.py", "50", "25")
    repo.commit()
    repo.store().add_record("Pending", kind="fact", sources=["src/search.py"])
    repo.git("checkout", "-q", "main")

    assert failures(restore(other, exported(repo))) == []
    assert exported(other) == exported(repo)
    ours, theirs = (each.store().list_records().items for each in (repo, other))
    assert [(r.id, r.standing, r.full_text) for r in theirs] == [
        (r.id, r.standing, r.full_text) for r in ours
    ]
    assert [each.title for each in other.store().list_records(pending=True).items] == ["Pending"]
    assert other.store().task(1).due == "2999-02-01"


def test_no_export_holds_a_private_record(repo):
    content = RecordContent(kind="fact", title="For my eyes")
    add = origins.next_version("mine", content, None, project="team.atlas")
    with repo.store().write() as draft:
        draft.add(add, contents=(content,), private=True)

    assert "For my eyes" in [record.title for record in repo.store().list_records().items]
    assert "my eyes" not in "".join(exported(repo)) + board_markdown(repo.store())


@pytest.mark.parametrize("order", ["before, after", "after, before"])
def test_a_purge_holds_whichever_export_is_restored_first(repo, order):
    repo.store().create("Log in", body="with swordfish-77 please")
    other, exports = plain_clone(repo), {"before": exported(repo)}
    repo.store().purge(text="swordfish-77")
    exports["after"] = exported(repo)
    for name in order.split(", "):
        assert failures(restore(other, exports[name])) == []

    assert other.store().task(1).body == "with [erased] please"
    assert "swordfish" not in "".join(exported(other)) + other.git("log", "-p", "refs/devtwin/log")


def test_a_purge_is_not_restored_by_an_agent_or_without_what_stays(repo):
    repo.store().create("Log in", body="with swordfish-77 please")
    other = plain_clone(repo)
    restore(other, exported(repo))
    repo.store().purge(text="swordfish-77")
    done = restore(other, [line for line in exported(repo) if "please" not in line])
    assert "lacks what stays" in str(failures(done))

    (other.path.parent / "board.jsonl").write_text("".join(exported(repo)))
    refused = other.error("import", "devtwin", "../board.jsonl", env={"CODEX_THREAD_ID": "1"})
    assert "a person imports it" in refused["message"]
    assert other.store().task(1).body == "with swordfish-77 please"

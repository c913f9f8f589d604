import re

import pytest

from devtwin.agents.reminders import on_files
from devtwin.briefing.context import REMINDER
from devtwin.model.ids import short
from tests.support.agents import Agent, memory_of, wired


def fact(repo, title="Search ignores case", source="src/search.py:6-7", **fields):
    return repo.store().add_record(title, kind="fact", sources=[source], **fields)


def due(clone, *paths):
    return on_files(clone.store(), memory_of(clone), paths, edited=True, cwd=str(clone.path))


def titles(told):
    """Those of the stale records, and those of the others."""
    stale, _, others = (told or "").partition("\nRecords\n")
    return tuple(re.findall(r"(?m)^  rec_\w+ \[.*?\] (.*)", part) for part in (stale, others))


def test_a_record_is_told_once_to_each_context(repo):
    record = fact(repo, body="People type names any way.")
    agent = wired(repo)
    assert agent.use("src/search.py") == (
        f"devtwin has records that cite src/search.py. {REMINDER}\n\nRecords\n"
        f"  {short(record.id)} [fact, observed] Search ignores case\n"
        "    cites src/search.py:6-7\n"
        "    > People type names any way."
    )
    assert agent.use("src/search.py") is None
    assert "Search ignores case" in agent.use("src/search.py", agent_id="a subagent")
    agent.start("compact")
    assert "Search ignores case" in agent.use("src/search.py")


def test_only_an_edit_to_the_cited_lines_is_told_and_only_once_until_revalidated(repo):
    record = fact(repo)
    assert titles(due(repo, "src/search.py")) == ([], [record.title])
    repo.replace("src/search.py", "50", "20")
    assert titles(due(repo, "src/search.py")) == ([], [])
    repo.replace("src/search.py", "lower", "upper")
    stale = due(repo, "src/search.py")
    assert titles(stale) == ([record.title], [])
    assert titles(due(repo, "src/search.py")) == ([], [])

    repo.paste(stale.partition("If still true: ")[2].splitlines()[0])
    assert titles(due(repo, "src/search.py")) == ([], [])
    repo.replace("src/search.py", "upper", "casefold")
    assert titles(due(repo, "src/search.py")) == ([record.title], [])


def test_records_that_do_not_apply_and_files_elsewhere_say_nothing(repo, home):
    fact(repo, "only proposed", status="proposed")
    repo.git("branch", "other")
    fact(repo, "for another branch", branch="other")
    repo.store().retire(fact(repo, "retired").id)
    assert due(repo, "src/search.py", "src/gone.py") is None
    assert wired(repo).use(home / ".gitconfig") is None


def test_a_record_follows_its_file_to_a_new_name(repo):
    record = fact(repo)
    repo.git("mv", "src/search.py", "src/find.py")
    told = wired(repo).use("src/find.py", cwd=str(repo.path / "src"))
    assert "that cite find.py." in told and titles(told) == ([], [record.title])


def test_a_subprojects_records_are_told_from_the_repositorys_root(repo):
    repo.run("project", "onboard", "--scope", "team", "--repo", "src", "--project", "team.src")
    record = fact(repo / "src", source="search.py")
    assert titles(due(repo, "src/search.py")) == ([], [record.title])


def test_many_records_are_told_briefly(repo):
    store = repo.store()
    with store.write():
        for number in range(30):
            store.add_record(
                f"n{number}", kind="fact", body="long " * 99, sources=["src/search.py"]
            )
    told = due(repo, "src/search.py")
    assert len(told.encode()) <= 2000 and told.endswith("more: devtwin why src/search.py")


def test_parallel_reads_tell_a_record_once(repo):
    fact(repo)
    payload = wired(repo).payload(1, tool_name="Read", tool_input={"file_path": "src/search.py"})
    hooks = [repo.start("devtwin", "brief", "--after-tool") for _ in range(3)]
    for hook in hooks:
        hook.stdin.write(payload)
        hook.stdin.flush()
    assert sum(bool(hook.communicate()[0]) for hook in hooks) == 1


def test_with_nothing_to_say_it_starts_no_git_and_opens_no_store(repo):
    fact(repo, when="database is locked")
    agent = wired(repo)
    agent.start()
    assert agent.use("src/search.py") and agent.shell("make", "database is locked")
    for tool, given in (
        ("Read", {"file_path": "src/search.py"}),
        ("Edit", {"file_path": "src/export.py"}),
        ("Bash", {"command": "cat src/export.py"}),
        ("Grep", {}),
    ):
        payload = agent.payload(1, tool_name=tool, tool_input=given, error="database is locked")
        env = {"PYTHONPROFILEIMPORTTIME": "1"}
        done = repo.call("devtwin", "brief", "--after-tool", stdin=payload, env=env)
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert done.stdout == "" and "devtwin.hooks.working" in loaded
        assert loaded.isdisjoint({"argparse", "attrs", "subprocess"}), tool


@pytest.mark.parametrize("packed", [False, True])
def test_a_record_added_later_breaks_the_silence(repo, packed):
    agent = wired(repo)
    assert agent.use("src/search.py") is None and agent.use("src/search.py") is None
    record = fact(repo)
    if packed:
        repo.git("pack-refs", "--all")
    assert record.title in agent.use("src/search.py")


def test_cited_lines_that_moved_to_another_file_are_told_there(repo):
    record, agent = fact(repo), wired(repo)
    assert agent.use("src/export.py") is None
    repo.write("src/text.py", "import re\n" + repo.read("src/search.py"))
    repo.git("rm", "-q", "src/search.py")
    assert record.title in agent.use("src/text.py")


def test_claude_is_reminded_by_its_shells_reads_and_edits(repo):
    record, agent = fact(repo), wired(repo)
    assert titles(agent.shell("# Let's look\ncat src/search.py")) == ([], [record.title])
    repo.paste(edit := "sed -i s/lower/upper/ src/search.py")
    assert "Stale after this edit" in agent.shell(edit)


def test_a_symbol_that_moved_and_was_formatted_is_told_at_its_new_place(repo):
    repo.write("a.py", "X = 1\n\ndef load(path):\n    return open(path, 'rb').read()\n")
    repo.commit()
    repo.store().add_record("Loads bytes", kind="fact", sources=["a.py#load"])
    repo.write("a.py", "X = 1\n")
    repo.write("b.py", 'def load(path):\n    return open(path, "rb").read()\n')
    repo.commit()
    repo.run("brief")
    assert "Loads bytes" in wired(repo).use("b.py")
    assert [record.title for record in repo.store().why("b.py").records] == ["Loads bytes"]


def test_a_file_that_git_removes_counts_as_edited(repo):
    fact(repo)
    agent = wired(repo)
    repo.paste(removal := "git rm -q src/search.py")
    assert "Stale after this edit" in agent.shell(removal)


def test_a_session_above_several_repositories_hears_from_the_one_that_holds_the_file(repo):
    record, agent, above = fact(repo), wired(repo), repo / ".."
    repo.replace("src/search.py", "lower", "upper")
    told = agent.use("src/search.py", cwd=str(above.path))
    assert "that cite atlas/src/search.py." in told and titles(told) == ([record.title], [])
    above.paste(told.partition("If still true: ")[2].splitlines()[0])
    assert repo.json("check")["total"] == 0


def test_rules_that_only_another_host_would_load_are_pointed_to_once(repo):
    repo.write("src/AGENTS.md", "Use tabs.")
    repo.write("src/CLAUDE.md", "Be brief.")
    claude = wired(repo)
    assert claude.use("src/search.py").endswith("has rules for that file in src/AGENTS.md.")
    assert claude.use("src/export.py") is None
    assert claude.use("src/export.py", agent_id="a subagent")
    assert wired(repo, "codex").use("src/search.py").endswith("src/AGENTS.md, src/CLAUDE.md.")
    (repo.path / "src/CLAUDE.md").unlink()
    (repo.path / "src/CLAUDE.md").symlink_to("AGENTS.md")
    assert Agent(repo, session="s-2").use("src/search.py") is None


def test_a_rule_that_is_copied_for_each_host_counts_once_and_none_is_lost_among_many(repo):
    repo.write("src/AGENTS.md", "Use tabs.")
    repo.write("src/CLAUDE.md", "@AGENTS.md\n")
    repo.write(".github/instructions/all.instructions.md", "---\napplyTo: '**'\n---\nBe kind.")
    for n in range(10):
        repo.write(f".claude/rules/{n}.md", f"---\npaths: src/*\n---\nRule {n}")
        repo.write(f".github/instructions/{n}.md", f"---\napplyTo: src/*\n---\n\nRule {n}\n")
    assert wired(repo).use("src/search.py") is None
    codex = wired(repo, "codex")
    assert "in src/AGENTS.md, .claude/rules/0.md, .claude/rules/1.md," in codex.use("src/search.py")
    assert codex.use("src/export.py").endswith("file in .claude/rules/9.md.")

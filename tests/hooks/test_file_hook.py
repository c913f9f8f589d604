import pytest

from devtwin.agents.reminders import reminders
from devtwin.agents.reminders_text import reminders_text
from devtwin.agents.session_memory import SessionMemory
from devtwin.briefing.context import NOTICE
from devtwin.hooks.tools import Touched, touched
from devtwin.model.ids import short
from tests.support.agents import wired
from tests.support.world import ATLAS, Clone


def fact(repo, title="Search ignores case", source="src/search.py:6-7", **fields):
    return repo.store().add_record(title, kind="fact", sources=[source], **fields)


def due(clone, *paths):
    store = clone.store()
    return reminders(store, SessionMemory(store, "claude", "s"), paths)


def titles(found):
    return [record.title for record in found.stale], [record.title for record in found.others]


def test_a_record_is_told_once_to_each_context(repo):
    record = fact(repo, body="People type names any way.")
    agent = wired(repo)
    assert agent.use("src/search.py") == (
        f"devtwin has records that cite src/search.py.\n{NOTICE}\n\nRecords\n"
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

    told = reminders_text(stale, edited=True)
    repo.paste(told.partition("If still true: ")[2].splitlines()[0])
    assert titles(due(repo, "src/search.py")) == ([], [])
    repo.replace("src/search.py", "upper", "casefold")
    assert titles(due(repo, "src/search.py")) == ([record.title], [])


def test_records_that_do_not_apply_and_files_elsewhere_say_nothing(repo, home):
    fact(repo, "only proposed", status="proposed")
    repo.git("branch", "other")
    fact(repo, "for another branch", branch="other")
    repo.store().retire(fact(repo, "retired").id)
    assert due(repo, "src/search.py", "src/gone.py", str(home / ".gitconfig")).paths == []


def test_a_record_follows_its_file_to_a_new_name(repo):
    record = fact(repo)
    repo.git("mv", "src/search.py", "src/find.py")
    found = due(repo / "src", "find.py")
    assert (found.paths, titles(found)) == (["find.py"], ([], [record.title]))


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
    told = reminders_text(due(repo, "src/search.py"), edited=False)
    assert len(told.encode()) <= 2000 and told.endswith("more: devtwin why src/search.py")


def test_parallel_reads_tell_a_record_once(repo):
    fact(repo)
    payload = wired(repo).payload(1, tool_name="Read", tool_input={"file_path": "src/search.py"})
    hooks = [repo.start("devtwin", "brief", "--after-tool") for _ in range(3)]
    for hook in hooks:
        hook.stdin.write(payload)
        hook.stdin.flush()
    assert sum(bool(hook.communicate()[0]) for hook in hooks) == 1


def test_with_nothing_to_say_it_loads_nothing_heavy(repo):
    fact(repo)
    payload = wired(repo).payload(1, tool_name="Read", tool_input={"file_path": "src/export.py"})
    command, env = ("devtwin", "brief", "--after-tool"), {"PYTHONPROFILEIMPORTTIME": "1"}
    done = Clone(repo.path).call(*command, stdin=payload, env=env)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout == "" and "json" in loaded
    assert loaded.isdisjoint({"click", "dulwich", "cattrs"})


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("cat README.md Makefile|head -5", ["README.md", "Makefile"]),
        (
            "cd src && nl -ba 'search.py' | sed -n 1,9p\ncat ../Makefile",
            ["src/search.py", "Makefile"],
        ),
        ("git add README.md; python src/search.py", []),
        ("cat README.md 'unclosed", ["README.md"]),
    ],
)
def test_the_files_that_a_shell_command_reads(command, paths):
    found = touched({"tool_name": "Bash", "tool_input": {"command": command}}, str(ATLAS))
    assert found == Touched([str(ATLAS / path) for path in paths])


def test_the_files_that_a_patch_edits():
    patch = "*** Update File: a b.py\n*** Move to: c.py\n+*** Add File: no\n*** Delete File: d.py\n"
    found = touched({"toolName": "apply_patch", "toolArgs": patch}, ".")
    assert found == Touched(["a b.py", "c.py", "d.py"], edited=True)

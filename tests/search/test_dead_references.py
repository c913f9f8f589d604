import pytest

from devtwin.library import brief
from devtwin.verbs.finding.guides import check_guides

GUIDE = """\
# Guide
Searching is in `src/search.py`, and `src/export.py` has `PUBLIC_FIELDS`.
See docs/ and/or https://example.com/src/search.py, e.g. for `useEffect` or `src/example.py`.
"""


@pytest.fixture
def guided(repo):
    repo.write("AGENTS.md", GUIDE)
    repo.write("src/app.js", "import { useEffect } from 'react'\n")
    repo.commit()
    return repo


def dead(repo):
    items = check_guides(repo.store()).items
    return [(e.line, e.name, (e.commit or " ").split(" ", 1)[1], e.now) for e in items]


def briefed(repo):
    return brief(repo.store()).dead_in_guides


def test_a_guide_whose_names_all_stand_or_never_did_passes(guided):
    guided.write("src/app.js", "export {}\n")
    guided.commit()
    assert (
        guided.run("check", "--guides") == "No guide or decision names what is gone (1 checked).\n"
    )
    assert briefed(guided) == ()


def test_a_moved_file_is_followed_to_its_place_and_the_brief_says_so_until_it_is_mended(guided):
    assert briefed(guided) == ()
    guided.git("mv", "src/search.py", "src/find.py")
    assert dead(guided) == [(2, "src/search.py", "", "src/find.py")]
    guided.commit("Rename")
    guided.git("mv", "src/find.py", "src/query.py")
    guided.commit("Again")
    assert dead(guided) == [(2, "src/search.py", "Rename", "src/query.py")]
    assert "guides name 1 thing that is gone: src/search.py" in guided.run("brief")
    assert guided.json("check", "--guides", status=1)["items"][0]["now"] == "src/query.py"
    guided.replace("AGENTS.md", "`src/search.py`", "`src/query.py`")
    assert "guides" not in guided.run("brief")


def test_a_lost_symbol_and_a_moved_folder(guided):
    guided.replace("src/export.py", "PUBLIC_FIELDS", "COLUMNS")
    guided.git("mv", "docs", "manual")
    guided.commit("Tidy")
    assert dead(guided) == [(2, "PUBLIC_FIELDS", "Tidy", None), (3, "docs", "Tidy", "manual")]
    assert briefed(guided) == ("PUBLIC_FIELDS", "docs")
    guided.write("src/fields.py", "PUBLIC_FIELDS = ()\n")
    guided.commit()
    assert briefed(guided) == ("docs",)


def test_a_line_that_tells_of_the_removal_or_came_after_it_or_an_ignored_path_is_no_fault(guided):
    guided.write("src/CLAUDE.md", "We will remove `app.js`.\n")
    guided.commit()
    guided.git("rm", "-rq", "src/app.js", "docs")
    guided.write(".gitignore", "docs/\n")
    guided.commit()
    guided.write("GEMINI.md", "Never make `src/app.js`.\n")
    guided.commit()
    assert dead(guided) == []


def test_a_decision_is_checked_too_and_a_path_may_be_named_by_its_end(repo):
    repo.write("src/auth/login.py", "x = 1\n")
    repo.write(
        "docs/adr/0001-login.md", "# Login\n\nStatus: Accepted\n\nIt is in `auth/login.py`.\n"
    )
    repo.commit()
    repo.store().import_from("adr", str(repo.path / "docs/adr"))
    repo.git("rm", "-q", "src/auth/login.py")
    repo.commit("Drop")
    assert dead(repo) == [(5, "auth/login.py", "Drop", None)]


@pytest.mark.parametrize(
    "text",
    [
        "**Avoid** names like these:\n\n- `search.py`, which says too little",
        "| Legacy | Current |\n|---|---|\n| `src/search.py` | The index |",
        "## Removed modules\n\nThere was `src/search.py`.",
        "Use the tools prefixed `finder/`.",
    ],
)
def test_an_example_a_table_of_old_ways_or_a_mere_word_is_no_fault(repo, text):
    repo.write("AGENTS.md", text)
    repo.write("notes/finder/usage.txt", "How to\n")
    repo.commit()
    repo.git("rm", "-rq", "src/search.py", "notes")
    repo.commit()
    assert dead(repo) == []


def test_a_move_on_the_other_side_of_a_merge_is_found(repo):
    repo.git("switch", "-qc", "guide")
    repo.write("AGENTS.md", "See `src/search.py`.\n")
    repo.commit()
    repo.git("switch", "-q", "-")
    repo.git("mv", "src/search.py", "src/find.py")
    repo.commit("Rename")
    repo.git("merge", "-q", "--no-edit", "guide")
    assert dead(repo) == [(1, "src/search.py", "Rename", "src/find.py")]


def test_a_folder_of_which_one_file_lives_on_has_not_moved(repo):
    for name in "abc":
        repo.write(f"rpc/{name}.py", f"{name} = 1\n")
    repo.write("AGENTS.md", "See `rpc/`.\n")
    repo.commit()
    repo.git("mv", "rpc/a.py", "src")
    repo.git("rm", "-rq", "rpc")
    repo.commit("Drop")
    assert dead(repo) == [(1, "rpc", "Drop", None)]


def test_a_search_that_ran_out_of_time_is_not_taken_for_a_clean_one(guided, monkeypatch):
    guided.git("rm", "-q", "src/search.py")
    guided.commit()
    with monkeypatch.context() as slow:
        slow.setattr("devtwin.briefing.guides._SECONDS", 1e-9)
        assert briefed(guided) == ()
    assert briefed(guided) == ("src/search.py",)


def test_a_symbol_went_when_its_last_home_lost_it_and_a_file_may_become_a_folder(guided):
    guided.git("mv", "src/export.py", "src/output.py")
    guided.commit("Rename")
    guided.replace("src/output.py", "PUBLIC_FIELDS", "COLUMNS")
    guided.git("rm", "-q", "src/search.py")
    guided.write("src/search/words.py", "a = 1\n")
    guided.write("src/search/ranks.py", "b = 1\n")
    guided.commit("Tidy")
    assert dead(guided) == [
        (2, "PUBLIC_FIELDS", "Tidy", None),
        (2, "src/export.py", "Rename", "src/output.py"),
        (2, "src/search.py", "Tidy", "src/search"),
    ]


def test_a_decisions_account_of_the_past_and_its_samples_are_no_fault(repo):
    repo.write(
        "docs/adr/0001-a.md",
        "# A\n\nStatus: Accepted\n\n## Context\n\n### Speed\n\n`src/search.py` is slow.\n\n"
        "## Decision\n\n```\nM src/search.py\n```\n\nIndex in `src/export.py`.\n",
    )
    repo.commit()
    repo.store().import_from("adr", str(repo.path / "docs/adr"))
    repo.git("rm", "-rq", "src")
    repo.commit("Drop")
    assert dead(repo) == [(17, "src/export.py", "Drop", None)]


def test_a_shallow_clone_is_not_called_clean(guided):
    guided.write(".git/shallow", guided.git("rev-parse", "HEAD") + "\n")
    assert guided.run("check", "--guides").startswith("This clone is shallow")


def test_what_has_become_part_of_a_submodule_is_not_gone(guided):
    commit = guided.git("rev-parse", "HEAD").strip()
    guided.git("rm", "-rq", "src")
    guided.git("update-index", "--add", "--cacheinfo", f"160000,{commit},src")
    (guided.path / "src").mkdir()
    guided.commit()
    assert dead(guided) == []

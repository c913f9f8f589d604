import pytest

from devtwin.transfer.readers.front_matter import split
from tests.support.importing import EXAMPLES, TOKEN, bring, counts, failures, standings


def task_file(clone, path, body="", **fields):
    matter = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return clone.write(f"backlog/{path}", f"---\n{matter}---\n{body}")


def test_a_task_arrives_whole_though_its_yaml_is_not_valid(repo):
    done = bring(repo, "backlog", EXAMPLES)
    store = repo.store()
    task = store.task("task-1")

    assert counts(done) == {"created": 6}
    assert (task.status, task.priority, task.tags) == ("in-progress", "high", ("api", "search"))
    assert (task.assignee, task.author) == ("raj", "mia")
    assert task.created_at == "2026-02-01T09:30:00.000000Z"
    assert task.body == (
        "Return fifty clients at a time.\n\n## Acceptance Criteria\n- [ ] #1 The last page says so"
    )
    assert [(c.author, c.text) for c in task.comments] == [
        ("zoe", "A cursor, or an offset?"),
        ("backlog", "A cursor."),
    ]
    assert task.blocked_by == (store.task("task-2").id,)
    assert store.task("task-1.10").parent == task.id
    assert standings(repo) == {"Page with cursors": "confirmed"}


def test_the_folder_outranks_the_status(repo):
    bring(repo, "backlog", EXAMPLES / "backlog")
    tasks = map(repo.store().task, ("task-2", "draft-1", "task-3"))

    assert [(task.status, task.tags) for task in tasks] == [
        ("done", ()),
        ("backlog", ("draft",)),
        ("done", ("archived",)),
    ]


def test_statuses_in_any_spelling_and_a_project_s_own_columns(repo):
    repo.write("backlog/config.yml", "statuses: [Offen, Prüfung, Fertig]\n")
    typed = ["To do", "In-Progress", "Completed", "Won't Do", "Offen", "Prüfung", "Fertig"]
    for number, status in enumerate(typed, 1):
        task_file(repo, f"tasks/task-{number}.md", title="x", status=status)
    bring(repo, "backlog", "backlog")

    assert [repo.store().task(f"task-{n}").status for n in range(1, 8)] == (
        "ready in-progress done done ready backlog done".split()
    )


def test_a_file_without_front_matter_is_a_task_by_its_name(repo):
    repo.write("backlog/tasks/deep/task-007 - Fix-the-build.md", "It is red.\r\n")
    repo.write("backlog/tasks/task-8.md", "# Named in a heading\n\nText.\n")
    repo.write("backlog/tasks/readme.md", "# Tasks\n")
    done = bring(repo, "backlog", "backlog/tasks")
    tasks = map(repo.store().task, ("task-7", "task-8"))

    assert counts(done) == {"created": 2, "skipped": 1}
    assert [(t.title, t.body) for t in tasks] == [
        ("Fix the build", "It is red."),
        ("Named in a heading", "Text."),
    ]


def test_an_id_given_out_again_makes_two_tasks_and_links_mean_the_one_in_use(repo):
    day = {"created_date": "2026-01-01"}
    task_file(repo, "archive/tasks/task-1.md", id="task-1", title="old", **day)
    task_file(repo, "tasks/task-1.md", id="task-1", title="new", **day)
    task_file(repo, "tasks/task-2.md", id="task-2", title="next", dependencies="[task-1]")
    bring(repo, "backlog", "backlog")
    store = repo.store()

    assert [store.task(each).title for each in store.task("task-2").blocked_by] == ["new"]
    assert counts(bring(repo, "backlog", "backlog")) == {"unchanged": 3}


def test_a_task_stays_one_through_a_move_a_new_prefix_and_a_new_project_name(repo):
    repo.write("backlog/config.yml", "project_name: one\n")
    task_file(repo, "tasks/task-4.md", id="task-4", title="x")
    bring(repo, "backlog", "backlog")
    (repo.path / "backlog/tasks/task-4.md").unlink()
    task_file(repo, "completed/back-4.md", id="BACK-4", title="x")
    assert counts(bring(repo, "backlog", "backlog")) == {"updated": 1}

    task_file(repo, "completed/back-4.md", id="task-4", title="x")
    repo.write("backlog/config.yml", "project_name: two\n")
    assert counts(bring(repo, "backlog", "backlog")) == {"unchanged": 1}


def test_two_backlogs_of_one_repository_stay_apart(repo):
    for part in ("web", "api"):
        task_file(repo / part, "v2/tasks/task-1.md", title=part, created_date="2026-01-01")
        bring(repo, "backlog", f"{part}/backlog")

    assert repo.titles() == ["api", "web"]


def test_bad_files_are_named_with_their_line(repo, tmp_path):
    task_file(repo, "tasks/task-1.md", f"\nuse {TOKEN}\n", title="secret")
    repo.write("backlog/tasks/task-2.md", b"---\ntitle: caf\xe9\n---\n")
    repo.write("backlog/tasks/task-3.md", "---\n<<<<<<< HEAD\ntitle: a\n=======\n---\n")
    repo.write("backlog/tasks/task-4.md", "x" * 1_100_000)
    repo.write("backlog/tasks/task-5.md", "")
    (tmp_path / "private.md").write_text("not for the board")
    (repo.path / "backlog/tasks/task-6.md").symlink_to(tmp_path / "private.md")
    task_file(repo, "tasks/task-7.md", title="fine")
    done = bring(repo, "backlog", "backlog")

    assert [place.removeprefix("backlog/tasks/task-") for place, _ in failures(done)] == (
        "1.md:5 2.md:2 3.md:2 4.md:1 5.md:1".split()
    )
    assert repo.titles() == ["fine"]


@pytest.mark.parametrize(
    ("written", "texts"),
    [
        ("key: 4.10", ["4.10"]),
        ("key: no", ["no"]),
        ("key: CLI: add a flag", ["CLI: add a flag"]),
        ("key: [WIP] add a flag", ["[WIP] add a flag"]),
        ("key: `init` fails", ["`init` fails"]),
        ("key: [@ana, @ben]", ["@ana", "@ben"]),
        ("key:\n  - @ana\n  - '@ben'", ["@ana", "@ben"]),
        ("other: @x\nKey: >-\n  folded\n  text", ["folded text"]),
        ("key:\u00a0pasted", ["pasted"]),
        ("key: null", []),
    ],
)
def test_front_matter_means_what_it_says(written, texts):
    settings, rest = split(f"---\n{written}\n---\nbody")

    assert (settings.texts("key"), rest) == (texts, "\nbody")


def test_a_task_may_give_its_fields_in_its_text(repo):
    files = {
        "task-epic-11.2-Split.md": "# Task: Split\n\n## Status: In Progress\n",
        "task-epic-11.2.1-Lexer.md": "# Task 11.2.1: Lexer\n\n**Status**: ✅ DONE (in May)\n",
        "task-11.2-Other.md": "# Other\n\n**Status:** Not Started\n**Priority:** P1 (soon)\n"
        "**Depends on:** task-epic-11.2 (after task-9)\n\n## Steps\n\n- Status: Done\n",
        "NOTES.md": "# Notes\n",
    }
    for name, text in files.items():
        repo.write(f"backlog/tasks/epics/{name}", text)
    repo.write("backlog/docs/doc-1.md", "# Doc\n")
    done = bring(repo, "backlog", "backlog")
    split, lexer, other = map(
        repo.store().task, ("task-epic-11.2", "task-epic-11.2.1", "task-11.2")
    )

    assert [(task.title, task.status) for task in (split, lexer, other)] == [
        ("Split", "in-progress"),
        ("Lexer", "done"),
        ("Other", "ready"),
    ]
    assert (lexer.parent, other.blocked_by, other.priority) == (split.id, (split.id,), "high")
    assert [item.reason for item in done.items if item.outcome == "skipped"] == [
        "in docs/",
        "with no task id in its name or front matter",
    ]


def test_a_due_date_is_read(repo):
    task_file(repo, "tasks/task-1.md", title="x", due_date="'2027-03-01 17:00'")
    bring(repo, "backlog", "backlog")

    assert repo.store().task("task-1").due == "2027-03-01"

import pytest

DECISIONS = {
    "Sessions are stored in Redis": "They expire after an hour.",
    "Uploads are retried three times": "With backoff, since the storage gateway drops connections.",
    "Invoices are rendered as PDF": "The accountants need to add them to their archive.",
    "Logs are JSON": "One line for each request.",
    "Login is by magic link": "There are no passwords.",
}


@pytest.fixture
def decided(board):
    for title, body in DECISIONS.items():
        board.add_record(title, kind="decision", body=body)
    return board


def titles(store, **focus):
    return [record.title for record in store.context_brief(**focus).records]


@pytest.mark.parametrize(
    ("about", "expected"),
    [
        ("Fix retrying of a failed upload", ["Uploads are retried three times"]),
        ("Add a request id to logging", ["Logs are JSON"]),
        ("Move the session store", ["Sessions are stored in Redis"]),
        ("Add a dark theme", []),
    ],
)
def test_a_focused_brief_has_what_bears_on_the_work(decided, about, expected):
    assert titles(decided, about=about) == expected


def test_what_a_focus_leaves_out_is_listed(decided):
    assert len(decided.context_brief(about="invoices").omitted_ids) == 4


def test_a_task_focuses_by_its_text_and_by_records_that_cite_it(decided):
    task = decided.create("Customers complain", body=" ".join(f"w{n}" for n in range(99)))
    decided.comment(task.id, "It is the invoices.")
    decided.add_record("Seen only on Mondays", kind="fact", sources=[f"task:{task.id}"])
    assert set(titles(decided, task=task.id)) == {
        "Invoices are rendered as PDF",
        "Seen only on Mondays",
    }


def test_constraints_come_first_even_when_unrelated(decided):
    decided.add_record("Never push to main", kind="constraint")
    assert titles(decided, about="invoices") == [
        "Never push to main",
        "Invoices are rendered as PDF",
    ]


@pytest.mark.parametrize(("subject", "constraints"), [("Other", 6), ("Payment", 9)])
def test_only_unrelated_constraints_are_capped_at_half(board, subject, constraints):
    for number in range(9):
        board.add_record(f"{subject} rule {number}", kind="constraint")
        board.add_record(f"Fact {number}", kind="fact", body="About payment, in passing.")
    kinds = [record.kind for record in board.context_brief(about="payment").records]
    assert kinds == ["constraint"] * constraints + ["fact"] * (12 - constraints)


def test_a_path_brings_records_on_the_file_before_those_on_its_folder(repo):
    store = repo.store()
    for source in ("src/search.py#search", "src", "src/export.py"):
        store.add_record(f"On {source}", kind="fact", sources=[source])
    expected = ["On src/search.py#search", "On src"]
    assert [t for t in titles(store, paths=["src/search.py"]) if t.startswith("On ")] == expected


def test_a_path_in_the_text_brings_the_records_that_cite_it(repo):
    store = repo.store()
    store.add_record("Semicolons", kind="fact", sources=["src/export.py"])
    store.add_record("Other", kind="fact", body="Crash crash.", sources=["src/search.py"])
    assert "Semicolons" in titles(store, about="It crashes in `export.py`.")


def test_claiming_prints_the_records_for_the_task(repo):
    store = repo.store()
    for title, body in DECISIONS.items():
        store.add_record(title, kind="decision", body=body)
    store.create("Number the invoices")
    printed = repo.run("task", "claim", "1")
    assert [title for title in DECISIONS if title in printed] == ["Invoices are rendered as PDF"]

CODE = "def one():\n    return 1\n\n\ndef two():\n    return 2\n"


def cite(repo, *sources, **fields):
    store = repo.store()
    return [store.add_record(s, kind="fact", sources=[s], **fields) for s in sources]


def citing(repo, place):
    return [record.title for record in repo.store().why(place).records]


def test_the_narrowest_record_comes_first_and_other_lines_are_left_out(repo):
    repo.write("src/a.py", CODE)
    cite(repo, "src", "src/a.py#two", "src/a.py", "src/a.py#one", "src/search.py")
    cite(repo, "src/a.py:6", status="proposed")
    expected = ["src/a.py#two", "src/a.py", "src"]
    assert citing(repo, "src/a.py:6") == citing(repo / "src", "a.py#two") == expected


def test_lines_are_todays_for_moved_and_for_changed_code(repo):
    repo.write("a.py", CODE)
    repo.commit()
    cite(repo, "a.py#one", "a.py#two")
    repo.write("a.py", "\n" * 4 + CODE.replace("2", "-2"))
    assert [citing(repo, f"a.py:{line}") for line in (1, 6, 10)] == [[], ["a.py#one"], ["a.py#two"]]


def test_a_changed_function_reaches_past_a_signature_of_several_lines(repo):
    repo.write("a.py", "def long(\n    a,\n):\n    return 1\n")
    cite(repo, "a.py#long")
    repo.replace("a.py", "1", "2")
    assert citing(repo, "a.py:4") == ["a.py#long"]


def test_a_record_follows_its_file(repo):
    cite(repo, "src/search.py", "src/search.py#search")
    repo.git("mv", "src/search.py", "src/find.py")
    repo.commit()
    assert set(citing(repo, "src/find.py")) == {"src/search.py", "src/search.py#search"}


def test_a_record_follows_its_folder(repo):
    cite(repo, "src")
    repo.git("mv", "src", "lib")
    repo.commit()
    assert citing(repo, "lib/search.py") == ["src"]


def test_open_tasks_that_name_the_path_are_listed(repo):
    store = repo.store()
    store.create("In full", body="See src/search.py:3.")
    store.comment(store.create("In a comment").id, "It is (`search.py`)")
    store.create("Another file", body="research.py, lib/search.py and a search")
    store.close(store.create("Closed src/search.py").id)
    store.create("Split the Makefile")
    assert [task.title for task in store.why("src/search.py").tasks] == ["In full", "In a comment"]
    assert [task.title for task in store.why("src").tasks] == ["In full"]
    assert [task.title for task in store.why("Makefile").tasks] == ["Split the Makefile"]


def test_the_command_says_when_nothing_is_known(repo):
    assert repo.run("why", "src/export.py") == (
        "No current record cites src/export.py, and no open task names it.\n"
    )
    assert repo.run("why", "export.py").endswith(" That path does not exist.\n")


def test_a_symbol_follows_its_file_after_a_formatter_has_run(repo):
    repo.write("a.py", "def greet():\n    return ['hello', 'world']\n")
    repo.commit()
    cite(repo, "a.py#greet")
    repo.replace("a.py", "['hello', 'world']", '["hello", "world"]')
    repo.commit()
    repo.git("mv", "a.py", "b.py")
    repo.commit()
    assert citing(repo, "b.py") == ["a.py#greet"]

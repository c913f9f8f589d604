"""The benchmark can count each kind of outcome, and can fail."""

from devtwin.evidence import meaning
from tests.bench.freshness import histories, oracle, seeds
from tests.bench.freshness.projects import History, Project
from tests.support.world import new_repository

CODE = "MOST = 3\ndef f(a):\n    if a > 1:\n        g('a b', MOST)\n    return a\n"


def quiet(*_):
    pass


def test_a_history_is_counted_against_the_oracle(tmp_path):
    clone = new_repository(tmp_path / "tiny", files=None)
    names = ("kept", "tidied", "edited", "moved")
    old = {name: f"def {name}():\n    return '{name}'\n" for name in names}
    clone.write("a.py", "".join(old.values()) + CODE)
    clone.commit()
    tidied, edited = old["tidied"].replace("'", '"'), old["edited"] + "    pass\n"
    clone.write("a.py", old["kept"] + tidied + edited + CODE.replace("3", "4"))
    clone.write("b.py", old["moved"])
    history = History(Project("Python", "tiny", clone.commit()), tmp_path)
    assert histories.measure(history, 1000, 10, quiet) == {"changed": 2, "unchanged": 3}


def test_a_judge_that_sees_no_difference_misses_seeded_changes(monkeypatch):
    def counts():
        found = seeds.measure("Python", {"a.py": CODE}, {"a.py": CODE}, 1, quiet)
        return found["seeded"], found["missed"]

    assert counts() == (5, 0)
    monkeypatch.setattr(meaning, "alike", lambda *_: True)
    assert counts() == (5, 4)


def test_the_oracle_finds_where_a_function_begins_and_ends():
    code = "class A {\n  int a;\n  @Tag({1})\n  void f(int b)\n  {\n    g(b); // c\n  }\n}\n"
    (found,) = oracle.functions("Java", "A.java", code)
    assert found[:4] == ("A.", "f", 2, 7)
    assert found.form == "@ Tag ( { 1 } ) void f ( int b ) { g ( b ) ; }"


def test_the_oracle_knows_a_function_by_its_tokens_where_the_lexer_loses_its_name():
    old = "class A {\n  B& f() { return 1; }\n};\n"
    new = old.replace("  B&", " public:\n  A() : z(new Z) {}\n\n  B&")
    (function,) = oracle.functions("C++", "a.h", old)
    assert oracle.functions("C++", "a.h", new) == []
    stretches = (histories.Stretch("C++", {}, {"a.h": new.replace("1", n)}) for n in "12")
    assert [each.is_unchanged("a.h", function) for each in stretches] == [True, False]

"""The benchmark can count each kind of outcome, and can fail."""

from tests.bench.freshness import constants, histories, oracle, seeds
from tests.bench.freshness.downloads import History
from tests.bench.freshness.projects import GIT, Project
from tests.support.checkout import Checkout
from tests.support.world import new_repository

CODE = "MOST = 3\ndef f(a):\n    if a > 1:\n        g('a b', MOST)\n    return a\n"


def quiet(*_):
    pass


def test_a_history_is_counted_against_the_oracle(tmp_path):
    clone = new_repository(tmp_path / "git" / "tiny", files=None)
    names = ("kept", "tidied", "edited", "moved")
    old = {name: f"def {name}():\n    return '{name}'\n" for name in names}
    clone.write("a.py", "".join(old.values()) + CODE)
    clone.commit()
    tidied, edited = old["tidied"].replace("'", '"'), old["edited"] + "    pass\n"
    clone.write("a.py", old["kept"] + tidied + edited + CODE.replace("3", "4"))
    clone.write("b.py", old["moved"])
    history = History(Project("Python", GIT, "tiny", clone.commit()), tmp_path)
    assert histories.measure(history, 1000, 10, quiet) == {"changed": 2, "unchanged": 3}


def test_a_judge_that_sees_no_difference_misses_each_kind_of_seed(monkeypatch):
    files = {
        "a.py": CODE.replace("        g(", "        h()\n        g("),
        "b.py": "from a import MOST\ndef k():\n    return MOST\n",
    }
    counts = seeds.measure("Python", files, 1, quiet)
    assert counts == {"seeded": 10, **dict.fromkeys(seeds.KINDS, 1)}
    monkeypatch.setattr(Checkout, "verdict", lambda _, source: source)
    assert seeds.measure("Python", files, 1, quiet)["seed missed"] == 10


def test_a_seed_takes_no_other_class_member_for_the_constant():
    def seeded(owner):
        files = {
            "A.java": "class A {\n  static final int MAX_VALUE = 3;\n}\n",
            "B.java": f"class B {{\n  int f() {{\n    return {owner}.MAX_VALUE;\n  }}\n}}\n",
        }
        return [function.name for _, function, _ in constants.changes("Java", files, True)]

    assert (seeded("A"), seeded("Integer")) == (["f"], [])


def test_the_oracle_leaves_open_whether_grouping_brackets_matter(monkeypatch):
    monkeypatch.setattr(histories, "formatted", lambda _, files: files)

    def judged(*bodies):
        old, new = ({"a.c": f"int f(void)\n{{\n  return {each};\n}}\n"} for each in bodies)
        (function,) = oracle.functions("C", "a.c", old["a.c"])
        return histories.Stretch("C", old, new).is_unchanged("a.c", function)

    assert judged("a * b + c", "a * (b + c)") is None
    assert judged("a * b + c", "a + b * c") is False
    assert judged("g", "g()") is False


def test_the_oracle_reads_a_ruby_method_with_its_mark_and_its_condition():
    (found,) = oracle.functions("Ruby", "a.rb", "def ok?\n  1\nend if on\nx = 1\n")
    assert (found.name, found.form) == ("ok?", "def ok? 1 end if on")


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

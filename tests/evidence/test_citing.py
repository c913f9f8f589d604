import sys

import pytest

from devtwin import DevtwinError

# For each file, its text and the lines of each symbol in it.
FILES = {
    "a.py": (
        "LIMIT = 3\n\nclass Cache:\n    @property\n    def size(self):\n        return 1\n\n"
        "    @size.setter\n    def size(self, n):\n        pass\n\n"
        "    async def get(self):\n        def inner():\n            pass\n",
        {"LIMIT": (1, 1), "Cache": (3, 14), "Cache.size": (4, 10), "inner": (13, 14)},
    ),
    "a.js": (
        "export const add = (a) =>\n  a + 1;\n(function () {\n"
        "  Queue.prototype.push = function () {\n  };\n})();\nclass Store {\n  #load() {\n  }\n}\n",
        {"add": (1, 2), "Queue.push": (4, 5), "Store.#load": (8, 9)},
    ),
    "a.ts": (
        "interface Item {\n  id: number;\n}\nexport function f(a: string): void;\n"
        "export function f(a: any) {\n}\nclass Api {\n  @Get()\n  list() {\n  }\n}\n",
        {"Item": (1, 3), "f": (4, 6), "Api.list": (8, 10)},
    ),
    "a.tsx": (
        "function App() {\n  const onClick = () => {\n  };\n  return <b />;\n}\n",
        {"App": (1, 5), "App.onClick": (2, 3)},
    ),
    "a.go": (
        "package a\n\nconst (\n\tLimit = 3\n)\n\ntype Stack[T any] struct {\n}\n\n"
        "func (s *Stack[T]) Push(v T) {\n}\n",
        {"Limit": (4, 4), "Stack": (7, 8), "Stack.Push": (10, 11)},
    ),
    "a.rs": (
        "#[derive(Debug)]\npub struct Map<K>(K);\n\nimpl<K> Map<K> {\n    #[inline]\n"
        "    pub(crate) fn len(&self) -> usize {\n        0\n    }\n}\n",
        {"Map": (1, 2), "Map::len": (5, 8)},
    ),
    "A.java": (
        "class A {\n  @Deprecated\n  int size = 1;\n  @Override\n"
        "  public <T> List<T> all() {\n  }\n  enum Mode {\n    FAST,\n  }\n}\n",
        {"size": (2, 3), "A.all()": (4, 6), "Mode.FAST": (8, 8)},
    ),
    "a.c": (
        "#define MOST 3\nstatic char *name(void);\ntypedef struct {\n  int a;\n} pair;\n"
        "static char *\nname(void) {\n  int local = 1;\n}\nenum mode { FAST };\n",
        {"MOST": (1, 1), "pair": (3, 5), "name": (6, 9), "FAST": (10, 10)},
    ),
    "a.hpp": (
        "namespace ui {\nclass Box {\n  int size() const;\n  bool operator==(Box b) {}\n};\n"
        "template <class T>\nT &Stack<T>::top() {\n}\n}\n",
        {"Box": (2, 5), "Box::size": (3, 3), "operator==": (4, 4), "ui::Stack::top": (6, 8)},
    ),
    "A.cs": (
        "namespace App;\nclass A {\n  const int Most = 3;\n  [Key]\n  int Id { get; }\n"
        "  void Run() {}\n  void Run(int a) {}\n  static implicit operator System.Guid(A a) {\n"
        "    int Inner() => 1;\n  }\n  static A operator +(A a, A b) => a;\n  ~A() {}\n}\n",
        {"Most": (3, 3), "A.Id": (4, 5), "Run": (6, 7), "A.operator Guid": (8, 10)}
        | {"A.Inner": (9, 9), "operator+": (11, 11), "~A": (12, 12)},
    ),
    "a.rb": (
        "module App\n  MOST = 3\n  class Job\n    def self.run\n    end\n\n"
        "    def done?\n    end\n  end\nend\n",
        {"App::MOST": (2, 2), "Job.run": (4, 5), "App::Job#done?": (7, 8)},
    ),
    "a.php": (
        "<?php\nclass A {\n  const MOST = 3;\n  #[Route]\n  function run() {\n  }\n}\n",
        {"A::MOST": (3, 3), "A->run()": (4, 6)},
    ),
    "a.kt": (
        "class A {\n  companion object {\n    const val MOST = 3\n  }\n\n  @Test\n"
        "  fun run() {\n    val local = 1\n  }\n}\n",
        {"A.MOST": (3, 3), "run": (6, 9)},
    ),
    "a.swift": (
        "struct A {\n  init() {}\n}\nextension A {\n  @inlinable\n  func run() {\n  }\n}\n",
        {"A": (1, 3), "A.init": (2, 2), "A.run": (5, 7)},
    ),
    "bin/deploy": (
        "#!/usr/bin/env bash\nexport MOST=3\nrun() {\n  local a=1\n} >&2\n",
        {"MOST": (2, 2), "run": (3, 5)},
    ),
    "a.yml": (
        "jobs:\n  test:\n    steps:\n      - run: make\n  # more\n'on': push\n",
        {"jobs.test": (2, 4), "steps": (3, 4), "on": (6, 6)},
    ),
    "pyproject.toml": (
        '[project]\ndependencies = [\n  "click",\n]\n\n'
        '[tool.ruff]\nx = 1\n[tool.ruff."lint"]\ny = 1\n',
        {"project.dependencies": (2, 4), "tool": (6, 9), "tool.ruff.lint.y": (9, 9)},
    ),
    "package.json": (
        '{\n  "scripts": {\n    "test:all": "jest"\n  }\n}\n',
        {"scripts": (2, 4), "scripts.test:all": (3, 3)},
    ),
    "a.md": (
        "---\ntitle: x\n---\n# Guide\n\n## Set up C#\n\n```sh\n# Use\n```\n\n### Linux\n\nText.\n\n"
        "Use\n---\n\nText.\n",
        {"Set up C#": (6, 14), "linux": (12, 14), "Use": (16, 19)},
    ),
}


@pytest.mark.parametrize("path", FILES)
def test_symbols_are_found_and_survive_an_edit_elsewhere(scene, path):
    text, symbols = FILES[path]
    scene.commit({path: text})
    record = scene.cite(*(f"{path}#{name}" for name in symbols))
    assert [source.lines for source in record.sources] == list(symbols.values())
    scene.commit({path: text + "\n"})
    assert scene.label(record) == "current"


def test_paths_are_typed_from_the_current_folder_and_stored_from_the_root(repo):
    typed = ("search.py:2-3", "./export.py#L1-L2", "../docs/", "../README.md")
    record = (repo / "src").store().add_record("Places", kind="map", sources=typed)
    stored = ["src/search.py:2-3", "src/export.py:1-2", "docs/", "README.md"]
    assert list(map(str, record.sources)) == stored


def test_a_file_may_have_a_name_that_looks_like_a_place(scene):
    names = ["a:1", "C#/b.md", "[id] *.py", "-n.py"]
    scene.commit(dict.fromkeys(names, "# Title\n"))
    record = scene.cite("a:1", "C#/b.md#Title", "[id] *.py:1", "-n.py")
    assert ([source.path for source in record.sources], record.freshness) == (names, "current")


def test_a_bad_source_is_refused_with_the_way_out(scene, tmp_path):
    twice = "class A:\n    def run(self): ...\nclass B:\n    def run(self): ...\n"
    scene.commit({"a.py": twice, "a.txt": "x\n", "src/b.py": ""})
    (tmp_path / "secret").write_text("secret")
    (scene.clone.path / "link").symlink_to(tmp_path / "secret")
    refusals = {
        "nope.py": "nope.py does not exist; a source is typed relative to the current folder",
        "a.py:3-9": "a.py:3-9 does not exist: the file has 4 lines",
        "a.py:3-2": "a.py:3-2 is no range of lines",
        "a.py#A.rnu": "a.py has no symbol 'A.rnu'; it has: A.run",
        "a.py#run": "cite one of: A.run (a.py:2-2), B.run (a.py:4-4)",
        "a.txt#x": "cite lines instead, as in a.txt:10-40",
        "src:1-2": "src is a folder, and has no lines or symbols",
        "../secret": "leads outside the repository",
        "link": "leads outside the repository",
        ".git/config": "path in the repository",
        ".": "the whole repository is no source",
        "#" * 5000: "is over 4,096 characters",
    }
    for typed, expected in refusals.items():
        with pytest.raises(DevtwinError) as refusal:
            scene.store.add_record("Bad", kind="fact", sources=[typed])
        assert expected in refusal.value.message


def test_a_batch_finds_the_same_copies_as_single_writes(scene):
    text = "".join(f"def f{n}():\n    return {n}\n" for n in range(12))
    scene.commit({"a.py": text, "copy.py": text, "a.txt": text, "unrelated.txt": text})
    record = scene.cite(*(f"a.py:{2 * n + 1}-{2 * n + 2}" for n in range(12)))
    assert {source.fingerprint.twins for source in record.sources} == {("a.txt", "copy.py")}


def test_a_parser_is_loaded_only_for_a_version_of_a_file_that_is_new(scene):
    def loaded():
        script = (
            "import sys, devtwin; print(devtwin.Store.open().check().total, "
            "sorted({'tree_sitter', 'markdown_it'} & set(sys.modules)))"
        )
        return scene.clone.call(sys.executable, "-c", script).stdout.strip()

    scene.commit({"a.py": FILES["a.py"][0], "a.md": FILES["a.md"][0]})
    scene.cite("a.py#Cache.get", "a.md#Use")
    scene.commit({"b.py": ""})
    assert loaded() == "0 []"
    scene.edit({"a.py": "class Cache:\n    def get(self): ...\n", "a.md": "# Use\n"})
    assert [loaded(), loaded()] == ["1 ['markdown_it', 'tree_sitter']", "1 []"]
    scene.commit()
    scene.store.check()
    scene.commit({"b.py": "# more\n"})
    assert loaded() == "1 []"

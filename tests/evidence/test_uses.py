"""A symbol goes stale with a constant that it names, and tells of a function that it calls."""

import pytest

from tests.support.checkout import Checkout

PY = "def f():\n    return {}\n".format
JS = "function f() { return %s }\n"
# `f` is in the first file. Each 111 becomes 222, and each 333 becomes 444.
# fmt: off
CONSTANTS = [
    ("N", {"a.py": "N = 111\nOTHER = 333\n" + PY("N")}),
    ("N", {"a.py": "BASE = 111\nN = BASE * 2\n" + PY("f'{N}'")}),
    ("N", {"a.py": "class A:\n    N = 111\n    def f(self):\n        return self.N\n"}),
    ("N", {"a.py": "class B:\n    N = 111\nclass A(B):\n    def f(self): return self.N\n"}),
    ("M.FAST", {"a.py": "class M:\n FAST = 111\n SLOW = 333\n" + PY("M.FAST.value")}),
    ("form", {"a.py": "N = 111\ntext = 333\nform = make(N, text)\n" + PY("form.match(1)")}),
    ("N", {"p/a.py": "from .b import M as N\n" + PY("N"), "p/b.py": "M = 111\nN = 333\n"}),
    ("N", {"tests/a.py": "from p import N\n" + PY("N"), "src/p/b.py": "N = 111\n",
           "src/p/__init__.py": "from .b import *\n"}),
    ("p.b.N", {"a.py": "import p.b\n" + PY("p.b.N"), "p/b.py": "N = 111\n"}),
    ("b.N", {"p/q/a.py": "from .. import b\n" + PY("b.N"), "p/b.py": "N = 111\n",
             "p/__init__.py": ""}),
    ("N", {"a.js": "(() => {\n const M = 111, N = M\n" + JS % "N" + "})();\n"
                   "(() => { const N = 333 })()\n"}),
    ("C.n", {"a.js": "const C = {n: 111, m: 333}\n" + JS % "C.n"}),
    ("N", {"s/a.ts": "import {M as N} from '../b.js'\n" + JS % "N",
           "b.ts": "export const M = 111"}),
    ("N", {"src/x/a.tsx": "import {N} from '@/b'\n" + JS % "N",
           "src/b/c.ts": "export const N = 111", "src/b/index.ts": "export * from './c'"}),
    ("b.N", {"a.js": "const b = require('./b')\n" + JS % "b.N", "b.js": "exports.N = 111"}),
    ("N", {"a.js": "const N = require('./b').N\n" + JS % "N", "b.js": "exports.N = 111"}),
    ("n", {"a.js": "import n from './b'\n" + JS % "n", "b.js": "const m = 111\nexport default m"}),
    ("n", {"a.js": "import {n} from './b'\n" + JS % "n", "b.js": "let m = 111; export {m as n}"}),
    ("N", {"a.py": "try:\n from b import N\nexcept E:\n N = 0\n" + PY("N"), "b.py": "N = 111"}),
    ("s.MOST", {"a.py": "from b import s\n" + PY("s.MOST.real"),
                "b.py": "class S:\n MOST: int = 111\n LEAST: int = 333\ns = S()\n"}),
    ("s.most", {"a.py": "from b import s\n" + PY("s.most.real, s.other.least"),
                "b.py": "class S:\n most: int = 111\n least: int = 333\ns = S()\n"}),
    ("n", {"p/a.go": "package p\nfunc f() int { return n }\n",
           "p/b.go": "package p\nconst (\n\tn = 111\n\tm = 333\n)\n"}),
    ("b.N", {"a.go": 'package p\nimport "example.com/m/x/b"\nfunc f() int { return b.N }\n',
             "x/b/c.go": "package b\nconst N = 111\n"}),
    ("N", {"src/a.rs": "use crate::b::{c::N, M};\nfn f() -> u8 { N }\n",
           "src/b/c.rs": "pub const N: u8 = 111;\n"}),
    ("super.N", {"src/a.rs": "fn f() -> u8 { super::N }\n", "src/lib.rs": "const N: u8 = 111;\n"}),
    ("N", {"a.rs": 'const N: u8 = 111;\nfn f() { println!("{N}") }\n'}),
    ("N", {"A.java": "class A { static final int N = 111, M = 333; int f() { return N; } }"}),
    ("B.N", {"j/p/A.java": "import q.B;\nclass A { int f() { return B.N; } }",
             "j/q/B.java": "class B { static final int N = 111; }"}),
    ("N", {"j/p/A.java": "import static q.B.N;\nclass A { int f() { return N; } }",
           "j/q/B.java": "class B { static final int N = 111; }"}),
    ("B.MOST", {"src/test/p/A.java": "class A { int f() { return B.MOST.hashCode(); } }",
                "src/main/p/B.java": "class B { static final Integer MOST = 111; }",
                "src/main/p/C.java": "class C { static final Integer MOST = 333; }"}),
    ("MOST", {"a.py": "from b import B\nclass A(B):\n    def f(self): return self.MOST\n",
              "b.py": "class B:\n    MOST = 111\n"}),
    ("MOST", {"a.ts": "import {MOST} from '#app/b'\n" + JS % "MOST", "x/b.ts": "const MOST = 111"}),
    ("N", {"src/a.c": '#include "b.h"\nint f() { return N; }\n', "include/b.h": '#include "c.h"\n',
           "include/c.h": "#define N 111\n#define M 333\n"}),
    ("N", {"a.c": "enum e { M = 111, N };\nint f() { return N; }\n"}),
    ("kN", {"a.cc": '#include "a.h"\nnamespace n { int A::f() { return kN; } }\n',
            "a.h": "namespace n { class A { static const int kN = 111; }; }\n"}),
    ("B.N", {"A.cs": "class A { int f() => B.N; }", "C.cs": "class B { const int N = 111; }"}),
    ("N", {"lib/a.rb": "require_relative 'x/b'\nmodule M\n  def f = N\nend\n",
           "lib/x/b.rb": "module M\n  N = 111\nend\n"}),
    ("B.N", {"src/A.php": "<?php use App\\X\\B; function f() { return B::N; }",
             "src/X/B.php": "<?php class B { const N = 111; }"}),
    ("N", {"A.php": "<?php class A { const N = 111; function f() { return self::N; } }"}),
    ("N", {"a.rb": 'N = 111\ndef f(a) = "#{a || N}"\n'}),
    ("C.MOST", {"a.php": "<?php function f() { return C::MOST; }",
                "B.php": "<?php class B { const MOST = 111; }"}),
    ("N", {"a.kt": 'fun f() = "$N"\n', "b.kt": "const val N = 111\n"}),
    ("B.n", {"a.swift": "func f() { g(B.n) }\n", "b.swift": "enum B { static let n = 111 }\n"}),
    ("N", {"a.sh": '. "$(dirname "$0")/b.sh"\nf() { echo "$N"; }\n', "b.sh": "N=111\nM=333\n"}),
    ("MaxSize", {"A.cs": "class A : B<T>, I { int f() => MaxSize; }", "B.cs": "class B<T> : C { }",
                 "C.cs": "class C { const int MaxSize = 111; }",
                 "D.cs": "class D { const int MaxSize = 333; }"}),
    ("size", {"a.py": "from b import B\nclass A(B[T]):\n    def f(self): return self.size\n",
              "b.py": "class B:\n    size = 111\nclass C:\n    size = 333\n"}),
    ("size", {"a.ts": "import {B} from './b'\nclass A extends B { f() { return this.size } }",
              "b.ts": "export class B { size = 111 }"}),
    ("size", {"A.java": "class A extends B { int f() { return size; } }",
              "B.java": "class B { int size = 111; }"}),
    ("size", {"A.kt": "class A : B() {\n fun f() = size\n}",
              "B.kt": "class B {\n val size = 111\n}"}),
    ("size", {"a.cc": '#include "a.h"\nint A::f() { return size; }\n',
              "a.h": "class B { int size = 111; };\nclass A : public B { int f(); };\n"}),
    ("n", {"src/x/a.ts": "import {n} from '$lib/b'\n" + JS % "n", "src/lib/b.ts": "const n = 111"}),
    ("n", {"src/x/a.ts": "import {n} from '@app/b'\n" + JS % "n", "src/b.ts": "const n = 111"}),
    ("n", {"apps/web/a.ts": "import {n} from '@acme/b'\n" + JS % "n",
           "packages/b/src/index.ts": "export const n = 111"}),
    ("N", {"a.rs": "mod m { const N: u8 = 111; }\nuse self::m::*;\nfn f() -> u8 { N }\n"}),
    ("N", {"src/a.rs": "use crate::b::m::*;\nfn f() -> u8 { N }\n",
           "src/b.rs": "mod m { const N: u8 = 111; }\nconst N: u8 = 333;\n"}),
    ("N", {"A.java": "import static p.A.B.N;\n"
                     "class A { class B { static final int N = 111; } int f() { return N; } }"}),
    ("c.n", {"a.js": "import c from './c.json'\n" + JS % "c.n", "c.json": '{"n": 111, "m": 333}'}),
    ("c", {"a.js": "const c = require('./c.json')\n" + JS % "c", "c.json": '{"n": 111}'}),
    ("size", {"a.ts": "import Base from './b'\nclass A extends Base { f() { return this.size } }",
              "b.ts": "export default class B { size = 111; other = 333 }"}),
    ("C.a", {"a.js": "const a = 111, b = 333, C = {a, b}\n" + JS % "C.a"}),
    ("n", {"a.c": '#include "b.h"\nint f() { return n; }\n', "b.h": "extern const int n, m;\n",
           "src/b.c": "const int n = 111, m = 333;\n"}),
    ("n", {"a.swift": "enum B {\n static let n = 111\n static let m = 333\n}\nfunc f() { g(.n) }"}),
    ("n", {"a.kt": "class A(val n: Int = 111, val m: Int = 333) {\n fun f() = n\n}"}),
    ("n", {"a.ts": "class A { constructor(private n = 111, m = 333) {} f() { return this.n } }"}),
    ("n", {"a.php": "<?php class A { function __construct(private $n = 111) {}\n"
                    "function f() { return $this->n; } }"}),
    ("n", {"a.py": "n = 111\ndef f():\n  global n\n  if a:\n    n = 1\n  return n\n"}),
    ("n", {"a.py": "n = 111\ndef f():\n  def g():\n    n = 1\n  return [n for n in a], n\n"}),
    ("n", {"a.java": "class A { int n = 111; int f() { return n() + n; } }"}),
    ("most", {"x/a.swift": "func f() { g(most) }\n", "y/b.swift": "internal let most = 111\n",
              "y/c.swift": "enum C { static let most = 333 }\n"}),
    ("most", {"x/a.swift": "func f() { g(.most) }\n",
              "y/b.swift": "extension Int { static let most = 111 }\n"}),
    ("N", {"src/a.rs": "use super::*;\nmod m { const N: u8 = 111; }\nuse self::m::*;\n"
                       "fn f() -> u8 { N }\n", "src/lib.rs": "use self::a::*;\n"}),
    ("B.Most", {"t/A.cs": "using P;\nclass A { int f() => B.Most; }",
                **{f"P/C{n}.cs": "using P;\n// class B\nclass C { }" for n in range(30)},
                "u/B.cs": "class B { const int Most = 111; }"}),
    ("n", {"a.yml": "base: &n\n  size: 111\nother: 333\nf:\n  <<: *n\n"}),
    ("super.n", {"a.py": "class B:\n n = 111\nclass A(B):\n def f(self): return super().n\n"}),
    ("n", {"a.py": "n = 111\ndef f(n=n): return n\n"}),
    ("n", {"a.py": "n = 111\ndef f():\n def g(n): pass\n return n\n"}),
    ("n", {"a.swift": "let n = 111\nfunc f(n: Int = n) {}\n"}),
    ("n", {"a.go": "package p\nconst n = 111\nfunc f() { if n := 1; n > 0 {}; g(n) }\n"}),
    ("b.n", {"a.js": JS % "() => { const b = require('./b'); b.n }", "b.js": "exports.n = 111"}),
    ("ttl", {"a.py": "days = 111\nttl = timedelta(days=days)\n" + PY("ttl")}),
    ("c", {"a.ts": "const d = {n: 111}, c = {...d, m: g()}\n" + JS % "c.n"}),
    ("b.n", {"a.ts": "import {b} from './i'\n" + JS % "b.n", "i.ts": "export * as b from './b'",
             "b.ts": "export const n = 111"}),
    ("M", {"A.java": "class A { static T M = g(); static { M.put(1, 111); } int f() { M.a(); }}"}),
    ("n", {"app/src/p/A.java": "import q.B;\nclass A extends B { int f() { return n; } }",
           "core/src/o/B.java": "class B { int n = 333; }",
           "core/src/q/B.java": "class B { int n = 111; }"}),
    ("B.n", {"A.kt": "fun f() = B.n\n", "B.java": "class B { static int n = 111; }"}),
    ("n", {"A.kt": "import q.B.Companion.n\nfun f() = n\n",
           "q/B.kt": "class B {\n companion object {\n const val n = 111\n }\n}\n"}),
    ("B.Most", {"X.Web/A.cs": "class A { int f() => B.Most; }",
                "X.Core/B.cs": "class B { const int Most = 111; }"}),
    ("Most", {"X/A.cs": "using static X.B;\nclass A { int f() => Most; }",
              "X/B.cs": "class B { const int Most = 111; }"}),
    ("n", {"Views/A+X.swift": "extension A {\n func f() { g(n) }\n}\n",
           "Model/A.swift": "struct A {\n let n = 111\n}\n"}),
    ("m.N", {"cmd/a.go": 'package p\nimport "example.com/m"\nfunc f() int { return m.N }\n',
             "b.go": "package m\nconst N = 111\n"}),
    ("n", {"A.php": "<?php class A extends B { function f() { return $this->n; } }",
           "B.php": "<?php class B { protected $n = 111; }"}),
    ("E.n", {"a.cc": '#include "a.h"\nusing namespace x;\nint f() { return g(E::n); }\n',
             "a.h": "namespace x { enum class E { n = 111 }; enum class F { n = 333 }; }\n"}),
    ("n", {"A.java": "class A extends X { class I extends Y { int f() { return n; } } }",
           "X.java": "class X { static int n = 111; }", "Y.java": "class Y {}"}),
]
# Here 111 becomes 222, and `f` names no constant that has it.
NOT_CONSTANTS = [
    ("a.py", "n = 111\ndef f():\n  if a:\n    n = 1\n  return n\n"),
    ("a.py", "n = 111\ndef f():\n  return [n for m, n in a]\n"),
    ("a.js", "var n = 111\nfunction f() { if (a) { var n = 1 } return n }"),
    ("a.java", "class A { int n = 111; int f() { return n() + this.n(); } }"),
    ("a.go", "package p\nvar _ T = g(111)\nfunc f() { _ = h() }\n"),
    ("a.py", "import time\nclass A:\n time = type = 111\n def f(self): type(time.time())\n"),
    ("a.py", "n = m = k = 111\ndef f(*n):\n m, _ = n\n with m as k: g(k)\n"),
    ("a.js", "const n = 111\nfunction f() { for (const n of a) g(n) }"),
    ("a.java", "class A { int n = 111, m = 111; void f() { for (int n : a) g(m -> n + m); } }"),
    ("a.kt", "val n = 111\nfun f() = g(n = 1)\n"),
    ("a.cs", "class A { int n = 111; B f() => new B(n: 1) { n = 1 }; }"),
    ("a.java", "class A { int n = 1; void n(int m) { n = 111; } int f() { return n; } }"),
    ("a.py", "n = m = k = 111\ndef f(n):\n m = 1\n for k in n: g(n, m, k)\n"),
    ("a.py", "class A:\n n: int = 111\n def f(self, n: int): return n\n"),
    ("a.js", "const n = 111, m = 111\nfunction f(n) { const m = 1; return n.a + m }"),
    ("a.ts", "const n = 111, m = 111\nfunction f(n: T, {m}: U) { return `${n}` + m }"),
    ("a.go", "package p\nvar n, m = 111, 111\nfunc f(n int) { m := 1; g(n, m) }\n"),
    ("a.java", "class A { int n = 111, m = 111; int f(int n) { int m = 1; return n + m; } }"),
    ("a.kt", 'val n = 111\nval m = 111\nfun f(n: Int) {\n val m = 1\n g("$n", m)\n}\n'),
    ("a.swift", "let n = 111\nlet m = 111\nfunc f(n: Int) {\n let m = 1\n g(n, m)\n}\n"),
    ("a.cs", "class A { int n = 111, m = 111; int f(int n) { var m = 1; return n + m; } }"),
    ("a.c", "int n = 111, m = 111;\nint f(int *n) { int m = 1; return *n + m; }\n"),
    ("a.sh", 'n=111\nf() {\n local n=$1\n echo "$n" $n\n}\n'),
    ("a.js", "const api = {g() {}, n: 111}\n" + JS % "api.g()"),
    ("a.js", "const G = class { n() { return 111 } }\n" + JS % "new G()"),
    ("a.js", "const g = require('./111')\n" + JS % "g()"),
]
CALLS = [
    ("a.jsx", "const g = memo(() => <b>{111}</b>)\n" + JS % "<g/>"),
    ("a.py", "g = lambda: 111\n" + PY("g()")),
    ("a.go", "package a\nvar g = func() int { return 111 }\nfunc f() { g() }\n"),
    ("a.py", "def g(): return 111\ndef h(): return 333\n" + PY("g(h)")),
    ("a.py", "class A:\n def g(self): return 111\n def h(self): return 333\n"
             " def f(self): return self.g(h())\n"),
    ("a.js", "r.g = r.h = function () { return 111 }\nr.f = function () { this.g() }\n"),
    ("a.ts", "const g = () => 111\n" + JS % "g()"),
    ("a.go", "package a\nfunc (s S) g() int { return 111 }\nfunc (t *S) f() { t.g() }\n"),
    ("a.rs", "impl A { fn g() -> u8 { 111 } fn f() -> u8 { Self::g() } }\n"),
    ("a.java", "class A { int g() { return 111; } int f() { return g(); } }"),
    ("a.c", "int g() { return 111; }\nint f() { return g(); }\n"),
    ("a.cpp", "int A::g() { return 111; }\nint A::f() { return g(); }\n"),
    ("a.cs", "class A { int g() => 111; int f() => this.g(); }"),
    ("a.rb", "class A\n  def g = 111\n  def f = g\nend\n"),
    ("a.php", "<?php class A { function g() { return 111; } function f() { $this->g(); } }"),
    ("a.kt", "fun g() = 111\nfun f() = g()\n"),
    ("a.swift", "struct A {\n  func g() -> Int { 111 }\n  func f() { g() }\n}\n"),
    ("a.sh", "g() { echo 111; }\nf() { g a; }\n"),
]
# fmt: on


def after(files, *replacements):
    source = Checkout(files).cite(next(iter(files)), "f")
    return [
        Checkout({path: text.replace(*each) for path, text in files.items()}).says(source)
        for each in replacements
    ]


@pytest.mark.parametrize(("name", "files"), CONSTANTS)
def test_only_a_constant_that_it_names_makes_it_stale(name, files):
    said = after(files, ("111", "222"), ("333", "444"))
    assert said == [f"stale, the constant {name} changed", "current"]


@pytest.mark.parametrize(("path", "text"), CALLS)
def test_a_function_that_it_calls_is_named_and_leaves_it_current(path, text):
    said = after({path: text}, ("111", "222"), ("333", "444"))
    assert said == ["current, it calls g, which changed", "current"]


@pytest.mark.parametrize(("path", "text"), NOT_CONSTANTS)
def test_a_variable_or_a_function_is_not_taken_for_a_constant(path, text):
    assert after({path: text}, ("111", "222")) == ["current"]


@pytest.mark.parametrize(
    ("path", "text", "edit"),
    [
        ("a.kt", "const val N = 1\nfun f() = N\n", ("N =", "N: Int =")),
        ("a.py", "N = 1000\n" + PY("N"), ("1000", "1_000")),
        ("a.kt", "fun f() {\n val x = a + b\n}\n", ("a + b", "(a + b)")),
        ("a.swift", "func f() { if (a) { g() } }\n", ("(a)", "a")),
    ],
)
def test_another_spelling_of_a_value_is_no_change(path, text, edit):
    assert after({path: text}, edit) == ["current"]


def test_a_class_that_no_import_leads_to_is_followed_to_its_new_folder(scene):
    limits = "class Limits { const int Most = 1; }"
    scene.commit({"Web/A.cs": "class A { int f() => Limits.Most; }", "Core/Limits.cs": limits})
    record = scene.cite("Web/A.cs#f")
    scene.commit({"Core/Limits.cs": None, "Shared/Limits.cs": limits})
    assert scene.label(record) == "current"
    scene.commit({"Shared/Limits.cs": limits.replace("1", "2")}, "Allow two")
    (change,) = scene.store.record(record.id).changes
    assert "Allow two" in change.cause
    assert "+class Limits { const int Most = 2; }" in change.diff


def test_a_constant_is_followed_to_a_new_file_that_no_import_leads_to(scene):
    user = "int f() { return MOST; }\n"
    scene.commit({"a.c": "#define MOST 1\n" + user})
    record = scene.cite("a.c#f")
    scene.commit({"a.c": "#include <b.h>\n" + user, "inc/b.h": "#define MOST 1\n"})
    assert scene.label(record) == "current"
    scene.commit({"inc/b.h": "#define MOST 2\n"})
    assert scene.label(record) == "needs-revalidation"


@pytest.mark.parametrize("how", ["edit", "commit"])
def test_a_lost_constant_is_found_again_in_an_uncommitted_file(scene, how):
    declared = "package p\nconst n = 1\n"
    scene.commit({"a.go": "package p\nfunc f() int { return n }\n", "b.go": declared})
    record = scene.cite("a.go#f")
    getattr(scene, how)({"b.go": "package p\n"})
    assert scene.label(record) == "needs-revalidation"
    scene.edit({"c.go": declared})
    assert scene.label(record) == "current"


def test_a_constant_is_known_by_its_value_wherever_it_stands():
    source = Checkout({"a.py": "N = {'a': 1}\n" + PY("N")}).cite("a.py", "f")
    moved = {"a.py": "from b import N\n" + PY("N"), "b.py": 'N: Final = {\n  "a": 1,  # one\n}\n'}
    assert Checkout(moved).says(source) == "current"
    assert Checkout({**moved, "b.py": ""}).says(source) == "stale, the constant N changed"


def test_names_that_are_no_constants_of_the_project_are_not_followed():
    text = "import os\nT = int\nsize = 1\ndef f(a: T):\n    return g(size=a.size, sep=os.sep)\n"
    assert Checkout({"a.py": text}).cite("a.py", "f").fingerprint.code.constants == ()


def test_constants_and_imports_in_a_ring_come_to_an_end():
    files = {
        "a.py": "from b import *\nN = M + 111\n" + PY("N + X"),
        "b.py": "from a import *\nM = N",
    }
    assert after(files, ("111", "222")) == ["stale, the constant N changed"]

"""What each kind of change means, in each language. The symbol `f` is cited."""

import ast
import re
from itertools import product

import pytest

from tests.support.checkout import Checkout

SAME, STALE = "current", "stale"
COMMENTS, TYPES = "current, its comments changed", "stale, only types changed"
BROKEN = "stale, it does not parse"


def says(ending, before, after):
    path = f"a.{ending}"
    return Checkout({path: after}).says(Checkout({path: before}).cite(path, "f"))


# Each body is put in the place of BODY.
FRAMES = {
    "py": "def f(a):\n    BODY\n",
    "js": "function f(a) {\n  BODY\n}\n",
    "jsx": "function f(a) {\n  return BODY\n}\n",
    "ts": "function f(a) {\n  BODY\n}\n",
    "go": "package a\nfunc f(a int) int {\n\tBODY\n}\n",
    "rs": "fn f(a: u8) -> u8 {\n    BODY\n}\n",
    "java": "class A {\n  int f(int a) {\n    BODY\n  }\n}\n",
    "c": "int f(int a) {\n  BODY\n}\n",
    "cpp": "int A::f(int a) {\n  BODY\n}\n",
    "cs": "class A {\n  int f(int a) {\n    BODY\n  }\n}\n",
    "rb": "def f(a)\n  BODY\nend\n",
    "php": "<?php\nfunction f($a) {\n  BODY\n}\n",
    "kt": "fun f(a: Int): Int {\n  BODY\n}\n",
    "swift": "func f(a: Int) -> Int {\n  BODY\n}\n",
    "sh": "f() {\n  BODY\n}\n",
    "yml": "f:\n  BODY\nother: 1\n",
    "toml": "[f]\nBODY\n[other]\n",
    "json": '{"f": BODY, "other": 1}\n',
}
# fmt: off
BODIES = [
    ("py", "return g('a', b)", 'return g(\n        "a",\n        b,\n    )', SAME),
    ("py", "return a, 1", "return (\n        a,\n        1,\n    )", SAME),
    ("py", "x = a + \\\n 1; y = 2", "x = (a\n + 1)\n    y = 2", SAME),
    ("py", "x = u'it\\'s' 'a{'", 'x = "it\'sa{"', SAME),
    ("py", "x = 'a{' f'{a+1}'", 'x = f"a{{{a + 1}"', SAME),
    ("py", "x = 0XAB, 1E+5, 1., .5", "x = 0xab, 1e5, 1.0, 0.5", SAME),
    ("py", "with a as b, c as d: pass", "with (\n a as b,\n c as d,\n):\n        pass", SAME),
    ("py", "return a", '"""Gives a."""\n    return a  # as it is', COMMENTS),
    ("py", "x: int = a", "x: int | None = a", TYPES),
    ("py", "x = a", "x = a  # type: int", TYPES),
    ("py", "return a,", "return a", STALE),
    ("py", "return (a,)", "return (a)", STALE),
    ("py", "return b[a,]", "return b[a]", STALE),
    ("py", "return g((a, b))", "return g(a, b)", STALE),
    ("py", "return a", "return\n    a", STALE),
    ("py", "if a:\n        g()\n        h()", "if a:\n        g()\n    h()", STALE),
    ("py", "g()\n    h()", "g()\n      h()", STALE),
    ("py", "x = 'a b'", "x = 'a  b'", STALE),
    ("py", "x = '''a\n    b'''", "x = '''a\n     b'''", STALE),
    ("py", "x = '\\n'", "x = r'\\n'", STALE),
    ("py", "x = 'a'", "x = b'a'", STALE),
    ("py", "x = '{a}'", "x = f'{a}'", STALE),
    ("py", "x = f'{a=}'", "x = f'{a = }'", STALE),
    ("py", "x = f'{a:d}'", "x = f'{a: d}'", STALE),
    ("py", "x = '\\1' '2'", "x = '\\12'", STALE),
    ("py", "x = 1.0", "x = 1", STALE),
    ("py", "x = 10.0", "x = 1.0", STALE),
    ("py", "x = ['a', 'b']", "x = ['a' 'b']", STALE),
    ("py", "return a", "return (a", BROKEN),
    ("js", "const g = x => ({'k': 'v',}); new G", 'const g = (x) => ({ k: "v" })\n  new G()', SAME),
    ("js", "return a && b || c", "return (\n (a && b) ||\n c\n);", SAME),
    ("js", "return `a${ b }`", "return `a${b}`;", SAME),
    ("js", "return a", "/* as it is */ return a", COMMENTS),
    ("js", "return g()", "return /*#__PURE__*/ g()", STALE),
    ("js", "return a", "return\n  a", STALE),
    ("js", "g();\n  [a].h()", "g()\n  [a].h()", STALE),
    ("js", "if (a) g()", "if (a); g()", STALE),
    ("js", "for (a;;) {}", "for (;a;) {}", STALE),
    ("js", "return [a,]", "return [a,,]", STALE),
    ("js", "return []", "return [,]", STALE),
    ("js", "return a?.b.c", "return (a?.b).c", STALE),
    ("js", "return new (g())", "return new g()", STALE),
    ("js", "return `a b`", "return `a  b`", STALE),
    ("js", "return '${a}'", "return `${a}`", STALE),
    ("js", "return /a b/", "return /a  b/", STALE),
    ("js", "return /a/", "return / a/", STALE),
    ("js", "return /a/ig", "return /a/gi", SAME),
    ("jsx", "<p k='v'>a b <i/></p>", '(\n<p k="v">\n  a\n  b{" "}\n  <i />\n</p>\n);', SAME),
    ("jsx", "<p>a <i/></p>", "<p>a\n<i/></p>", STALE),
    ("jsx", "<p><b/> <i/></p>", "<p><b/><i/></p>", STALE),
    ("ts", "let x: {k: 1, l: 'a' | 'b'}", 'let x: {\n k: 1;\n l:\n | "a"\n | "b";\n};', SAME),
    ("ts", "const x = g(a)", "const x: X = g<X>(a!) as X", TYPES),
    ("go", "if (a>1) { g(a); }; return a", "if a > 1 {\n g(\n a,\n )\n }\n return a", SAME),
    ("go", "return a", "// As it is.\n\treturn a", COMMENTS),
    ("go", "return a", "return\n\ta", STALE),
    ("go", "g(`a b`)", "g(`a  b`)", STALE),
    ("rs", "match a { 1 => g(|x| x), _ => return }",
     "match a {\n 1 => { g(|x| { x }) }\n _ => { return; }\n}", SAME),
    ("rs", "m!(a, b)", "m!(\n a,\n b,\n)", SAME),
    ("rs", "let x: u8 = a; x", "let x = a; x", TYPES),
    ("rs", "g(a)", "g(a);", STALE),
    ("rs", "(a,)", "(a)", STALE),
    ("rs", "m!(b, (a,))", "m!(b, (a))", STALE),
    ("rs", "(a.b)()", "a.b()", STALE),
    ("java", "return g(x -> x, a && b || c);", "return g(\n (x) -> x,\n (a && b) || c\n);", SAME),
    ("java", 'g("""\n a\n """);', 'g("""\n     a\n     """);', SAME),
    ("java", 'g("""\n a\n """);', 'g("""\n  a\n """);', STALE),
    ("java", "int x = a;", "long x = a;", TYPES),
    ("c", 'char*s="a b"; int x[]={1,}; return(a);',
     'char *s = "a "\n"b";\nint x[] = {1};\nreturn a;', SAME),
    ("c", "#  define X(a) a+1\n", "#define X(a) \\\n  a + 1\n", SAME),
    ("c", "#define X(a) a\n", "#define X (a) a\n", STALE),
    ("c", "return a + +b;", "return a++ + b;", STALE),
    ("c", "g(1\n#if A\n, 2\n#endif\n);", "g(1\n#if B\n, 2\n#endif\n);", STALE),
    ("c", "g(1\n#if A\n,2\n#endif\n);", "g(1\n#  if A // x\n, 2\n#  endif\n);", COMMENTS),
    ("c", "M((a, b));", "M(a, b);", STALE),
    ("c", 'each(a) { g("a b"); }', 'each(a) { g("a  b"); }', STALE),
    ("cpp", "std::vector<std::vector<int> > v;", "std::vector<std::vector<int>> v; // x", COMMENTS),
    ("cpp", 'g(R"(a b)");', 'g(R"(a  b)");', STALE),
    ("cs", "if (a > 1) { return g(a); }", "if (a > 1)\n{\n return g(\n a);\n}", SAME),
    ("cs", 'g($"{a:x y}");', 'g($"{a:x  y}");', STALE),
    ("cs", 'g(a + "b c d");', 'g(a + "b " +\n"c " + "d");', SAME),
    ("cs", 'g(a + "bc");', 'g(a + "b" + "c".D);', STALE),
    ("cs", 'g("a", "b");', 'g("a" + "b");', STALE),
    ("cs", "\n#if A\ng();\n#else\nh(1,2);\n#endif", "\n#if A\ng();\n#else\nh(1, 2);\n#endif", SAME),
    ("cs", "g(typeof(int[,]));", "g(typeof(int[]));", STALE),
    ("rb", "g('a', [1]); h", 'g(\n "a",\n [1,],\n)\n  h', SAME),
    ("rb", "g '#{a}'", 'g "#{a}"', STALE),
    ("rb", "g a", "g\n  a", STALE),
    ("rb", "g { |a| a }", "g { |a,| a }", STALE),
    ("rb", "g(<<~E)\n a b\n E", "g(<<~E)\n a  b\n E", STALE),
    ("php", "return g('a', new G);", 'return g(\n "a",\n new G(),\n);', SAME),
    ("php", "return '$a';", 'return "$a";', STALE),
    ("php", "return 'A\\B$';", 'return "A\\B$";', SAME),
    ("php", "return 'a\\n';", 'return "a\\n";', STALE),
    ("kt", "g(a); return h(a)", "g(a)\n  return h(\n a,\n)", SAME),
    ("kt", "return a - b", "return a\n  - b", STALE),
    ("kt", 'g("a b")', 'g("a  b")', STALE),
    ("swift", "g(a); return h(a: a)", "g(a)\n  return h(\n a: a\n)", SAME),
    ("swift", 'g("\\(a) \\(b)")', 'g("\\(a)  \\(b)")', STALE),
    ("swift", 'g("""\n a\n\n b\n """)', 'g("""\n a\n   \n b\n """)', STALE),
    ("sh", "if a; then b `c` d; fi", "if a\n  then\n    b $(c) \\\n d\n  fi", SAME),
    ("sh", "a; b", "a b", STALE),
    ("sh", "a $b$c", "a $b $c", STALE),
    ("sh", 'a "$b"', "a '$b'", STALE),
    ("sh", 'a "$b"', "a $b", STALE),
    ("sh", 'a "$b $c"', 'a "$b  $c"', STALE),
    ("sh", "a 2>b", "a 2 >b", STALE),
    ("sh", "a ${b:-c}", "a ${b:- c}", STALE),
    ("yml", "a: ['x',y]\n  b: |\n    t", 'a: [ "x", y ]  # c\n  b: |\n      t', COMMENTS),
    ("yml", "a:\n    b: 1\n    c: 1", "a:\n    b: 1\n  c: 1", STALE),
    ("yml", "a: 1", 'a: "1"', STALE),
    ("yml", "a: |\n    t\n    u", "a: |\n    t\n     u", STALE),
    ("toml", "a=['x']", 'a = [\n  "x",\n]', SAME),
    ("toml", "a = 1", "a = 1\n[f.more]", STALE),
    ("json", '{"a":[1,2]}', '{\n "a": [\n 1,\n 2\n ]\n}', SAME),
    ("json", '"a b"', '"a  b"', STALE),
]
PY, JS = "def f():\n    return 1\n", "function f() {\n  return 1\n}\n"
GO = "package a\n\nconst (\n\te = iota\n\tf\n)\n"
FILES = [
    ("js", f"g();\n{JS}", f"g(); /* off\n{JS}*/\n", STALE),
    ("js", JS, f"const text = `\n{JS}`\n", STALE),
    ("js", JS, f"g(); /* off\n{JS}", BROKEN),
    ("js", JS, f"{JS}function g() {{ return 1 +; }}\n", SAME),
    ("js", JS, f"/** Gives one. */\n{JS}", COMMENTS),
    ("js", JS, f"// A licence.\n\n{JS}", SAME),
    ("js", JS, f"export {JS}", STALE),
    ("js", "const e = 1,\n  f = 2\n", "const e = 5,\n  f = 2\n", SAME),
    ("js", "const e = 1,\n  f = 2\n", "let e = 1,\n  f = 2\n", STALE),
    ("py", PY, f'x = """\n{PY}', BROKEN),
    ("py", PY, f"<<<<<<< HEAD\n{PY}=======\n>>>>>>> topic\n", BROKEN),
    ("py", PY, f"{PY}    g(((\n", BROKEN),
    ("py", "f = 1\n", "if DEBUG:\n    f = 1\n", STALE),
    ("py", "class f():\n    x = 1\n", "class f:\n    x = 1\n", SAME),
    ("py", "def f(a, b=1):\n    pass\n", "def f(a: A, b: int = 1) -> B:\n    pass\n", TYPES),
    ("py", f"{PY}x = 1\n{PY}", f"{PY}x = 2\n{PY}", SAME),
    ("py", f"{PY}x = 1\n{PY}", f"{PY}x = 1\n{PY.replace('1', '2')}", STALE),
    ("go", "package a\n\n//go:embed a\nvar f string\n", "package a\n\n//go:embed b\nvar f string\n",
     STALE),
    ("go", GO, GO.replace("\tf", "\tnew\n\tf"), STALE),
    ("go", GO, GO.replace("\tf", "\tf\n\tnew"), SAME),
    ("rs", "fn f() {}\n", "#[cfg(test)]\n/// Docs.\nfn f() {}\n", STALE),
    ("c", "int f() {}\n", "#if 0\nint f() {}\n#endif\n", STALE),
    ("cs", "class A {\nvoid f() {}\n}\n", "class A {\n#if false\nvoid f() {}\n#endif\n}\n", STALE),
    ("js", "var e = f = g()\n", "var e = (f = g())\n", SAME),
    ("c", "int f() {}\n", "int f();\nint g;\nint f() {}\n", SAME),
    ("h", "class MY_API f {\n  int n;\n};\n", "class f {\n  int n;\n};\n", STALE),
    ("h", "class MY_API A {\n  void f() LOCKS_OUT(a) {}\n};\n",
     "class A {\n  void f()\n  LOCKS_OUT( a ) {}\n};\n", SAME),
    ("h", "class A {\n  void f() LOCKS_OUT(a);\n};\n",
     "class A {\n  void f() LOCKS_OUT(b);\n};\n", STALE),
    ("c", "int f() { return DO_IT(1); }\n", "int f() { return DO_IT(2); }\n", STALE),
    ("c", "enum { e, f };\n", "enum { e = 0, d, f };\n", STALE),
    ("rb", "f = 1\ndef f = <<~E\n a\nE\n", "f = 1\ndef f = <<~E\n b\nE\n", STALE),
    ("rb", "class A\n  def f\n    1\n  end\nend\n", "class A\n  def f\n    1\nend\n", BROKEN),
    ("js", "class A {\n  f() {\n    g()\n  }\n}\n", "class A {\n  f() {\n    g()\n}\n", BROKEN),
    ("php", "<?php\n/** @Route(\"/a\") */\nfunction f() {}\n",
     "<?php\n/** @Route(\"/b\") */\nfunction f() {}\n", STALE),
]
# «Before¦after». Each changes what `f` does, if mostly from outside it.
EDITS = [
    ("rb", "def f = «\"#{a}\"¦'#{a}'»"),
    ("rb", "def f = «\"#@a\"¦'#@a'»"),
    ("kt", 'fun f() = "${a}«¦ »$b"'),
    ("kt", 'fun f() = "«¦\\»${a}"'),
    ("py", r"f = '\x41«B¦b»'"),
    ("js", r"f = '\u00e9«A¦a»'"),
    ("js", "const f = () => «({ a })¦{ a }»"),
    ("go", "package a\nfunc f() { switch g()«;¦» { case true: } }"),
    ("sh", "f() { a \"«\\¦»'\"; }"),
    ("sh", "f() {\n  cat <<-E\n\t«¦ »a\nE\n}"),
    ("sh", "f() {\n  cat <<E\n«¦ »a\nE\n}"),
    ("yml", "f: |2\n  «¦ »a\n"),
    ("py", "if version >= «9¦12»:\n    f = 1\nelse:\n    f = 2\n"),
    ("py", "if «¦not »a:\n    class A:\n        def f(): pass\n"),
    ("js", "if («¦!»a) { function f() {} }"),
    ("php", "<?php «¦if (false) {» function f() {} «¦}»"),
    ("rb", "def f; end«¦ if false»\n"),
    ("rb", "class A\n«¦class << self\n»def f; end\n«¦end\n»end"),
    ("go", "«¦//go:build ignore\n\n»package a\nfunc f() {}"),
    ("rs", "«¦#[cfg(test)]\n»impl A { fn f() {} }"),
    ("c", "«¦#ifdef NEVER\n»int f() {}\n«¦#endif\n»"),
    ("c", "#if «A¦B»\n#else\nint f() {}\n#endif\n"),
    ("swift", "#if «A¦B»\nfunc f() {}\n#endif\n"),
    ("cs", "class A {\n#if X\nint g() => 1;\n#else\nint f() => «1¦2»;\n#endif\n}"),
    ("cs", "class A {\n#if X\n#elif «Y¦Z» // z\nint f() => 1;\n#endif\n}"),
    ("cs", "class A {\nint f()\n#if X\n=> 1;\n#else\n=> «1¦2»;\n#endif\n}"),
    ("c", "#define f(a) g(a); /* g */ \\\n  h(«1¦2»);\n"),
    ("py", "f = [1]\nf.append(«1¦2»)\n"),
    ("py", "N = {}\nN['a'] = «1¦2»\ndef f(): return N\n"),
    ("py", "N = «1¦2»\ndef g():\n N[0] = 1\n def f(): return N\n"),
    ("py", "«A, N¦N, A» = 1, 2\ndef f(): return N\n"),
    ("py", "N = 1\nN «+¦-»= 1\ndef f(): return N\n"),
    ("py", "MOST = «1¦2»\ndef f(a: Annotated[int, Max(MOST)]): pass\n"),
    ("js", "const [N] = [«1¦2»]\nfunction f() { return N }"),
    ("js", "const {N = «1¦2»} = env\nfunction f() { return N }"),
    ("go", "package a\nconst A, N = 1, «2¦3»\nfunc f() int { return N }"),
    ("rs", "const N: usize = «1¦2»;\nfn f(a: [u8; N]) {}"),
    ("rs", "enum E { A = «1¦2» }\nfn f() -> u8 { E::A as u8 }"),
    ("rs", "#[cfg(«unix¦windows»)]\nconst N: u8 = 1;\nfn f() -> u8 { N }"),
    ("java", "class A { static final int N; static { N = «1¦2»; } int f() { return N; } }"),
    ("java", "interface I { int N = «1¦2»; }\nclass A implements I { int f() { return N; } }"),
    ("c", "const int N[«1¦2»] = {0};\nint f() { return sizeof N; }"),
    ("cpp", "constexpr int N = «1¦2»;\nvoid f() { std::array<int, N> a; }"),
    ("cs", "class A { static int N => «1¦2»; int f() => N; }"),
    ("rb", "N ||= «1¦2»\ndef f\n  ::N\nend"),
    ("rb", "A, N = 1, «2¦3»\ndef f = N"),
    ("php", "<?php class B { const N = «1¦2»; } class A { function f() { return parent::N; } }"),
    ("kt", "val N by lazy { «1¦2» }\nfun f() = N"),
    ("swift", "struct A {\n static var n: Int { «1¦2» }\n func f() { g(Self.n) }\n}"),
    ("sh", ': "${N:=«1¦2»}"\nf() { echo $N; }'),
    ("kt", "const val N = «1¦2»\nfun f() = when (a) {\n  1 -> N\n  else -> 0\n}\n"),
    ("java", "class A { static final int N = «1¦2»; void f() { g(x -> N); } }"),
    ("py", "if a:\n  f = 0\nelif «b¦c»:\n  pass\nelse:\n  f = 1\n"),
    ("py", "class A:\n  MOST = «1¦2»\n  def f(self): return self.__class__.MOST\n"),
    ("rs", "const N: usize = «1¦2»;\nfn f(a: A<N>) {}"),
    ("php", "<?php function f() { «(G)¦G»(); }"),
    ("ts", "const f = «(a?.b)¦a?.b»!.c"),
    ("js", r"const f = g`«\'¦'»`"),
    ("jsx", r"""const f = <p a='«\"¦"»'/>"""),
    ("js", "function f() { «'use strict'¦('use strict')» }"),
    ("py", r"f = b'\u00«E¦e»9'"),
    ("yml", "f: |+\n  a\n«¦\n»g: 1\n"),
    ("yml", "f:\n  a: >+\n    b\n«¦\n»  c: 1\n"),
    ("yml", "f: |2+\n  a\n«¦\n»"),
    ("swift", "func f() { x = a -«¦ »b }"),
    ("swift", "func f() { x = a«¦ »!= b }"),
    ("toml", "[[t]]\nn = 1\n«f = 1\n¦»[[t]]\nn = 2\n«¦f = 1\n»"),
    ("toml", "[[t]]\n«[t.f]\n¦»[[t]]\n«¦[t.f]\n»"),
    ("rs", "fn f() -> u8 { if a { 1 } else { 2 }«¦;» }"),
    ("rs", "fn f() -> u8 { { g() }«¦;» }"),
    ("java", "class A { void f() { // a«¦\\u000a g();»\n} }"),
    ("cpp", "decltype(auto) f() { return «(a)¦a»; }"),
    ("sh", "f() {\n  a b«¦ »\\\nc\n}"),
    ("py", "class A:\n  n = «1¦2»\n  def f(self): return type(self).n\n"),
    ("py", "class A:\n  n = «1¦2»\n  def f(self): return self.__class__.n\n"),
    ("py", "class E(Enum):\n«¦  A = auto()\n»  N = auto()\ndef f(): return E.N.value\n"),
    ("java", "enum E { A, «¦B, »N }\nclass A { int f() { return E.N.ordinal(); } }"),
    ("kt", "enum class E { A, «¦B, »N }\nfun f() = E.N.ordinal\n"),
    ("rs", "enum E { A = «1¦2», N }\nfn f() -> u8 { E::N as u8 }"),
    ("swift", "enum E: Int { case a = «1¦2», n }\nfunc f() { g(E.n.rawValue) }"),
    ("swift", "enum E: Int {\n«¦case a\n»case n\n}\nfunc f() { g(E.n.rawValue) }"),
    ("rs", "lazy_static! { static ref N: u8 = «1¦2»; }\nfn f() -> u8 { *N }"),
    ("go", "package a\n//go:embed «a¦b»\nvar n string\nfunc f() { g(n) }"),
    ("go", "package a\nvar (\n//go:embed «a¦b»\nn string\n)\nfunc f() { g(n) }"),
    ("py", "n = «1¦2»\nm = max(n, 3)\ndef f(): return m\n"),
    ("py", "def f(): pass\n«¦del g, f\n»"),
    ("py", "def f(): pass\n«¦from b import f\n»"),
    ("py", "def f(): pass\n«¦import b as f\n»"),
    ("rs", "impl «X¦Y» for A { fn f() {} }"),
    ("c", "const «int¦double» N = 1;\nint f() { return N / 2; }"),
    ("java", "class A { static final «int¦long» M = 1, N = 1; int f() { return N; } }"),
    ("go", "package a\nconst N «¦float64» = 1\nfunc f() { g(N / 2) }"),
    ("rs", "const N: «u8¦u16» = 1;\nfn f() { g(N) }"),
    ("js", "const C = {n: 1«¦, ...more»}\nfunction f() { return C.n }"),
    ("js", "const D = {a: «1¦2»}, C = {a: {n: 1}, ...D}\nfunction f() { return C.a.n }"),
    ("js", "const N = []\nN.push(«1¦2»)\nfunction f() { return N }"),
    ("js", "const N = {}\nN['a'] = «1¦2»\nfunction f() { return N }"),
    ("js", "const N = {}\nObject.assign(N, {a: «1¦2»})\nfunction f() { return N }"),
    ("rb", "N = []\nN << «1¦2»\ndef f = N"),
    ("cs", "class A { static readonly int N; static A() { N = «1¦2»; } int f() => N; }"),
    ("kt", "object A {\n val n: Int\n init { n = «1¦2» }\n fun f() = n\n}"),
    ("go", "package a\nvar n int\nfunc init() { n = «1¦2» }\nfunc f() { g(n) }"),
    ("java", "enum E { A(1), «¦B(2), »N(3) }\nclass A { int f() { return E.N.ordinal(); } }"),
    ("java", "enum E { A(1), «¦B(2), »f(3) }"),
    ("kt", "enum class E { A(1), «¦B(2), »N(3) }\nfun f() = E.N.ordinal\n"),
    ("java", "class A { static int n = «1¦2»; int f() { return n; } }"),
    ("cs", "class A { int n = «1¦2»; int f() => n; }"),
    ("cs", "class A { int N { get; } = «1¦2»; int f() => N; }"),
    ("kt", "var n = «1¦2»\nfun f() = n"),
    ("swift", "var n = «1¦2»\nfunc f() { g(n) }"),
    ("php", "<?php class A { private $n = «1¦2»; function f() { return $this->n; } }"),
    ("php", "<?php class A { static $n = «1¦2»; function f() { return self::$n; } }"),
    ("py", "from lib import *\n«¦N = 1\n»def f(): return N\n"),
    ("py", "N = «1¦2»\nclass A:\n  N = N\n  def f(self): return self.N\n"),
    ("py", "N = «1¦2»\ndef f(a: Annotated[int, Max(N)]): pass\n"),
    ("py", "class B:\n n = 1\nclass C:\n n = 2\nclass A(«B¦C»):\n def f(self): return self.n\n"),
    ("js", "function f() { «(function () {})()¦function () {}()» }"),
    ("go", "package a\nfunc f() {\n g()\n // Output: «1¦2»\n}"),
    ("go", "package a\nfunc f() {\n g()\n // Output:\n // 1\n // «2¦3»\n}"),
    ("rb", "«¦# frozen_string_literal: true\n\n»def f\n  a = ''\n  a << 'b'\nend\n"),
    ("rb", "class A\n«¦private\n»def g; end\ndef f; end\nend"),
    ("rb", "class A\ndef f; end\n«¦private :g, :f\n»end"),
    ("cpp", "class A {\n«public¦private»:\n int g();\n int f() {}\n};"),
    ("cpp", "int f(int a = «1¦2»);\nint g;\nint f(int a) {}"),
    ("swift", "extension A «¦where T: B »{ func f() {} }"),
    ("sh", "«¦false && »f() { a; }"),
    ("yml", r"""f: «'a\n'¦"a\n"»"""),
    ("swift", "func f() { g(«()¦[]») }"),
    ("java", "class A { «@X @Y¦@Y @X» void f() {} }"),
    ("php", "<?php function f() { return «array¦»(1); }"),
    ("rb", 'def f = "a«¦ »#{g(1)}"'),
    ("rb", "def f\n  g <<-E\n«¦ » a\n  E\nend\n"),
    ("rb", "def f\n  g <<~E\n  a\n«¦ »  b\n  E\nend\n"),
    ("c", r'#define f g("\x1«" "¦»2")' + "\n"),
    ("c", '#define f g("a"«,¦» "b")\n'),
    ("kt", "class f {\n // Makes the class anew\n constructor(a: Int) { g(«1¦2») }\n}\n"),
    ("swift", "func f() {\n  // An early return\n   g(«1¦2»)\n}"),
    ("ts", "type f = {\n  (): A // plain\n  <U>(a: «U¦V»): U\n}"),
    ("js", "function f() {}\nexport { «f, ¦»g }"),
    ("yml", "f: «'no'¦no»"),
    ("kt", 'fun f() = """\n |«¦ »a\n""".trimMargin()'),
    ("kt", 'fun f() = """\n«¦ » |a\n""".trim()'),
    ("kt", 'fun f() = """\n a\n«¦ » b\n""".trimIndent()'),
    ("swift", "func f() {\n switch a {\n#if «A¦B»\n case 1: g()\n#endif\n default: h()\n }\n}"),
    ("swift", "func f() {\n#if A\n g()\n«#endif\n h()¦ h()\n#endif»\n}"),
    ("cc", "namespace n { enum E { kN = «1¦2» }; }\nint f() { return n::kN; }"),
    ("cc", "int g(,;\n) ) namespace n {\nenum { kMost = «1¦2», };\n}\nint f() { return kMost; }"),
    ("c", "int f() {\nLOG_IT(int, «1¦2»);\n}"),
    ("cs", r'class A { void f() { g(«@¦»"a\n"); } }'),
    ("cs", 'class A { void f() { g(«("a" + "b")¦"a" + "b"».C); } }'),
    ("php", "<?php class A { const N = «1¦2»; function f() { return 'a' . self::N . 'b'; } }"),
    ("php", "<?php const M = 1, N = «1¦2»; function f() { return M . N; }"),
    ("rb", "class A\n «¦memoize »def f; end\nend"),
    ("cs", "class A : /* */ B { const int N = «1¦2»; int f() => N + m; }"),
    ("sh", 'a || true ${N:=«1¦2»}\nf() { echo $N; }'),
    ("sh", "case $a in «b¦c») f=1 ;; esac"),
]
HARMLESS_EDITS = [
    ("sh", "case $a in «(¦»b) f=1 ;; esac"),
    ("sh", "f() { case $a in «(¦»b) c ;; esac; }"),
    ("php", "<?php class A { private $n = «1¦2»; function f($n) { $this->n = $n; } }"),
    ("kt", "fun <A, B«¦,\n»> f() = 1\n"),
    ("cs", 'class A { void f() { g(«"ab"¦("a" + "b")», «@"cd"¦@"c" + @"d"»); } }'),
    ("cc", 'DEFINE_FLAG(bool, a, «1¦2», "b");\nDEFINE_FLAG(int, c, 1, "d");\nnamespace n {\n'
           "enum { kN = 1 };\nint f() { return kN; }\n}"),
    ("swift", "func f() {\n switch a {\n«¦  »#if A\n case 1: g()\n#endif\n default: h()\n }\n}"),
    ("kt", 'fun f() = """\n«¦  »|a\n«¦  »| b«\n  ¦»"""«¦\n  ».trimMargin()'),
    ("kt", 'fun f() = """\n«¦  »a\n«¦  » b\n""".trimIndent()'),
    ("yml", "f: «'actions/checkout@v4'¦actions/checkout@v4»"),
    ("js", "function f() {}\nexport { f«, g¦» }"),
    ("php", "<?php function f() { «list($a) = array(1)¦[$a] = [1,]»; }"),
    ("rb", 'def f = "a #{g(«1¦ 1 »)}"'),
    ("rb", "def f\n  g <<-E\n a\n«¦  »  E\nend\n"),
    ("rb", "def f\n  g <<~E\n«¦  »  a\n«¦  »   b\n  E\nend\n"),
    ("c", '#define f g("a «¦" \\\n  "»b")\n'),
    ("kt", "// class A { val n = 1 }\nfun f() = g(dynamic.a,« ¦\n»1)\n"),
    ("swift", "func f() {\n  return« ¦\n    »() as? A\n}"),
    ("ts", "interface I {\n\t<R>(r: R): C<R>\n\n\t/** b */\n\t<S>(\nr: S\n): S\n}\nlet f =«¦ »1"),
    ("swift", "func f() -> Int {\n return« ¦\n  »a + 0x«ffff¦ff_ff» }"),
    ("kt", "enum class f { A, B«,\n¦»;\n fun g() {}\n}"),
    ("kt", "fun f() = when (a) {\n is A, is B«¦,» -> 1\n}"),
    ("kt", 'fun f() = "a ${«¦\n  »g(1)}"'),
    ("java", "enum f { A, B«,¦»; }"),
    ("rb", 'def f = "a #{g(«\'b\'¦"b"»)}" + «"#a"¦\'#a\'»'),
    ("yml", r"""f: «'it''s "a\b"'¦"it's \"a\\b\""»"""),
    ("java", "class A { «final static public¦public static final» void f() {} }"),
    ("kt", "class f<T>«\n@Inject\ninternal¦ @Inject internal» constructor(val a: T) {\n}\n"),
    ("kt", "class f {\n companion object {« ¦\n»const val N = 1« ¦\n»}\n fun g() = N\n}\n"),
    ("swift", "func f() { g(.success(()),«¦ »a: ()) }"),
    ("ts", "type f = {\n  (): A«¦;»\n  <U>(a: U): U\n}"),
    ("js", r"const f = `«\'¦'»`"),
    ("yml", "f: |\n  a\n«¦\n»g: 1\n"),
    ("yml", "f:\n  a: |+\n«¦  »    b\n\ng: 1\n"),
    ("yml", "f: 'a'«¦ # b»\ng: 1\n"),
    ("swift", "func f() { x = a«-¦ - »b« ¦\n  »+ c }"),
    ("toml", "[[t]]\nf = 1\n«¦[[t]]\nn = 2\n»"),
    ("rs", "fn f() { g();«;¦» }"),
    ("sh", "f() {\n  a b «¦\\\n»c\n}"),
    ("py", "class E(StrEnum):\n«¦  A = auto()\n»  N = auto()\ndef f(): return E.N\n"),
    ("java", "enum E { A, «¦B, »N }\nclass A { E f() { return E.N; } }"),
    ("rs", "enum E { A, «¦B, »N }\nfn f() -> E { E::N }"),
    ("swift", "enum E: String {\n«¦case a\n»case n\n}\nfunc f() { g(E.n.rawValue) }"),
    ("rs", "lazy_static! { static ref N: u8 = 1; static ref M: u8 = «1¦2»; }\nfn f() { *N }"),
    ("py", "«¦from b import f\n»def f(): pass\ndef g():\n  «pass¦from b import f»\n"),
    ("rs", "impl «fmt::¦»Display for A { fn f() {} }"),
    ("sh", "IFS=«a¦b»\nf() { IFS= read x; }"),
    ("py", "if «a=='b'¦(a == \"b\")»:\n    f = 1\n"),
    ("h", "#ifndef «A¦B»_H\n// Guard.\n#define «A¦B»_H\nint f() {}\n#endif\n"),
    ("h", '«¦#ifdef __cplusplus\nextern "C" {\n#endif\n»int f() {}\n'),
    ("c", "#«if A&&B¦  if A && \\\n B /* both */»\nint f() {}\n#endif\n"),
    ("c", "«¦/*\n#if A\n*/\n\n»int f() {}\n"),
    ("cs", "class A {\n#if X\nint g() => «1¦2»;\n#else\nint f() => 1;\n#endif\n}"),
    ("rs", "«¦#[allow(unused)]\n»impl A { fn f() {} }"),
    ("sh", "f() {\n  cat <<-E\n«¦\t»a\n«¦\t» b\nE\n}"),
    ("java", "class A { static final «List¦Collection»<B> N = g(); int f() { return N; } }"),
    ("ts", "const N«¦: number» = 1\nfunction f() { return N }"),
    ("js", "const C = {«¦...more, »n: 1}\nfunction f() { return C.n }"),
    ("js", "function f() { «(function () {}())¦(function () {})()» }"),
    ("java", "enum E { A(1), «¦B(2), »N(3) }\nclass A { E f() { return E.N; } }"),
    ("java", "enum E { A(«1¦2»), f(3) }"),
    ("go", "package a\nfunc f() {\n // «One¦Two».\n g()\n // Output: 1\n}"),
    ("rb", "«¦# frozen_string_literal: true\n\n»def f\n  a = []\n  a << 'b'\nend\n"),
    ("rb", "class A\n«¦private\ndef g; end\npublic\n»def f; end\n«¦private\n»end"),
    ("py", "T = TypeVar(«'T'¦'U'»)\ndef f(a: T): pass\n"),
]
# fmt: on


@pytest.mark.parametrize(("ending", "edit"), EDITS + HARMLESS_EDITS)
def test_what_decides_its_behaviour_counts_and_nothing_else(ending, edit):
    said = says(ending, *(re.sub("(?s)«(.*?)¦(.*?)»", side, edit) for side in (r"\1", r"\2")))
    assert said.partition(",")[0] == (STALE if (ending, edit) in EDITS else SAME)


@pytest.mark.parametrize(("ending", "before", "after", "expected"), BODIES)
def test_a_change_to_its_body(ending, before, after, expected):
    before, after = (FRAMES[ending].replace("BODY", each) for each in (before, after))
    assert says(ending, before, after) == expected


@pytest.mark.parametrize(("ending", "before", "after", "expected"), FILES)
def test_a_change_around_it(ending, before, after, expected):
    assert says(ending, before, after) == expected


def test_an_operator_of_swift_is_cited_by_its_sign():
    text = "struct A {\n static func < (a: A, b: A) -> Bool { true }\n}\n"
    assert Checkout({"a.swift": text}).cite("a.swift", "<").symbol == "A.<"


def test_a_macro_that_confuses_the_parser_loses_no_method():
    code = "class %sA {\n  int f() { return 1; }\n};\n"
    said = [
        says("h", code % "", each)
        for each in (code % "API() ", (code % "API() ").replace("1", "2"))
    ]
    assert said == [SAME, STALE]


def test_brackets_are_layout_only_where_python_says_so():
    binary = "| ^ & << + * ** < and or in".split()
    shapes = [(f"(a {o} b) {p} c", f"a {o} (b {p} c)") for o, p in product(binary, binary)]
    # These mean the same with brackets, though `ast` keeps them apart.
    shapes = [each for each in shapes if each[0].count("and") < 2 and each[0].count("or") < 2]
    for sign, o in product(["-", "not ", "await ", "lambda: ", "c if d else "], binary):
        shapes += [(f"({sign}a) {o} b", f"{sign}(a {o} b)")]
    shapes += [("(await a).b", "await (a.b)"), ("[*(a or b)]", "[*(a.b)]", "[*(a + b)]")]
    for code in (each for shape in shapes for each in shape):
        bare = code.replace("(", "").replace(")", "")
        try:
            is_same = ast.dump(ast.parse(code)) == ast.dump(ast.parse(bare))
        except SyntaxError:
            is_same = False
        assert is_same or says("py", f"f = {code}\n", f"f = {bare}\n") != SAME, code


# From loosest to tightest, by each language's reference.
RANKS = {
    "js": "|| && | ^ & == < << + *",
    "ts": "|| && | ^ & == < << + *",
    "java": "|| && | ^ & == < << + *",
    "php": "or and ?? || && | ^ & == < . << + *",
    "go": "|| && ==,< |,^,+ &,<<,*",
    "rs": "|| && == | ^ & << + *",
}


@pytest.mark.parametrize("ending", RANKS)
def test_brackets_that_change_precedence_are_never_layout(ending):
    ranks = {o: n for n, level in enumerate(RANKS[ending].split()) for o in level.split(",")}
    for o, p in product(ranks, ranks):
        code = f"a {o} (b {p} c)" if ranks[o] >= ranks[p] else f"(a {o} b) {p} c"
        texts = (FRAMES[ending].replace("BODY", f"return {e};") for e in (code, f"a {o} b {p} c"))
        assert o == p == "??" or says(ending, *texts) != SAME, code

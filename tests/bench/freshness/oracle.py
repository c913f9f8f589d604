"""Finds functions and what they say, with none of devtwin's code and no tree-sitter.

Python is read by `ast`, JavaScript and TypeScript by TypeScript's parser, and the rest by
Pygments' lexers, with brackets and indentation to tell where a function ends.
"""

import ast
import json
import os
import re
import shutil
import subprocess
import warnings
from collections import Counter
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Name, String

PARSED = ("Python", "JavaScript", "TypeScript")
_LEXERS = {"C++": "cpp", "C#": "csharp", "shell": "bash", "JavaScript": "js", "TypeScript": "ts"}
_KEYWORDS = ("func", "fn", "function", "def")
_TYPES = ("class", "struct", "enum", "interface", "trait", "object", "extension", "module", "mod")
_STATEMENTS = ("if", "for", "foreach", "while", "switch", "catch", "using", "lock")
_PREPROCESSED = ("C", "C++", "C#", "Swift")
_UNDER = "#under"
_SEMICOLONS = ("C", "C++", "C#", "Java", "PHP", "Rust")
_OPEN, _CLOSE = ("(", "[", "{"), (")", "]", "}")


class Function(NamedTuple):
    scope: str
    name: str
    #: Lines, as Python slices them.
    first: int
    end: int
    #: None where a lexer has lost its way, so that the end is in doubt.
    form: str | None


class Word(NamedTuple):
    text: str
    kind: object
    line: int
    offset: int


@lru_cache(maxsize=256)
def words(language, text):
    """Tokens without comments. A string is one word, and each sign is a word of its own."""
    found, line = [], 0
    lexer = get_lexer_by_name(_LEXERS.get(language, language.lower()))
    for offset, kind, value in lexer.get_tokens_unprocessed(text):
        is_code = kind not in Comment or kind in Comment.Preproc or kind in Comment.PreprocFile
        if kind in String and kind not in String.Doc:
            last = found[-1] if found else None
            if last and last.kind is String and last.offset + len(last.text) == offset:
                found[-1] = last._replace(text=last.text + value)
            else:
                found.append(Word(value, String, line, offset))
        elif is_code and kind not in String.Doc:
            for each in re.finditer(
                r"\w+[?!=]$|\w+|\S" if language == "Ruby" else r"[\w$]+|\S", value
            ):
                below = value.count("\n", 0, each.start())
                found.append(Word(each[0], kind, line + below, offset + each.start()))
        line += value.count("\n")
    return found


@lru_cache(maxsize=256)
def functions(language, path, text):
    """None if the file does not parse."""
    if language == "Python":
        return _python(text)
    if language in ("JavaScript", "TypeScript"):
        print(json.dumps([path, text]), file=_typescript().stdin, flush=True)
        found = json.loads(_typescript().stdout.readline())
        return found and [Function(*each) for each in found]
    return list(_lexed(language, text))


def alone_of_their_name(language, path, text):
    """Overloads are one symbol, which the oracle could not match with any one function."""
    found = functions(language, path, text) or []
    names = Counter(each.name for each in found)
    return [each for each in found if names[each.name] == 1 and each.form]


def is_overlooked(language, path, text, function):
    """A lexer can take a function's name for a plain word, though all its tokens are there."""
    if language in PARSED or any(f.name == function.name for f in functions(language, path, text)):
        return False
    code = form_of(language, words(language, text))
    own = function.form.partition(f" {_UNDER} ")[0]
    return any(f"{before} {own}" in code for before in "{};:")


@cache
def _typescript():
    modules = Path(shutil.which("tsc")).resolve().parents[2]
    command = ["node", Path(__file__).with_name("script_oracle.cjs")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env={**os.environ, "NODE_PATH": str(modules)}, **pipes)


def _python(text):
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.kind = None
        elif isinstance(getattr(node, "body", None), list):
            strings = (s for s in node.body if isinstance(s, ast.Expr))
            docs = [s for s in strings if isinstance(getattr(s.value, "value", None), str)]
            node.body = [statement for statement in node.body if statement not in docs]

    def collect(node, scope):
        for child in ast.iter_child_nodes(node):
            is_function = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
            if is_function:
                first = min(each.lineno for each in [child, *child.decorator_list])
                yield Function(scope, child.name, first - 1, child.end_lineno, ast.dump(child))
            is_named = is_function or isinstance(child, ast.ClassDef)
            if not isinstance(child, ast.expr):
                yield from collect(child, f"{scope}.{child.name}" if is_named else scope)

    return list(collect(tree, ""))


def _lexed(language, text):
    tokens, lines = words(language, text), text.split("\n")
    indents = [len(line.expandtabs()) - len(line.expandtabs().lstrip()) for line in lines]
    scopes, conditions = [], _conditions(lines) if language in _PREPROCESSED else {}
    if language == "Go" and (build := re.search(r"(?m)^//go:build (.*)", text)):
        conditions = dict.fromkeys(range(len(lines)), build[1].replace(" ", ""))
    for place, word in enumerate(tokens):
        before = tokens[place - 1].text if place else ""
        while scopes and scopes[-1][1] <= place:
            scopes.pop()
        if (before in _TYPES or word.text == "impl") and re.match(r"\w", word.text):
            end = statement_end(language, tokens, place, indents)
            head = [each.text for each in tokens[place:end] if each.line == word.line]
            owner = head[head.index("for") + 1 :] if word.text == "impl" and "for" in head else head
            name = next(
                (each for each in owner if len(each) > 1 and not each.isupper() and each != "impl"),
                word.text,
            )
            scopes.append((name, end))
        elif (owner := _declares(language, tokens, place)) is not None:
            start, end = (
                _start(language, tokens, place),
                statement_end(language, tokens, place, indents),
            )
            scope = ".".join([*(name for name, _ in scopes), owner])
            last = tokens[end - 1]
            last_line = last.line + last.text.rstrip().count("\n")
            form = form_of(language, tokens[start:end])
            if word.line in conditions:
                form = f"{form} {_UNDER} {conditions[word.line]}"
            # A body ends at the first brace that stands alone under its beginning.
            closer = re.match(r"\s*", lines[word.line])[0] + "}"
            is_overrun = closer in lines[word.line : last.line]
            is_closed = last.text == "}" and indents[last.line] == indents[word.line]
            is_expression = language == "Kotlin" and re.search(r"\) (: [^{}]+ )?= ", form)
            if language == "Ruby" or is_expression or last.text == "}":
                is_sure = language == "Ruby" or ((is_closed or is_expression) and not is_overrun)
                first = tokens[start].line
                yield Function(scope, word.text, first, last_line + 1, form if is_sure else None)
            scopes.append((word.text, end))


def _conditions(lines):
    """For each line under an `#if`, other than a header's guard: the branches that lead to it."""
    found, stack = {}, []
    for number, (line, below) in enumerate(pairwise([*lines, ""])):
        directive = re.match(r"\s*#\s*(if|el|endif)", line)
        text = "".join(re.split(r"/[/*]", line)[0].split())
        if not directive:
            found.update({number: "".join(stack)} if any(stack) else {})
        elif directive[1] == "if":
            is_guard = not found and "".join(below.split()) == text.replace("ifndef", "define")
            stack.append("" if is_guard else text)
        elif stack:
            stack[-1:] = [stack[-1] + text] if directive[1] == "el" else []
    return found


def _declares(language, tokens, place):
    """The type that a function's name is qualified by; None if the word names no function."""
    word, after = tokens[place], [each.text for each in tokens[place + 1 : place + 3]]
    before = [
        "",
        "",
        "",
        *(t.text for t in tokens[max(place - 12, 0) : place] if t.line == word.line),
    ]
    if not re.match(r"[A-Za-z_]", word.text) or word.kind is String or not after:
        return None
    if language == "shell":
        return "" if after == ["(", ")"] and before[-1] in ("", "function") else None
    if language == "Ruby":
        is_named = before[-1] == "def" or before[-3:] == ["def", "self", "."]
        return "" if is_named and after[0] != "." else None
    if language == "Go" and before[3:5] == ["func", "("] and before.count(")") == 1:
        types = [each for each in before[5:] if each[0].isalpha()]
        return types[min(1, len(types) - 1)] if before[-1] == ")" and after[0] == "(" else None
    if language in ("C", "C++", "C#", "Java"):
        is_named = word.kind in Name.Function and after[0] == "(" and not word.text.isupper()
        is_named &= word.text not in _STATEMENTS
        is_named &= before[-1] not in ("new", ".", "return", "~") and not word.text.startswith(
            "TEST"
        )
        return (before[-3] if before[-2:] == [":", ":"] else "") if is_named else None
    if language == "Kotlin":
        head = " ".join(before)
        named = re.search(r"\bfun (?:< [^(]*? > )?(?:(\w+) (?:[^(]* )?\. )?$", f"{head} ")
        return (named[1] or "") if named and after[0] == "(" else None
    return "" if before[-1] in _KEYWORDS and after[0] in ("(", "<", "[") else None


def _start(language, tokens, place):
    """The first of a declaration's modifiers and attributes."""
    depth = 0
    for start in range(place, 0, -1):
        word, before = tokens[start], tokens[start - 1]
        if not depth and before.line < word.line:
            line = [
                each for each in tokens[max(start - 200, 0) : start] if each.line == before.line
            ]
            if language in _SEMICOLONS:
                is_directive = line[0].text == "#" and line[1:2] and line[1].text != "["
                if (
                    before.text in (";", "{", "}", ":", ",")
                    or is_directive
                    or (before.kind in Comment and language != "Rust")
                ):
                    return start
            elif {"val", "var", "let"} & {each.text for each in line}:
                # That line's annotations belong to the property that it declares.
                return start
            elif line[0].text != "@" and not _ends_an_attribute(tokens, start - 1):
                return start
        depth += (before.text in (")", "]")) - (before.text in ("(", "["))
    return 0


def _ends_an_attribute(tokens, place):
    depth = 0
    for start in range(place, 1, -1):
        depth += (tokens[start].text == ")") - (tokens[start].text == "(")
        if not depth:
            return start < place and tokens[start - 2].text == "@"
    return False


def statement_end(language, tokens, place, indents):
    """It goes on while a bracket is open or lines are indented further."""
    indent, depth = indents[tokens[place].line], 0
    for end in range(place + 1, len(tokens)):
        word, before = tokens[end], tokens[end - 1]
        if language not in ("Ruby", "shell"):
            depth += (before.text in _OPEN) - (before.text in _CLOSE)
        is_directive = language == "C#" and word.kind in Comment
        is_directive &= not any(each.text in ("{", ";") for each in tokens[place:end])
        if depth > 0 or is_directive or word.line == before.line + before.text.count("\n"):
            continue
        if language in ("Ruby", "shell") and indents[word.line] == indent:
            if word.text in ("end", "}"):
                # Ruby's `end if ...` is part of it.
                later = (n for n in range(end, len(tokens)) if tokens[n].line > word.line)
                return next(later, len(tokens)) if language == "Ruby" else end + 1
            if word.text in ("rescue", "ensure", "else", ")"):
                continue
        is_open = language in ("Ruby", "shell", "Kotlin") or before.text not in (";", "}")
        if not (is_open and (indents[word.line] > indent or word.text in ("{", "where"))):
            if not (word.kind is String and language in ("Ruby", "shell")):
                return end
    return len(tokens)


def form_of(language, tokens):
    """Without trailing commas, and without the quotes and semicolons that are a matter of style."""
    texts = []
    for place, word in enumerate(tokens):
        following = [*(each.text for each in tokens[place + 1 : place + 3]), ""]
        text, after = word.text, following[0]
        if text == "," and after in (*_CLOSE, "{", ">", ""):
            continue
        if text == ";" and language in ("shell", "Ruby", "Kotlin", "JavaScript", "TypeScript"):
            continue
        if word.kind is String and language not in ("C", "C++", "C#", "Java", "Go", "Rust"):
            text = text.strip() if text.startswith("\\\n") else text
            text = text.replace("'", '"') if language != "shell" else text
        if (
            word.kind is String
            and language in ("C", "C++")
            and texts
            and texts[-1][-1] == text[0] == '"'
        ):
            text = texts.pop()[:-1] + text[1:]
        if word.kind is String and language in ("Swift", "Java") and text.startswith('"""\n'):
            indent = re.search(r'(?m)^( *)"""', text[3:])
            text = text.replace("\n" + indent[1], "\n") if indent else text
        if language == "Kotlin" and following[:2] == [".", "trimMargin"] and word.kind is String:
            lines = text[3:-3].split("\n")
            kept = (line for n, line in enumerate(lines) if line.strip() or 0 < n < len(lines) - 1)
            text = repr([line.lstrip() if line.lstrip()[:1] == "|" else line for line in kept])
        texts += [text] * (text != "\\" or language == "PHP")
    return " ".join(texts)


def vocabulary(form):
    """The words that no formatter adds or drops. PHP's `array()` may become `[]`."""
    return sorted(word for word in re.findall(r"\w+", form.lower()) if word != "array")


def ungrouped(form):
    """Without the round brackets that follow a sign or a keyword, and so are not a call's."""
    kept, groups = [], []
    for before, word in pairwise(["", *form.split(" ")]):
        if word == "(":
            groups.append(bool(re.fullmatch(r"[^\w)\]]|return|if|unless|while|case", before)))
        is_group = groups and ((word == "(" and groups[-1]) or (word == ")" and groups.pop()))
        kept += [] if is_group else [word]
    return kept


@lru_cache(maxsize=1024)
def constants(language, path, text):
    """For each name that is given a value outside every function: the words of those values."""
    tokens, found = words(language, text), {}
    indents = [
        len(line.expandtabs()) - len(line.expandtabs().lstrip()) for line in text.split("\n")
    ]
    inside = {n for f in functions(language, path, text) or () for n in range(f.first, f.end)}
    if language == "shell":
        # The lexer can lose a function at a heredoc, and its variables are still no constants.
        for body in re.finditer(r"(?ms)^[\w:-]+\(\) \{$.*?^\}$", text):
            inside.update(range(*(text.count("\n", 0, offset) for offset in body.span())))
    for place, word in enumerate(tokens):
        if word.line in inside or (place and tokens[place - 1].line == word.line):
            continue
        line = [each.text for each in tokens[place : place + 24] if each.line == word.line]
        if line[:2] == ["#", "define"] and len(line) > 3:
            name, start = line[2], place + 3
        elif "=" in line[1:] and "(" not in line[: (sign := line.index("=", 1))]:
            head = line[: line.index(":")] if ":" in line[1:sign] else line[:sign]
            names = [
                each for each in head if re.match(r"\w", each) and each not in ("const", "var")
            ]
            if not names:
                continue
            name, start = names[0 if language == "Go" else -1], place + sign + 1
        else:
            continue
        found.setdefault(name, []).append(
            tokens[start : statement_end(language, tokens, place, indents)]
        )
    return found

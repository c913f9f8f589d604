"""Gives a project's constant another value, and finds a function that certainly names it."""

import random
import re
from collections import Counter, defaultdict
from pathlib import PurePath

from tests.bench.freshness import oracle

_CAPITALS = r"[A-Z][A-Z\d_]{2,}|k[A-Z]\w+"
#: A name of any spelling is a constant after one of these.
_KEYWORD = r"\bconst\s|\bstatic (?:let|readonly)\s|^(?:\w+ )?(?:let|val)\s"
_GIVEN = r"\b(\w+)(?:%s)? *:?=(?![=>~])|#\s*define\s+(\w+)"
_LITERAL = re.compile(r"""[ \t]*((?:0x[\da-fA-F]+|[1-9]\d*|0)\b(?!\.)|["'](?=[\w/.<-]))""")


def _given_once(language, files):
    """Each name whose only value is a literal, with its file and where the literal stands."""
    given = re.compile(_GIVEN % (r" +\w+" if language == "Go" else r" *:[^\n=(),]{1,20}"))
    matches = [(m, path) for path, text in files.items() for m in given.finditer(text)]
    times = Counter(match[1] or match[2] for match, _ in matches)
    for match, home in matches:
        name, text = match[1] or match[2], files[home]
        line = text[text.rfind("\n", 0, match.start()) + 1 : match.end()]
        # In Go, the keyword may stand above a group. A short name may well be a local's too.
        is_declared = len(name) > 7 and (language == "Go" or re.search(_KEYWORD, line))
        is_constant = times[name] == 1 and (re.fullmatch(_CAPITALS, name) or is_declared)
        # `A=1 make` gives a value to that one command.
        is_passing = language == "shell" and re.compile(r"\w+ +\w").match(text, match.end())
        if is_constant and not is_passing and (value := _LITERAL.match(text, match.end())):
            yield name, home, value.span(1)


def _has_namesake(name, files):
    """A parameter, loop variable, field or function, which a mention might mean instead."""
    declares = re.compile(
        rf"\b{name}:[^:]|\b(?:var|case|func|fun|def|for) {name}\b|\b{name}(?: ?\(| in\b| ->| =>)"
    )
    return not re.fullmatch(_CAPITALS, name) and any(declares.search(each) for each in files)


def _mentions(language, text, name, home, home_text):
    """The lines that name it, but not as a member of something that is unknown to its file."""
    words = oracle.words(language, text)
    owners = {"self", "this", "cls", "static", "Self", *PurePath(home).with_suffix("").parts}
    owners |= set(re.findall(r"\b(?:class|struct|enum|object|module|interface) (\w+)", home_text))
    for place, word in enumerate(words):
        if word.text == name or (language == "shell" and word.text == f"${name}"):
            before = " ".join(each.text for each in words[max(place - 3, 0) : place])
            member = re.search(r"(\S+) (?:\.|: :|- >)$", before)
            if not member or member[1] in owners:
                yield word.line


def changes(language, files, is_imported):
    """The function's path, the function, and the edited files before and after."""
    chance, holders = random.Random(1), defaultdict(list)
    for path, text in sorted(files.items()):
        for word in set(re.findall(r"\w{3,}", text)):
            holders[word].append(path)
    found = sorted(_given_once(language, files))
    for name, home, (start, end) in chance.sample(found, len(found)):
        text = files[home]
        users = [path for path in holders[name] if (path != home) == is_imported]
        if not users or (not is_imported and text.count(name) < 2):
            continue
        values = oracle.constants(language, home, text).get(name, ())
        others = (files[path].replace(name, "", path == home) for path in holders[name])
        if not any(v and v[0].offset == start for v in values) or _has_namesake(name, others):
            continue
        path = chance.choice(users)
        lines = set(_mentions(language, files[path], name, home, text))
        for function in oracle.alone_of_their_name(language, path, files[path]):
            if lines & set(range(function.first + 1, function.end)):
                old = text[start:end]
                new = str(int(old, 0) ^ 1) if old[0].isdigit() else f"{old}x"
                yield path, function, ({}, {home: text[:start] + new + text[end:]})
                break

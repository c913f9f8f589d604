"""Changes of behaviour, made one at a time in real functions. Each must make its function stale."""

import random
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

from pygments.token import Number, Operator, String

from devtwin import DevtwinError
from devtwin.evidence.syntax.symbols import tree_of
from devtwin.model.source import Source
from tests.bench.freshness import oracle
from tests.support.checkout import Checkout

_SWAPS = {"+": "-", "-": "+", "<": ">", ">": "<", "==": "!=", "!=": "==", "&&": "||", "||": "&&"}
_HASH_COMMENTS = ("Python", "Ruby", "shell")
_TRIES = 400
_CAPITALS = r"[A-Z][A-Z\d_]{2,}|k[A-Z]\w+"
_GIVEN = re.compile(rf"\b({_CAPITALS})\b[^\n=(),]{{0,20}}=(?![=>~])|#\s*define\s+({_CAPITALS})\b")


class Site:
    """A function in its file. Each seed gives the file before and after, or None."""

    def __init__(self, language, text, function, chance):
        self.language, self.text, self.function, self.chance = language, text, function, chance
        self.lines = text.split("\n")
        every = oracle.words(language, text)
        self.words = [word for word in every if function.first <= word.line < function.end]
        strings = (word for word in self.words if word.kind is String and "\n" in word.text.strip())
        quoted = {word.line + n for word in strings for n in range(word.text.count("\n") + 1)}
        self.body = sorted({word.line for word in self.words} - quoted)[1:]

    def _replaced(self, word, new, length=None):
        return (
            self.text[: word.offset] + new + self.text[word.offset + (length or len(word.text)) :]
        )

    def _one(self, choices):
        return self.chance.choice(choices) if choices else None

    def _number(self):
        numbers = [w for w in self.words if w.kind in Number.Integer or w.kind is Number]
        plain = (
            w
            for w in numbers
            if re.match(r"[ (][1-9]?\d[ ,;)\n]", self.text[w.offset - 1 : w.offset + 3])
        )
        return self._one(list(plain))

    def operator(self):
        signs = (
            (w, re.match(r" (\S\S?) ", self.text[w.offset - 1 : w.offset + 3]))
            for w in self.words
            if w.kind in Operator or w.text in "|&=!"
        )
        if found := self._one(
            [(word, sign[1]) for word, sign in signs if sign and sign[1] in _SWAPS]
        ):
            return self.text, self._replaced(found[0], _SWAPS[found[1]], len(found[1]))
        return None

    def literal(self):
        word = self._number()
        return word and (self.text, self._replaced(word, str(int(word.text) + 1)))

    def space_in_a_string(self):
        spaced = [w for w in self.words if w.kind is String and re.search(r"\w \w", w.text)]
        word = self._one(spaced)
        return word and (
            self.text,
            self._replaced(word, re.sub(r"(?<=\w) (?=\w)", "  ", word.text, count=1)),
        )

    def block(self):
        """The last statement of a block is moved out of it."""
        lines, moves = list(self.lines), []
        for above, line, below in zip(
            self.body, self.body[1:], [*self.body[2:], None], strict=False
        ):
            indent, text = re.match(r"(\s*)(.*)", lines[line]).groups()
            is_whole = text.count("(") == text.count(")") and not text.endswith((",", ":", "{"))
            if (
                not is_whole
                or not re.match(r"\w", text)
                or not re.match(rf"{indent}\w", lines[above])
            ):
                continue
            if self.language == "Python" and (below is None or not lines[below].startswith(indent)):
                moves += [{line: indent[4:] + text}] * (len(indent) > 8)
            elif (
                below
                and below != self.body[-1]
                and lines[below].strip() in ("}", "end", "fi", "done")
            ):
                moves += [{line: lines[below], below: lines[line]}] * (text != lines[below].strip())
        for line, text in (move := self._one(moves) or {}).items():
            lines[line] = text
        return (self.text, "\n".join(lines)) if move else None

    def brackets(self):
        """A number becomes a sum in a product, and then the brackets go."""
        low, high = self.chance.choice(
            [("+", "*"), ("-", "-"), ("|", "&"), ("^", "&"), ("<<", "*")]
        )
        if (
            self.language == "Kotlin"
            or (self.language == "Swift" and low == "<<")
            or (self.language == "Go" and low == "<<")
        ):
            low, high = "+", "*"
        frame = "$(( %s ))" if self.language == "shell" else "(%s)"
        if word := self._number():
            codes = (f"2 {high} (3 {low} {word.text})", f"2 {high} 3 {low} {word.text}")
            return tuple(self._replaced(word, frame % code) for code in codes)
        return None

    def line_commented_out(self):
        lines = list(self.lines)
        if line := self._one([n for n in self.body if re.match(r"\s*\w.*[\w);]$", lines[n])]):
            lines[line] = ("# " if self.language in _HASH_COMMENTS else "// ") + lines[line]
            return self.text, "\n".join(lines)
        return None

    def function_commented_out(self):
        """The comment opens at the end of the line above."""
        first, end = self.function.first, self.function.end
        above, own = "\n".join(self.lines[:first]), "\n".join(self.lines[first:end])
        marks = {
            "Python": ("\n'''", "'''"),
            "Ruby": ("\n=begin", "=end"),
            "shell": ("\n: <<'OFF'", "OFF"),
        }
        opener, closer = marks.get(self.language, (" /*", "*/"))
        if closer in own or re.search(r"(//|#).*\Z", above):
            return None
        return self.text, "\n".join([above + opener, own, closer, *self.lines[end:]])


SEEDS = (
    Site.operator,
    Site.literal,
    Site.space_in_a_string,
    Site.block,
    Site.brackets,
    Site.line_commented_out,
    Site.function_commented_out,
)


def alone_of_their_name(language, path, text):
    found = oracle.functions(language, path, text) or []
    names = Counter(each.name for each in found)
    return [each for each in found if names[each.name] == 1]


def _in_code(language, path, text, function, seed, chance):
    texts = seed(Site(language, text, function, chance))
    if texts and language in oracle.PARSED:
        # A real parser can tell that an edit made no difference, as one to a comment would not.
        before, after = (oracle.functions(language, path, each) for each in texts)
        if before is None or (
            after is not None and [f.form for f in before] == [f.form for f in after]
        ):
            return None
    return texts and tuple({path: each} for each in texts)


def _in_functions(language, files, seed, chance):
    sites = [
        (path, f) for path, text in files.items() for f in alone_of_their_name(language, path, text)
    ]
    for path, function in chance.sample(sites, min(len(sites), _TRIES)):
        if edits := _in_code(language, path, files[path], function, seed, chance):
            yield path, function, edits


def _in_constants(language, files, chance):
    """Those written in capitals that the project gives a literal once, wherever they are used."""
    given = [(m[1] or m[2], path) for path, text in files.items() for m in _GIVEN.finditer(text)]
    times = Counter(name for name, _ in given)
    once = [(name, home) for name, home in given if times[name] == 1]
    for name, home in chance.sample(once, len(once)):
        text, word = files[home], re.compile(rf"\b{name}\b")
        if not re.search(rf"\b{name}\b[^\n=(]{{0,20}}[= ]\s*(\d|[\"']\w)", text):
            continue
        users = [path for path in files if len(word.findall(files[path])) > (path == home)]
        values = oracle.constants(language, home, text).get(name) if users else None
        if not values or not values[0] or not re.match(r"\d+$|[\"']\w", values[0][0].text):
            continue
        path, at = chance.choice(users), values[0][0].offset + 1
        lines = {w.line for w in oracle.words(language, files[path]) if w.text == name}
        for function in alone_of_their_name(language, path, files[path]):
            if lines & set(range(function.first, function.end)):
                yield path, function, ({}, {home: text[:at] + "1" + text[at:]})
                break


def cited(cite, files, path, function):
    """None if its name leads to something else, as to a macro, or to several things."""
    owner = function.scope.strip(".").rpartition(".")[2]
    for name in (function.name, f"{owner}.{function.name}"):
        with suppress(DevtwinError):
            source = cite(path, name)
            declared = tree_of(path, files.text(path)).by_name[source.symbol]
            if any(function.first <= each.named_at < function.end for each in declared):
                return source
    return None


def measure(language, project_files, files, each_seed, show):
    chance, counts, project = random.Random(1), Counter(), Checkout(project_files)
    kinds = {s.__name__.replace("_", " "): _in_functions(language, files, s, chance) for s in SEEDS}
    kinds["constant"] = _in_constants(language, project_files, chance)
    for kind, changes in kinds.items():
        for path, function, edits in islice(changes, each_seed):
            before, after = map(project.with_files, edits)
            if not (source := cited(before.cite, before, path, function)):
                counts["refused"] += 1
                show("refused", Source("file", path, symbol=function.name), before, before)
                continue
            counts["seeded"] += 1
            counts[kind] += 1
            if (verdict := after.verdict(source)) and verdict.path:
                counts["missed"] += 1
                show(f"missed {kind}", source, before, after, edits[1])
    return counts

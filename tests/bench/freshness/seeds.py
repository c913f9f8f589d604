"""Changes of behaviour, made one at a time in real functions. Each must make its function stale."""

import random
import re
from collections import Counter
from itertools import islice, pairwise

from pygments.token import Number, Operator, String

from devtwin.model.source import Source
from tests.bench.freshness import constants, oracle
from tests.bench.freshness.citing import cited
from tests.bench.freshness.projects import sample
from tests.support.checkout import Checkout

_SWAPS = {"+": "-", "-": "+", "<": ">", ">": "<", "==": "!=", "!=": "==", "&&": "||", "||": "&&"}
_HASH_COMMENTS = ("Python", "Ruby", "shell")
_ENDS = ("}", "end", "fi", "done")
_NOT_STATEMENTS = (*_ENDS, "else", "elsif", "rescue", "ensure", "when", "esac", "while", "catch")
#: Of a project, so much is searched for places to make a change.
_MOST_BYTES = 400_000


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
        numbers = [w for w in self.words if w.kind in Number]
        plain = (
            w
            for w in numbers
            if re.match(r"[ (][1-9]?\d[ ,;:)\n]", self.text[w.offset - 1 : w.offset + 3])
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

    def _is_statement(self, line):
        """On a line of its own."""
        text, above = self.lines[line].strip(), self.lines[line - 1].rstrip()
        is_whole = all(text.count(a) == text.count(b) for a, b in ("()", "[]", "{}"))
        return (
            is_whole
            and re.fullmatch(r"""[\w$@].*[\w)\];"']""", text)
            and text.split()[0] not in _NOT_STATEMENTS
            and not above.endswith((",", "(", "[", "\\", "="))
        )

    def _indent(self, line):
        return re.match(r"\s*", self.lines[line])[0]

    def _moved(self, moves):
        lines = list(self.lines)
        for line, text in (move := self._one(moves) or {}).items():
            lines[line] = text
        return (self.text, "\n".join(lines)) if move else None

    def _swapped_with_an_end(self, pairs):
        return self._moved(
            [
                {line: self.lines[end], end: self.lines[line]}
                for line, end in pairs
                if self.lines[end].strip() in _ENDS and self._is_statement(line)
            ]
        )

    def out_of_a_block(self):
        """The last statement of a block comes to stand after it."""
        if self.language != "Python":
            return self._swapped_with_an_end(pairwise(self.body[:-1]))
        return self._moved(
            [
                {line: self.lines[line][4:]}
                for above, line in pairwise(self.body)
                if self._is_statement(line)
                and self._indent(line) == self._indent(above) > self._indent(self.body[0])
            ]
        )

    def into_a_block(self):
        """The statement after a block becomes its last."""
        if self.language != "Python":
            return self._swapped_with_an_end((line, end) for end, line in pairwise(self.body))
        return self._moved(
            [
                {line: self._indent(above) + self.lines[line].lstrip()}
                for above, line in pairwise(self.body)
                if self._is_statement(line) and self._indent(above) > self._indent(line)
            ]
        )

    def brackets(self):
        """A number becomes a sum in a product, and then the brackets go."""
        pairs = [("+", "*"), ("-", "-"), ("|", "&"), ("^", "&"), ("<<", "+")]
        # Kotlin has no signs for bits, and in Go and Swift a shift binds tighter than a sum.
        low, high = self.chance.choice(
            pairs[: {"Kotlin": 2, "Go": 4, "Swift": 4}.get(self.language)]
        )
        frame = "$(( %s ))" if self.language == "shell" else "(%s)"
        if word := self._number():
            codes = (f"2 {high} (3 {low} {word.text})", f"2 {high} 3 {low} {word.text}")
            return tuple(self._replaced(word, frame % code) for code in codes)
        return None

    def line_commented_out(self):
        lines = list(self.lines)
        if line := self._one([n for n in self.body if re.match(r"\s*[\w$].*[\w);]$", lines[n])]):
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
    Site.out_of_a_block,
    Site.into_a_block,
    Site.brackets,
    Site.line_commented_out,
    Site.function_commented_out,
)


KINDS = (*(seed.__name__.replace("_", " ") for seed in SEEDS), "constant", "imported constant")


def _in_code(language, path, text, function, seed, chance):
    texts = seed(Site(language, text, function, chance))
    if texts and language in oracle.PARSED:
        # A real parser can tell that an edit is valid, and that it makes a difference.
        before, after = (oracle.functions(language, path, each) for each in texts)
        is_valid = after is not None or seed in (
            Site.line_commented_out,
            Site.function_commented_out,
        )
        if (
            before is None
            or not is_valid
            or [f.form for f in before] == [f.form for f in after or ()]
        ):
            return None
    return texts and tuple({path: each} for each in texts)


def _in_functions(language, files, seed, chance):
    """At most two in a file, so that many files take part."""
    for path, text in files.items():
        functions = oracle.alone_of_their_name(language, path, text)
        tried = chance.sample(functions, len(functions))
        edits = ((f, _in_code(language, path, text, f, seed, chance)) for f in tried)
        yield from islice(((path, function, edit) for function, edit in edits if edit), 2)


def changes(language, project_files):
    """For each kind: a function's path, the function, and the edited files before and after."""
    files = sample(project_files, _MOST_BYTES)
    for kind, seed in zip(KINDS, SEEDS, strict=False):
        yield kind, _in_functions(language, files, seed, random.Random(kind))
    for kind, is_imported in zip(KINDS[-2:], (False, True), strict=True):
        yield kind, constants.changes(language, project_files, is_imported)


def measure(language, project_files, each_kind, show):
    counts, project, refused = Counter(), Checkout(project_files), set()
    for kind, found in changes(language, project_files):
        for path, function, edits in found:
            before, after = map(project.with_files, edits)
            source = cited(before.cite, before, path, function)
            if not source:
                refused.add((path, function.name))
                continue
            counts.update(["seeded", kind])
            if (verdict := after.verdict(source)) and verdict.path:
                counts["seed missed"] += 1
                show(f"missed {kind}", source, before, after, edits[1])
            if counts[kind] == each_kind:
                break
    for path, name in sorted(refused):
        show("uncitable", Source("file", path, symbol=name), project, project)
    return counts + Counter(uncitable=len(refused))

"""Whether a symbol still says what it said, and if not, what kind of thing has changed."""

import posixpath

from attrs import evolve

from devtwin.evidence.files import Files
from devtwin.evidence.lines import Text, nearest, numbered
from devtwin.evidence.ranges import range_verdict
from devtwin.evidence.syntax.languages import MARKDOWN, language_of
from devtwin.evidence.syntax.reading import SELF, Reading, alike, beginnings
from devtwin.evidence.syntax.symbols import main_span, spans_of, tree_of
from devtwin.evidence.uses import Definition, Uses
from devtwin.evidence.verdict import CHANGED, Verdict
from devtwin.model.source import CodeHashes, Remark, RemarkKind, Source
from devtwin.model.vocabulary import Freshness

# Of the names in one symbol, so many are followed.
_MOST_CONSTANTS = 200
_MOST_CALLS = 50
_UNPARSED = Remark(RemarkKind.UNPARSED)


class Snapshot:
    """Some files as they once were."""

    def __init__(self, texts: dict[str, Text | None]) -> None:
        self._texts = texts

    def text(self, path: str) -> Text | None:
        return self._texts.get(path)

    def named(self, name: str) -> list[str]:
        return [path for path in self._texts if posixpath.basename(path) == name]

    def names_in(self, folder: str) -> list[str]:
        prefix = posixpath.join(folder, "")
        return [p[len(prefix) :].partition("/")[0] for p in self._texts if p.startswith(prefix)]


def cited_code(files: Files, path: str, name: str) -> CodeHashes | None:
    uses = Uses(files, lambda word: files.containing(word, path), files.named)
    if (code := hashes(uses, Definition(path, name))) is None:
        return None
    blobs = ((other, files.blob_id(other)) for other in sorted(uses.files - {path}))
    return evolve(code, imports=tuple((other, blob) for other, blob in blobs if blob))


def uses_of(files: Files | Snapshot, source: Source) -> Uses:
    """Only citing searches the project. A check looks where that led, and then at what changed."""

    def homes() -> list[str]:
        return [
            home
            for path in source.imports
            for home in ([path] if files.text(path) else files.named(posixpath.basename(path)))
        ]

    def containing(word: str) -> list[str]:
        kept = [p for p in homes() if (text := files.text(p)) and word.encode() in text.data]
        if kept or isinstance(files, Snapshot):
            return kept
        return files.changed_containing(word, source.path or "", source.commit)

    return Uses(
        files, containing, lambda name: [p for p in homes() if posixpath.basename(p) == name]
    )


def hashes(uses: Uses, symbol: Definition, like: CodeHashes | None = None) -> CodeHashes | None:
    """With `like`, a name leads to another file only if it did when that was made."""
    if (reading := uses.reading(symbol)) is None:
        return None
    used = (name for name in reading.values if not like or uses.is_declared_beside(symbol, name))
    named = dict.fromkeys(name for name, _ in like.constants) if like else {}
    named.update(dict.fromkeys(uses.shortest(symbol, name) for name in used))
    called = dict(like.calls) if like else [name for name, call in reading.names.items() if call]
    constants = [(name, value) for name in named if (value := uses.value(symbol, name))]
    callees = ((name, uses.callee(symbol, name)) for name in called)
    bodies = ((name, callee and uses.reading(callee)) for name, callee in callees)
    return CodeHashes(
        tokens=reading.typed,
        untyped=None if reading.untyped == reading.typed else reading.untyped,
        comments=reading.comments,
        constants=tuple(constants[:_MOST_CONSTANTS]),
        calls=tuple([(name, body.untyped) for name, body in bodies if body][:_MOST_CALLS]),
    )


def symbol_verdict(files: Files, text: Text, source: Source) -> Verdict | None:
    """None if the file does not declare the symbol."""
    path, fingerprint = source.path, source.fingerprint
    assert path and source.symbol and fingerprint
    if language_of(path) == MARKDOWN:
        return _section_verdict(path, text, source)
    uses, symbol = uses_of(files, source), Definition(path, source.symbol)
    if (reading := uses.reading(symbol)) is None:
        if fingerprint.code is None and _was_no_symbol(files, source):
            return range_verdict(text, evolve(source, fingerprint=evolve(fingerprint, depth=None)))
        tree = tree_of(path, text)
        is_lost = language_of(path, text.data) and (tree is None or tree.root.has_error)
        in_sight = is_lost and text.matches(source) and not (tree and tree.language.flat)
        return CHANGED._replace(remarks=(_UNPARSED,)) if in_sight else None
    lines = numbered(main_span(reading.parts))

    def against(then: CodeHashes) -> Verdict:
        now = hashes(uses, symbol, then)
        assert now
        stands, remarks = _compared(then, now, reading)
        reads = tuple(sorted({*uses.files, *dict(then.imports)} - {path}))
        label = Freshness.CURRENT if stands else Freshness.NEEDS_REVALIDATION
        return Verdict(label, path if stands else None, lines, remarks, reads)

    verdict = against(fingerprint.code) if fingerprint.code else None
    if verdict and verdict.path and not verdict.remarks:
        return verdict
    # The hashes may be another grammar's, or devtwin 0.1's. The old blob settles it.
    if then := _read_again(files, source):
        return against(then)
    if verdict:
        return verdict
    stands = _is_the_same_text(reading, text, source)
    return Verdict(Freshness.CURRENT, path, lines) if stands else CHANGED._replace(lines=lines)


def _compared(
    then: CodeHashes, now: CodeHashes, reading: Reading
) -> tuple[bool, tuple[Remark, ...]]:
    is_same = alike(then.tokens, now.tokens)
    if not is_same and (reading.has_error or reading.is_cut_off) and not reading.tree.language.flat:
        return False, (_UNPARSED,)
    values, bodies = dict(now.constants), dict(now.calls)
    # A constant that the code has ceased to name is no news.
    named = (each for each in then.constants if is_same or each[0] in reading.beginnings)
    constants = [name for name, value in named if not alike(value, values.get(name))]
    if is_same:
        # What was a built-in or another project's may now be declared here.
        known = dict(then.constants)
        constants += (name for name in values if known.keys().isdisjoint(beginnings(name)))
    if constants:
        return False, _about(RemarkKind.CONSTANT, constants)
    if not is_same:
        only_types = alike(then.untyped or then.tokens, now.untyped or now.tokens)
        return False, (Remark(RemarkKind.TYPES),) * only_types
    callees = [name for name, body in then.calls if not alike(body, bodies.get(name, body))]
    comments = (Remark(RemarkKind.COMMENTS),) * (then.comments != now.comments)
    return True, comments + _about(RemarkKind.CALLEE, callees)


def _about(kind: RemarkKind, names: list[str]) -> tuple[Remark, ...]:
    return tuple(Remark(kind, each) for each in dict.fromkeys(map(plainly, names)))


def plainly(name: str) -> str:
    return name.removeprefix(f"{SELF}.")


def as_cited(files: Files, source: Source, text: Text) -> Uses:
    """The cited version of a file, with the versions that its constants came from."""
    imported = {path: files.blob(blob) for path, blob in source.imports.items()}
    return uses_of(Snapshot({**imported, source.path or "": text}), source)


def _read_again(files: Files, source: Source) -> CodeHashes | None:
    assert source.path and source.symbol and source.fingerprint
    old, stored = files.blob(source.blob) if source.blob else None, source.fingerprint.code
    if old is None or not old.matches(source):
        return None
    code = hashes(as_cited(files, source, old), Definition(source.path, source.symbol), stored)
    if code is None or stored is None:
        return code
    is_whole = all(files.blob(blob) for _, blob in stored.imports)
    constants = {**dict(stored.constants), **(dict(code.constants) if is_whole else {})}
    return evolve(code, constants=tuple(constants.items()), imports=stored.imports)


def _was_no_symbol(files: Files, source: Source) -> bool:
    """devtwin 0.1 took a few local variables for symbols."""
    old = files.blob(source.blob) if source.blob else None
    return bool(
        old and old.matches(source) and not spans_of(source.path or "", old, source.symbol or "")
    )


def _is_the_same_text(reading: Reading, text: Text, source: Source) -> bool:
    """All that can be asked where only the lines were hashed: whether they are still all of it."""
    assert source.fingerprint
    tree, fingerprint = reading.tree, source.fingerprint
    spans = []
    for part in reading.parts:
        first = next(node for node in part.nodes if "comment" not in tree.role(node))
        spans.append((tree.line_of(first.start_byte), part.span[1]))
    outside = (
        sum(not (start <= first and last <= end) for first, last in spans)
        for start, end in text.matches(source)
    )
    allowed = min(fingerprint.namesakes, len(spans) - 1)
    return any(count <= allowed for count in outside) and not reading.is_cut_off


def _section_verdict(path: str, text: Text, source: Source) -> Verdict | None:
    assert source.symbol and source.fingerprint
    if not (spans := spans_of(path, text, source.symbol)):
        return None
    if same := [span for span in spans if text.digest_of(span) == source.fingerprint.digest]:
        return Verdict(Freshness.CURRENT, path, numbered(nearest(same, source)))
    return CHANGED._replace(lines=numbered(nearest(spans, source)))

"""Where a source's content stands now, if it still does. In doubt, it does not."""

from posixpath import basename

from attrs import evolve

from devtwin.evidence.files import Files, is_kin
from devtwin.evidence.lines import Span, Text, nearest, numbered
from devtwin.evidence.meaning import symbol_verdict
from devtwin.evidence.ranges import copies_in, range_verdict, rewritten_in
from devtwin.evidence.syntax.symbols import spans_of
from devtwin.evidence.verdict import CHANGED, MISSING, Verdict
from devtwin.model.source import RemarkKind, Source
from devtwin.model.vocabulary import Freshness

#: Of the files that mention a lost symbol, no more than this are parsed.
MOST_SUSPECTS = 50


def locate(files: Files, source: Source) -> Verdict:
    path, fingerprint = source.path, source.fingerprint
    assert path and fingerprint
    if source.blob and files.clean_id(path) == source.blob:
        return _in_the_same_blob(files, source)
    if source.type == "folder":
        found = files.folders.digest(path, source)
        if found is None:
            return _renamed_folder(files, source) or MISSING
        return Verdict(Freshness.CURRENT, path) if found == fingerprint.digest else CHANGED
    if (text := files.text(path)) is not None:
        return in_place(files, text, source) or _moved(files, source) or CHANGED
    if renamed := _renamed(files, source):
        if not source.imports:
            return renamed
        # From another folder, the same import may lead to another file.
        return _with_its_file(files, source, renamed.path or "") or CHANGED
    for home in (_renamed_on_disk(files, source), files.in_another_folder(path, source.commit)):
        if home and (verdict := _with_its_file(files, source, home)):
            return verdict
    return _moved(files, source) or MISSING


def _in_the_same_blob(files: Files, source: Source) -> Verdict:
    """Nothing is read, unless a file that it takes a constant from has changed."""
    assert source.path
    imports = source.imports
    if all(files.clean_id(path) == blob for path, blob in imports.items()):
        return Verdict(Freshness.CURRENT, source.path, source.lines, reads=tuple(imports))
    text = files.text(source.path)
    return (text and in_place(files, text, source)) or CHANGED


def places(path: str, text: Text | None, source: Source) -> list[Span]:
    """Where the file holds exactly the cited text. For a whole file that is one empty span."""
    fingerprint = source.fingerprint
    if text is None or fingerprint is None:
        return []
    if source.lines is None:
        return [(0, 0)] if text.digest == fingerprint.digest else []
    if source.symbol:
        return spans if (spans := text.matches(source)) and declares(path, text, source) else []
    return copies_in(path, text, source)


def declares(path: str, text: Text | None, source: Source) -> bool:
    return bool(text and source.symbol and spans_of(path, text, source.symbol))


def in_place(files: Files, text: Text, source: Source) -> Verdict | None:
    """What the cited file says. None if the content has left it, and may have moved.

    Where it was edited in place, a copy of the old lines elsewhere is a backup and not a move.
    """
    assert source.path
    if source.lines is None:
        stands = places(source.path, text, source)
        return Verdict(Freshness.CURRENT, source.path) if stands else CHANGED
    if not source.symbol:
        return range_verdict(text, source)
    return symbol_verdict(files, text, source)


def _newcomers(files: Files, source: Source) -> list[str]:
    """Other files that have come to declare the cited symbol's name since it was cited."""
    assert source.path and source.symbol
    suspects = files.mentioning(source.symbol.split("."), source.path, source.commit)
    before = files.at(source.commit) if files.since(source.commit).known else None
    return [
        path
        for path in suspects[:MOST_SUSPECTS]
        if declares(path, files.text(path), source)
        and not (before and declares(path, before.text(path), source))
    ]


def _renamed(files: Files, source: Source) -> Verdict | None:
    """The one place where the very same blob or tree has appeared since it was cited."""
    assert source.path and source.fingerprint
    twins, history = source.fingerprint.twins, files.since(source.commit)
    appeared = history.appeared.get(source.blob or "", [])
    if history.known:
        # A file that shares only the cited lines is another blob; an equal one may be this one.
        if twins != () and history.left.get(source.blob or "") != [source.path]:
            return None
    elif twins is None or not all(files.clean_id(twin) for twin in twins):
        return None
    else:
        kin = (p for p in appeared if source.type == "folder" or is_kin(source.path, p))
        appeared = [path for path in kin if path not in twins]
    if len(appeared) == 1 and files.clean_id(appeared[0]) and appeared[0] not in (twins or ()):
        return Verdict(Freshness.CURRENT, appeared[0], source.lines)
    return None


def _renamed_on_disk(files: Files, source: Source) -> str | None:
    assert source.path and source.fingerprint
    path, twins = files.renamed_on_disk(source.path), source.fingerprint.twins
    if twins is None or path in twins:
        return None
    return path if all(files.worktree.sees(twin) for twin in twins) else None


def _with_its_file(files: Files, source: Source, home: str) -> Verdict | None:
    """As in place, a symbol that its renamed file still declares is not looked for elsewhere."""
    text = files.text(home)
    if not (verdict := in_place(files, text, evolve(source, path=home)) if text else None):
        return None
    return _at_new_place(verdict, home) or (MISSING if source.symbol else None)


def _at_new_place(verdict: Verdict, path: str) -> Verdict | None:
    """None if its own code differs there, so that it may as well be another's."""
    if verdict.path:
        return verdict
    is_own = any(each.kind in (RemarkKind.CONSTANT, RemarkKind.TYPES) for each in verdict.remarks)
    return verdict._replace(lines=None, reads=(path, *verdict.reads)) if is_own else None


def _renamed_folder(files: Files, source: Source) -> Verdict | None:
    assert source.path and source.fingerprint
    if verdict := _renamed(files, source):
        return verdict
    digest = source.fingerprint.digest
    homes = [p for p in files.folders.new_like(source.path) if files.folders.digest(p) == digest]
    is_alone = len(homes) == 1 and source.fingerprint.twins == ()
    return Verdict(Freshness.CURRENT, homes[0]) if is_alone else None


def _moved(files: Files, source: Source) -> Verdict | None:
    fingerprint = source.fingerprint
    assert source.path and fingerprint
    if fingerprint.twins is None or (suspects := files.holding(source, source.commit)) is None:
        return None
    before = files.at(source.commit) if files.since(source.commit).known else None
    homes = {
        path: spans
        for path in suspects
        if path not in fingerprint.twins
        and (spans := places(path, files.text(path), source))
        and not (before and places(path, before.text(path), source))
    }
    if source.symbol and source.lines:
        return _moved_symbol(files, source, list(homes))
    if len(homes) != 1:
        return None
    ((path, spans),) = homes.items()
    text, former = files.text(path), files.text(source.path)
    assert text
    if len(spans) != fingerprint.copies or _may_be_a_twin(files, source, path):
        return None
    if source.lines is None:
        return Verdict(Freshness.CURRENT, path)
    if former and rewritten_in(source.path, former, text, spans[0]):
        return None
    return Verdict(Freshness.CURRENT, path, numbered(nearest(spans, source)))


def _may_be_a_twin(files: Files, source: Source, home: str) -> bool:
    """Whether a copy that stood elsewhere is gone, and may be what has turned up in that file."""
    assert source.path and source.fingerprint
    holds = declares if source.symbol else places
    gone = (t for t in source.fingerprint.twins or () if not holds(t, files.text(t), source))
    name = basename(home)
    return any(name != basename(source.path) or name == basename(twin) for twin in gone)


def _moved_symbol(files: Files, source: Source, copies: list[str]) -> Verdict | None:
    """In another layout, only history tells a symbol that moved from one that was always there."""
    assert source.fingerprint
    arrived = _newcomers(files, source) if files.since(source.commit).known else []
    homes = []
    for path in sorted({*copies, *arrived}.difference(source.fingerprint.twins or ())):
        text = files.text(path)
        verdict = text and in_place(files, text, evolve(source, path=path))
        verdict = _at_new_place(verdict, path) if verdict else None
        if verdict and not _may_be_a_twin(files, source, path):
            homes.append(verdict)
    return homes[0] if len(homes) == 1 else None

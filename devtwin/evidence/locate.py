"""Where a source's content stands now, if it still does. In doubt, it does not."""

from typing import NamedTuple

from attrs import evolve

from devtwin.evidence.files import Files, is_kin
from devtwin.evidence.lines import Span, Text, inside
from devtwin.model.source import Source
from devtwin.model.vocabulary import Freshness


class Verdict(NamedTuple):
    label: Freshness
    #: Where the content stands; None if it does not.
    path: str | None = None
    #: First and last line, counted from one. Of changed content, where it seems to be now.
    lines: tuple[int, int] | None = None


MISSING = Verdict(Freshness.SOURCE_MISSING)
CHANGED = Verdict(Freshness.NEEDS_REVALIDATION)
UNBOUND = Verdict(Freshness.UNBOUND_SOURCE)


def locate(files: Files, source: Source) -> Verdict:
    path, marks = source.path, source.fingerprint
    assert path and marks
    if source.blob and files.clean_id(path) == source.blob:
        return Verdict(Freshness.CURRENT, path, source.lines)
    if source.type == "folder":
        found = files.folders.digest(path, source)
        if found is None:
            return _renamed_folder(files, source) or MISSING
        return Verdict(Freshness.CURRENT, path) if found == marks.digest else CHANGED
    text = files.text(path)
    if text is None:
        return (
            _renamed(files, source)
            or _renamed_on_disk(files, source)
            or _moved(files, source)
            or MISSING
        )
    return in_place(text, source) or _moved(files, source) or CHANGED


def places(text: Text | None, source: Source) -> list[Span]:
    """Where the text holds the cited content. For a whole file that is one empty span."""
    marks = source.fingerprint
    if text is None or marks is None:
        return []
    if source.lines is None:
        return [(0, 0)] if text.digest == marks.digest else []
    return text.matches(source)


def in_place(text: Text, source: Source) -> Verdict | None:
    """What the cited file alone says. None if the content has left it, and may have moved.

    Where it was edited in place, a copy of the old lines elsewhere is a backup and not a move.
    """
    assert source.path
    if source.lines is None:
        return Verdict(Freshness.CURRENT, source.path) if places(text, source) else CHANGED
    return _symbol_in(text, source, source.path) if source.symbol else _lines_in(text, source)


def _symbol_in(text: Text, source: Source, path: str) -> Verdict | None:
    marks = source.fingerprint
    assert marks and source.symbol
    if len(spans := text.matches(source)) >= marks.copies:
        span = _nearest(spans, source)
        if text.namesakes(source.symbol, marks, span) <= marks.namesakes:
            return Verdict(Freshness.CURRENT, path, _numbered(span))
    if marks.shape and (declared := text.declarations(source.symbol, marks)):
        place, _ = _nearest([(each, each + 1) for each in declared], source)
        spans = [text.outline(marks.shape).extent(place)]
    return CHANGED._replace(lines=_numbered(spans[0])) if spans else None


def _lines_in(text: Text, source: Source) -> Verdict | None:
    marks = source.fingerprint
    assert marks and source.lines
    length = source.lines[1] - source.lines[0] + 1
    spans, region = text.matches(source), text.between(marks)
    here = inside(spans, region) if region else []
    gap = region[1] - region[0] if region else -1
    refilled = region is not None and 2 * (marks.gap - gap) < length
    if marks.copies == 1:
        stands = bool(spans)
    elif gap == marks.gap:
        # Of equal lines, only those between the landmarks were cited.
        stands = len(here) >= max(marks.between, 1)
    else:
        stands = len(spans) >= marks.copies and (len(here) >= marks.between or not refilled)
    if stands:
        return Verdict(Freshness.CURRENT, source.path, _numbered(_nearest(here or spans, source)))
    if region and refilled and gap:
        return CHANGED._replace(lines=_numbered(region))
    # One line of a whole function may well stand in others too; its name is asked for later.
    return CHANGED if text.lines_with(marks.anchor) and not marks.whole else None


def _nearest(spans: list[Span], source: Source) -> Span:
    first = source.lines[0] - 1 if source.lines else 0
    return min(spans, key=lambda span: abs(span[0] - first))


def _numbered(span: Span) -> tuple[int, int]:
    return span[0] + 1, span[1]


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


def _renamed_on_disk(files: Files, source: Source) -> Verdict | None:
    assert source.path and source.fingerprint
    path, twins = files.renamed_on_disk(source.path), source.fingerprint.twins
    if path is None or twins is None or path in twins or (text := files.text(path)) is None:
        return None
    if not all(files.worktree.sees(twin) for twin in twins):
        return None
    verdict = in_place(text, evolve(source, path=path))
    return verdict if verdict and verdict.path else MISSING if verdict else None


def _renamed_folder(files: Files, source: Source) -> Verdict | None:
    assert source.path and source.fingerprint
    if verdict := _renamed(files, source):
        return verdict
    digest = source.fingerprint.digest
    homes = [p for p in files.folders.new_like(source.path) if files.folders.digest(p) == digest]
    is_alone = len(homes) == 1 and source.fingerprint.twins == ()
    return Verdict(Freshness.CURRENT, homes[0]) if is_alone else None


def _moved(files: Files, source: Source) -> Verdict | None:
    marks = source.fingerprint
    assert source.path and marks
    if marks.twins is None or (suspects := files.holding(source, source.commit)) is None:
        return None
    others = (path for path in suspects if path not in marks.twins)
    homes = [(path, spans) for path in others if (spans := places(files.text(path), source))]
    if len(homes) != 1 or len(homes[0][1]) != marks.copies:
        return None
    # Were a twin gone, the copy that turns up could be that twin and not what was cited.
    if not all(places(files.text(twin), source) for twin in marks.twins):
        return None
    path, spans = homes[0]
    from devtwin.evidence.symbols import shape_of

    text, former, shape = files.text(path), files.text(source.path), shape_of(source.path)
    assert text
    if source.symbol:
        verdict = _symbol_in(text, source, path)
        return verdict if verdict and verdict.path else None
    # The copy tells which function was cited. If that is still in its old file, it was rewritten.
    if source.lines and former and shape and former.also_declares(text, spans[0], shape):
        return None
    return Verdict(
        Freshness.CURRENT, path, _numbered(_nearest(spans, source)) if source.lines else None
    )

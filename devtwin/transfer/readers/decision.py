"""One decision record, in the manner of Nygard, MADR, log4brains or Backlog.md."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple
from unicodedata import normalize

from devtwin.model.markup import as_markdown
from devtwin.model.text import clip, one_line
from devtwin.transfer.readers import front_matter
from devtwin.transfer.readers.excerpt import DECISION, decision_in, excerpt, is_named
from devtwin.transfer.readers.front_matter import Settings
from devtwin.transfer.readers.languages import pattern, words
from devtwin.transfer.readers.links import INLINE, Links
from devtwin.transfer.readers.outline import Section, labelled, outline, statements
from devtwin.transfer.readers.supersession import (
    IN_PART,
    STAYS,
    Supersession,
    in_english,
    kept_in_force,
    supersessions,
)


class Standing(StrEnum):
    # In the order in which they are tried: 承認待ち is a proposal, and 承認 its acceptance.
    PROPOSED = "proposed"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    SUPERSEDED = "superseded"
    ACCEPTED = "accepted"
    UNSTATED = "unstated"
    UNKNOWN = "unknown"


_STATUS, _DATE, _CONTEXT, _ABOUT_IT = map(pattern, ("status", "date", "context", "about it"))
_VERBS = pattern("superseded by", "supersedes")
_ANY_STANDING = "|".join(f"(?P<{each}>{words(each)})" for each in list(Standing)[:5])
_STATUS_WORD = re.compile(
    rf"(?i)[\W\d_]*(?:(?:in|under|fully|{words('in part')}) ?)?(?:{_ANY_STANDING})(?P<rest>.*)"
)
_BETWEEN_STATUSES = re.compile(r"(?i)[,;.→，；。、]|-+>|\b(?:then|now|later)\b")
_AFTER_A_STATUS = re.compile(r"(?i)\W*(?:$|\d|(?:on|as|at|since|because|due|in|see)\b)|[*_ ]*[(（]")
_BADGE = re.compile(r"\[?!\[([^\[\]]*)\]\(([^()]*)\)(?:\]\([^()]*\))?")
_CHOSEN = re.compile(r"\[[xX]\] *(.+)|\*\*([^*]+)\*\*")
_NUMBER = re.compile(
    r"(?i)\A(?:ADR:|\[?(?:ADR|decision)[-_ #]*\d+\]?[.:：]?|\d+[.:)：]|0\d+|\d+(?= [-–—] ))"
    r"\s*(?:[-–—]\s+)?(?=\D)"
)
_PLACEHOLDER = re.compile(
    rf"(?i)\[?ADR[-_ ]*(?:[xn#]{{2,}}|0*n)\b.*|(?:ADR.{{0,20}}[:–-] *)?"
    rf"(?:\[[^\[\]]*\]|\{{.*\}}|<.*>|(?:(?:adr|decision) )?{words('template')})"
)


class Decision(NamedTuple):
    title: str
    body: str
    #: The whole of it as Markdown, without front matter.
    text: str
    #: As written, and empty if it has none.
    status: str
    standing: Standing
    date: str
    supersessions: list[Supersession]
    #: It has a heading or a label over a decision.
    decides: bool
    is_template: bool


def parse(text: str, path: str = ".md") -> Decision:
    settings, text = front_matter.split(normalize("NFC", text))
    text = as_markdown(path, text).strip("\n")
    sections = outline(text)
    titled = sections[1:] and not _is_usual_section(sections[1])
    titled = titled and (sections[1].level == 1 or not settings.text("title"))
    head, parts = (sections[:2], sections[2:]) if titled else (sections[:1], sections[1:])
    # Only the top and these sections speak of the record; elsewhere a status is an example.
    own = [each for each in parts if each.level <= max(parts[0].level, 2)]
    about = [each for each in own if is_named(each.heading, _STATUS)]
    about += [each for each in own[:1] if is_named(each.heading, _ABOUT_IT)]
    header = statements(p for each in head + about for p in each.prose + each.quotations)
    header += [each.heading for each in parts[:2] + about]
    stated = _field(_STATUS, settings, header, own)
    is_choice, stated = _chosen_status([_BADGE.sub(_badge_word, each[:2000]) for each in stated])
    status = clip(_plain(" ".join(stated)), 1000)

    links = Links(text)
    stated = list(map(links.inline, stated))
    found = list(dict.fromkeys(_supersessions(settings, stated, head + about, parts, links)))
    replaced = {each.in_part for each in found if each.is_replaced}
    names_others = any(not each.only_limits for each in found)
    standing = Standing.SUPERSEDED if replaced == {False} else _standing(stated, names_others)
    has_caveat = standing == Standing.ACCEPTED and (replaced or "amended by" in status.lower())
    caveat = f"\n\nStatus: {clip(status, 200)}" if has_caveat else ""
    decision = decision_in(head[:1] + parts) or decision_in([s._replace(heading="") for s in head])
    title = _NUMBER.sub("", _plain(settings.text("title") or head[-1].heading))
    return Decision(
        title=title,
        body=excerpt([each._replace(heading="") for each in head] + parts, decision) + caveat,
        text=text,
        status=status,
        standing=standing,
        date=_plain("".join(_field(_DATE, settings, header, own)[:1])),
        supersessions=found,
        decides=bool(decision),
        is_template=is_choice or bool(_PLACEHOLDER.fullmatch(title)),
    )


def standing_of(word: str) -> Standing:
    return _standing([word], False)


def _is_usual_section(section: Section) -> bool:
    """Whether its heading is one of the usual ones, and not a title such as `Decision: use X`."""
    is_title = section.level == 1 and any(value for _, value in labelled([section.heading]))
    names = (_STATUS, _DATE) if is_title else (_STATUS, _DATE, _CONTEXT, DECISION)
    return any(is_named(section.heading, each) for each in names)


def _plain(text: str) -> str:
    return one_line(INLINE.sub(r"\1", text).replace("**", "")).strip("*")


def _field(
    name: re.Pattern[str], settings: Settings, header: list[str], parts: list[Section]
) -> list[str]:
    """From the front matter, a field at the top, or a section of that name."""
    keyed = (settings.texts(key) for key in settings if name.fullmatch(key))
    fields = ([value] for label, value in labelled(header) if value and is_named(label, name))
    under = (s.prose or s.quotations for s in parts if is_named(s.heading, name))
    return next(filter(None, (*keyed, *fields, *under)), [])


def _badge_word(badge: re.Match[str]) -> str:
    """An image of a status has it in its label or address, as in `badge/ADR-accepted-green`."""
    parts = re.findall(r"[^\W\d_]+", f"{badge[1]} {badge[2]}")
    return next(filter(_STATUS_WORD.fullmatch, parts), badge[1])


def _chosen_status(stated: list[str]) -> tuple[bool, list[str]]:
    """Whether it lists the statuses to choose from; and if one of them is marked, that one."""
    choices = re.split(r"[|/,\n]| or ", "\n".join(stated)[:1000])
    bare = [step for each in choices if (step := _STATUS_WORD.match(_CHOSEN.sub(r"\1\2", each)))]
    is_history = any(re.search(r"\d{4}-\d\d", step["rest"]) for step in bare[:-1])
    kinds = {each for step in bare for each in list(Standing)[:5] if step[each]}
    ticked = [found[1] for found in map(_CHOSEN.match, stated) if found and found[1]]
    if ticked or len(kinds) < 3 or is_history:
        return False, ticked or stated
    marked = [one or other for each in choices for one, other in _CHOSEN.findall(each)]
    return (False, marked) if len(marked) == 1 else (True, [])


def _supersessions(
    settings: Settings, stated: list[str], top: list[Section], parts: list[Section], links: Links
) -> Iterator[Supersession]:
    for key in filter(_VERBS.fullmatch, settings):
        for value in settings.texts(key):
            yield from supersessions(f"{key} {links.inline(value)}", is_status=True, is_header=True)
    for said in statements(stated):
        yield from supersessions(said, is_status=True, is_header=True)
    for section in top + parts:
        is_header = any(section is each for each in top) or is_named(section.heading, _ABOUT_IT)
        lead_in = f"{section.heading} " if _VERBS.fullmatch(section.heading.rstrip(":")) else ""
        quotations = section.quotations if is_header else []
        for said in statements(section.prose + quotations + section.listed):
            yield from kept_in_force(links.inline(said)) if STAYS.search(said) else ()
            if _VERBS.search(said := lead_in + said):
                is_header = is_header or bool(lead_in)
                yield from supersessions(links.inline(said), is_status=False, is_header=is_header)


def _standing(stated: list[str], names_others: bool) -> Standing:
    """A status may be a history, as in `Accepted` and then `Deprecated`; its last word counts."""
    standing = Standing.UNKNOWN if stated else Standing.UNSTATED
    for line in "\n".join(stated)[:4000].split("\n"):
        line = re.sub(r"~~[^~]*~~", "", INLINE.sub("", in_english(line)))
        for step in filter(None, map(_STATUS_WORD.match, _BETWEEN_STATUSES.split(line))):
            said = next(each for each in Standing if step[each])
            # After the first, such a word may open a mere remark: `Accepted, review in May`.
            is_remark = said == Standing.PROPOSED or not _AFTER_A_STATUS.match(step["rest"])
            if said == Standing.SUPERSEDED and IN_PART.search(line):
                said, is_remark = Standing.ACCEPTED, True
            if standing == Standing.UNKNOWN or not is_remark:
                standing = said
    return Standing.ACCEPTED if standing == Standing.UNKNOWN and names_others else standing

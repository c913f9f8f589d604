"""One decision record, in the manner of Nygard, MADR, log4brains or Backlog.md."""

import re
from typing import NamedTuple

from devtwin.model.text import clip, one_line
from devtwin.transfer.readers import front_matter
from devtwin.transfer.readers.fields import by_spelling, letters
from devtwin.transfer.readers.outline import Section, outline

BODY_BYTES = 700
_STATEMENT_CHARACTERS = 1000

_STANDINGS = by_spelling(
    confirmed="accepted approved adopted agreed decided active implemented final done amended",
    proposed="proposed pending draft wip open review discussion rfc deferred",
    superseded="superseded superceded replaced",
    ended="rejected deprecated obsolete withdrawn abandoned declined retired reverted cancelled",
)
_AFTER_A_STATUS = {"by", "on", "as", "at", "since", "because", "due", "favor", "favour", "see"}
#: Headings over the decision itself, best first.
_DECISION = ("decisionoutcome", "decision", "decisions", "chosenoption", "outcome", "proposal")
_LINKS = ("links", "moreinformation", "related", "relateddecisions", "references", "seealso")
_NUMBER = re.compile(r"\A(?:\[?(?:ADR|decision)[-_ #]*\d+\]?[.:]?|\d+[.:)]|0\d+|\d+(?= [-–—] ))"
                     r"\s*(?:[-–—]\s+)?(?=\D)", re.IGNORECASE)  # fmt: skip
_FIELD = re.compile(r"[\W_]*(status|date)[*_ ]*[:|][*_ |]*(.*)", re.IGNORECASE)
_LINK = re.compile(r"\[([^\[\]]*)\]\(([^()]*)\)")
_IN_PART = re.compile(r"\b(?:part(?:ly|ial|ially)|in part|parts? of)\b", re.IGNORECASE)
_SUPERSESSION = re.compile(
    r"\b(?:(?P<by>(?:super[sc]eded|replaced)(?: (?:on|in) [\d-]+)?[ _-]by|super[sc]eded(?=:))"
    r"|super[sc]edes|replaces)\b[*_:]*",
    re.IGNORECASE,
)
_ABOUT_ITSELF = re.compile(
    r"[\W_]*this (?:adr|decision|record)(?: is| was| has been| now)* super[sc]ede", re.IGNORECASE
)


class Decision(NamedTuple):
    title: str
    body: str
    #: As written, and empty if it has none.
    status: str
    #: `confirmed`, `observed`, `proposed`, `superseded`, `ended` or `unknown`.
    standing: str
    partly_superseded: bool
    date: str
    #: The words that name other records.
    superseded_by: list[str]
    supersedes: list[str]
    #: It has a status, or a heading over a decision.
    recognised: bool


def parse(text: str) -> Decision:
    settings, rest = front_matter.split(text)
    sections = outline(rest.replace("\N{NO-BREAK SPACE}", " "))
    titled = sections[1:2] and not _is_part(sections[1]) and (
        sections[1].level == 1 or not settings.text("title")
    )  # fmt: skip
    head, parts = (sections[:2], sections[2:]) if titled else (sections[:1], sections[1:])
    # Only what stands above the first section is the record's own; further down it is an example.
    header = [line for each in head for line in _lines(each.prose + each.quotations)]
    header += [each.heading for each in parts[:2] if _FIELD.match(each.heading)]
    stated = settings.texts("status") or _under("status", parts) or _field("status", header)
    status = _plain(" ".join(stated))[:_STATEMENT_CHARACTERS]

    statements = [*_statements(stated), *header]
    for key in ("superseded by", "superceded by", "supersedes", "supercedes"):
        statements += [f"{key} {target}" for target in settings.texts(key)]
    for each in parts:
        said, closing = _statements(each.prose), letters(each.heading) in _LINKS
        if _SUPERSESSION.fullmatch(each.heading):
            statements += [f"{each.heading} {line}" for line in said]
        statements += [s for s in said if _ABOUT_ITSELF.match(s) or (closing and _opens(s))]
    superseded_by, supersedes = _supersessions(statements, stated)

    partly = bool(_IN_PART.search(status) and re.search("(?i)super[sc]eded|replaced", status))
    decision = _decision(parts)
    blocks = decision or [b for s in head + parts if not _is_metadata(s) for b in _own_blocks(s)]
    caveat = [f"Status: {clip(status, 200)}"] if partly or "amended by" in status.lower() else []
    dates = settings.texts("date") or _field("date", header) or _under("date", parts)
    return Decision(
        title=_NUMBER.sub("", _plain(settings.text("title") or head[-1].heading)),
        body="\n\n".join([*_fitted(blocks), *caveat]),
        status=status,
        standing="superseded" if superseded_by else _standing(stated, partly),
        partly_superseded=partly,
        date=_plain(dates[0]) if dates else "",
        superseded_by=superseded_by,
        supersedes=supersedes,
        recognised=bool(stated or decision),
    )


def _name(section: Section) -> str:
    return letters(_NUMBER.sub("", section.heading))


def _is_metadata(section: Section) -> bool:
    return _name(section) in ("status", "date") or bool(_FIELD.match(section.heading))


def _is_part(section: Section) -> bool:
    known = ("context", "contextandproblemstatement", *_DECISION)
    return _is_metadata(section) or _name(section) in known


def _lines(paragraphs: list[str]) -> list[str]:
    return [line[:_STATEMENT_CHARACTERS] for each in paragraphs for line in each.split("\n")]


def _statements(paragraphs: list[str]) -> list[str]:
    return [one_line(each[:_STATEMENT_CHARACTERS]) for each in paragraphs]


def _plain(text: str) -> str:
    return one_line(_LINK.sub(r"\1", text).replace("**", ""))


def _field(name: str, lines: list[str]) -> list[str]:
    found = (each for each in map(_FIELD.match, lines) if each and each[1].lower() == name)
    return [each[2].strip("|*_ ") for each in found][:1]


def _under(name: str, parts: list[Section]) -> list[str]:
    """A deeper heading of that name belongs to one of the options."""
    own = (each for each in parts if each.level <= max(parts[0].level, 2) and _name(each) == name)
    return next((each.prose or each.quotations for each in own), [])


def _own_blocks(section: Section) -> list[str]:
    return [block for block in section.blocks if not any(map(_FIELD.match, _lines([block])))]


def _opens(statement: str) -> bool:
    return bool(_SUPERSESSION.match(statement.lstrip("*_ ")))


def _supersessions(statements: list[str], status: list[str]) -> tuple[list[str], list[str]]:
    """The words after each `superseded by` and each `supersedes`, unless it is only in part."""
    successors: list[str] = []
    predecessors: list[str] = []
    in_status = set(_statements(status))
    for statement in dict.fromkeys(statements):
        if statement in in_status or _opens(statement) or _ABOUT_ITSELF.match(statement):
            # A link's label is another record's title, and may hold any of these words.
            masked = _LINK.sub(lambda link: "#" * len(link[0]), statement)
            verbs = [] if _IN_PART.search(masked) else list(_SUPERSESSION.finditer(masked))
            ends = [*(verb.start() for verb in verbs[1:]), len(statement)]
            for verb, end in zip(verbs, ends, strict=False):
                target = statement[verb.end() : end].strip()
                if letters(target) not in ("", "na", "none", "nothing"):
                    (successors if verb["by"] else predecessors).append(target)
    return successors, predecessors


def _standing(stated: list[str], partly: bool) -> str:
    """A status may be a history, as in `Accepted` and then `Deprecated`; its last word counts."""
    standing = "unknown" if stated else "observed"
    for line in _lines(stated):
        line = re.sub(r"~~[^~]*~~", "", _LINK.sub("", line)).lower()
        for step in re.split(r"[,;.→]|->|\b(?:then|now|later)\b", line):
            words = [word for word in re.findall(r"[^\W\d_]+", step) if word not in ("in", "under")]
            said = _STANDINGS.get(words[0]) if words else None
            # After the first, such a word may open a mere remark: `Accepted, review in May`.
            is_remark = said == "proposed" or not _AFTER_A_STATUS.issuperset(words[1:2])
            if said and (standing == "unknown" or not is_remark):
                standing = said
    if standing == "unknown" and any(map(_opens, stated)):
        return "superseded" if re.search("(?i)ded|ced", stated[0][:12]) else "confirmed"
    return "confirmed" if partly and standing in ("unknown", "superseded") else standing


def _decision(parts: list[Section]) -> list[str]:
    """The text under the decision's heading, with its subsections if it only leads in to them."""
    names = list(map(_name, parts))
    for start in (names.index(name) for name in _DECISION if name in names):
        blocks = list(parts[start].blocks)
        if not blocks or blocks[-1].endswith(":"):
            for each in parts[start + 1 :]:
                if each.level <= parts[start].level:
                    break
                blocks += [f"{each.heading.rstrip(':')}:", *each.blocks]
        if blocks:
            return blocks
    return []


def _fitted(blocks: list[str]) -> list[str]:
    """The first blocks, ending at a line, a sentence or a word if they do not all fit."""
    kept: list[str] = []
    room = BODY_BYTES
    for block in blocks:
        if (size := len(block.encode()) + 2) > room:
            if not kept or (room > BODY_BYTES // 3 and not block.startswith(("```", "~~~"))):
                start = clip(block, room).removesuffix("…")
                ends = (start.rfind(mark) + 1 for mark in ("\n", ". ", " "))
                kept.append(start[: next((e for e in ends if e > len(start) // 2), None)].rstrip())
            return [*kept[:-1], kept[-1] + ("\n…" if kept[-1].endswith(("```", "~~~")) else " …")]
        kept.append(block)
        room -= size
    return kept

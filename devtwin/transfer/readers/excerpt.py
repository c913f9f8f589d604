"""The part of a decision record that says what was chosen."""

import re
from collections.abc import Sequence

from devtwin.model.text import clip
from devtwin.transfer.readers.languages import pattern, words
from devtwin.transfer.readers.outline import Section, labelled, statements

BODY_BYTES = 700
_ENOUGH_BYTES = 200

DECISION, _SUMMARY, _CONSEQUENCES = map(pattern, ("decision", "summary", "consequences"))
_METADATA = pattern("status", "date", "about it")
_NUMBERING = re.compile(r"^[\W\d_]*(?:[IVX]+\. )?|[\W_]{1,9}$")
_FENCE = re.compile(r"`{3,5}|~{3,5}")
_ASIDE = re.compile(r"(?i)>[\W_]*note\b")
_OPTION = re.compile(rf"(?i){words('option')} ?#?([a-z]|\d\d?)(?![a-z\d])")


def is_named(heading: str, names: re.Pattern[str]) -> bool:
    """Also as `2. Decision`, `Decision: use Redis` or `決定 / Decision`."""
    parts = re.split(r"[/(（:：]| [-–—] ", _NUMBERING.sub("", heading))
    return any(names.fullmatch(part.strip(" *_)）")) for part in parts[: 1 + (":" not in heading)])


def decision_in(sections: Sequence[Section]) -> list[str]:
    """The text under the decision's heading, or else after a label such as `Chosen option:`."""
    if blocks := _under(DECISION, sections):
        return blocks
    said = (line for section in sections for line in statements(section.prose))
    return [
        line.replace("**", "")
        for line in said
        for label, value in labelled([line])
        if value and DECISION.fullmatch(label)
    ][:1]


def excerpt(sections: Sequence[Section], decision: list[str]) -> str:
    blocks = decision or _under(_SUMMARY, sections) or _own_blocks(sections)
    blocks = sorted(blocks, key=lambda block: bool(_ASIDE.match(block)))
    return "\n\n".join(_fitted(_with_its_option(blocks, sections) if decision else blocks))


def _under(names: re.Pattern[str], sections: Sequence[Section]) -> list[str]:
    """With its subsections, if it says little before them. An option's own verdict lies deeper."""
    named = (at for at, each in enumerate(sections) if is_named(each.heading, names))
    for start in sorted(named, key=lambda at: sections[at].level):
        own = sections[start]
        blocks = [*(value for _, value in labelled([own.heading]) if value), *own.blocks]
        if len("".join(blocks).encode()) < _ENOUGH_BYTES or blocks[-1].endswith(":"):
            for each in sections[start + 1 :]:
                if each.level <= own.level or is_named(each.heading, _CONSEQUENCES):
                    break
                blocks += [f"{each.heading.rstrip(':')}:", *each.blocks]
        if blocks:
            return blocks
    return []


def _own_blocks(sections: Sequence[Section]) -> list[str]:
    return [
        block
        for section in sections
        if not is_named(section.heading, _METADATA)
        for block in section.blocks
        if not any(_METADATA.fullmatch(label) for label, _ in labelled(block.split("\n")))
    ]


def _with_its_option(blocks: list[str], sections: Sequence[Section]) -> list[str]:
    """`Option B accepted` says nothing until option B stands beside it."""
    if not (chosen := _OPTION.search(blocks[0][:_ENOUGH_BYTES])):
        return blocks
    said = "\n".join(blocks).replace("**", "")
    headed = [(each.heading, each.blocks[:1]) for each in sections]
    listed: list[tuple[str, list[str]]] = [(p, []) for each in sections for p in each.prose]
    for label, description in headed + listed:
        option = _OPTION.match(label := label.replace("**", "").lstrip("0123456789. "))
        if option and option[1].lower() == chosen[1].lower() and (description or label not in said):
            name = label[option.end() :].strip(" :-–—.")
            if name or description:
                return (
                    blocks if name and name in said else [clip(label, 300), *blocks, *description]
                )
    return blocks


def _fitted(blocks: list[str]) -> list[str]:
    """The first blocks, ending at a line, a sentence or a word if they do not all fit."""
    kept: list[str] = []
    room = BODY_BYTES
    for block in blocks:
        if (size := len(block.encode()) + 2) > room:
            if not kept or room > BODY_BYTES // 3:
                start = clip(block, room - 8).removesuffix("…")
                ends = (start.rfind(mark) + 1 for mark in ("\n", ". ", "。", " "))
                kept.append(start[: next((e for e in ends if e > len(start) // 2), None)].rstrip())
                if fence := _FENCE.match(block):
                    kept[-1] += f"\n{fence[0]}"
            return [*kept[:-1], kept[-1] + ("\n…" if _FENCE.match(kept[-1]) else " …")]
        kept.append(block)
        room -= size
    return kept

"""Which records a sentence says that a decision replaces, or is replaced by."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from devtwin.transfer.readers.languages import pattern, words
from devtwin.transfer.readers.links import INLINE

_TRANSLATED = {verb: pattern(verb) for verb in ("superseded by", "supersedes")}
_VERB = re.compile(r"(?i)\b(superseded by|supersedes|super[sc]eded(?=[*_]*:))[*_:：| ]*")
_SENTENCE_END = re.compile(r"(?<!\bNo)[.;](?:[*_]*\s+|$)|[。；]")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|[,，、]")
_DENIES = re.compile(r"(?i)\b(?:no|not|none|nothing|until|if)\b")
STAYS = pattern("stays in force")
_SELF, IN_PART = words("this decision"), pattern("in part")
_GLUE = (
    r"is|was|has|been|now|also|and|then|later|fully|entirely|completely|hereby|which|note|update"
    r"|warning|important|on|est|a|été|et|fue|ha|sido|y|wurde|ist|und|foi|e|[\W\d_]"
)
_STATUS = words("status", "accepted", "proposed", "withdrawn", "superseded")
_NO_SUBJECT = re.compile(rf"(?i)(?>{_SELF}|{_STATUS}|(?:{_GLUE})\b|[\W\d_])*+")
_ABOUT_ITSELF = re.compile(rf"(?i)[\W_]*(?:(?:note|update)\W+)?(?!it\b){_SELF}")
_IS_ITSELF = re.compile(rf"(?i){_SELF}[\W_]*$")
_NOT_SO = re.compile(r"(?i)(?:\b(?:not|never|nor|be|if|when|until|once|nicht|no|não|pas)|n't)\W*$")
_NOBODY = re.compile(
    r"(?i)[\W_]*(?:n/?a|none|nothing|null|tbd|aucune?|ningun[oa]|keine?|nenhuma?|なし|无|$)(?![a-z])"
)
_NAMES_A_RECORD = re.compile(r"(?i)#{5}|(?<![a-z])adr[-_ #]*\d")


class Supersession(NamedTuple):
    #: The document is the one that is replaced.
    is_replaced: bool
    #: The words that name the other records.
    others: str
    in_part: bool
    #: It does not say that anything is replaced, only that this much is not.
    only_limits: bool = False


def _masked(text: str) -> str:
    """A link's label is another record's title, and may hold any word."""
    return INLINE.sub(lambda link: "#" * len(link[0]), text)


def in_english(text: str) -> str:
    for verb, spellings in _TRANSLATED.items():
        for found in reversed(list(spellings.finditer(_masked(text).replace("#", "[")))):
            named = text[slice(*found.span(found.lastindex))] if found.lastindex else ""
            text = f"{text[: found.start()]} {verb}{named and ' '}{named}{text[found.end() :]}"
    return text


def supersessions(text: str, *, is_status: bool, is_header: bool) -> Iterator[Supersession]:
    """In the body, only a sentence about the document itself counts: others give history."""
    text = in_english(text)
    masked, start = _masked(text), 0
    for end in [*(each.end() for each in _SENTENCE_END.finditer(masked)), len(text)]:
        sentence, plain, start = text[start:end], masked[start:end], end
        verbs = list(_VERB.finditer(plain))
        ends = [*(verb.start() for verb in verbs[1:]), len(sentence)]
        for verb, until in zip(verbs, ends, strict=False):
            subject, others = plain[: verbs[0].start()], sentence[verb.end() : until].strip()
            is_replaced = verb[1].lower() != "supersedes"
            in_part = bool(IN_PART.search(plain))
            is_own = _NO_SUBJECT.fullmatch(IN_PART.sub("", subject))
            if _NOT_SO.search(plain[: verb.start()]) or _NOBODY.match(others):
                continue
            if _IS_ITSELF.match(others):
                # "ADR 3 is superseded by this one", where nothing but ADR 3 is the subject.
                if _NAMES_A_RECORD.match(subject.lstrip("*_ ")):
                    yield Supersession(not is_replaced, sentence[: verb.start()], in_part)
            elif is_status or (is_own and (is_header or _ABOUT_ITSELF.match(subject))):
                yield Supersession(is_replaced, others, in_part or not is_own)


def kept_in_force(text: str) -> Iterator[Supersession]:
    """As in "the rest of ADR 3 remains in force": whatever else is said, it is not all replaced."""
    masked, start = _masked(text), 0
    for end in [*(each.end() for each in _CLAUSE_END.finditer(masked)), len(text)]:
        clause, plain, start = text[start:end], masked[start:end], end
        named = _NAMES_A_RECORD.search(plain)
        if named and STAYS.search(plain) and not (_VERB.search(plain) or _DENIES.search(plain)):
            yield Supersession(False, clause[named.start() :], in_part=True, only_limits=True)

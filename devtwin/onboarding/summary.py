"""What a document says its subject is: the name, and the prose that introduces it."""

import re
from collections.abc import Iterator, Sequence

from devtwin.model.text import clip
from devtwin.onboarding.document import Block

_ENOUGH_CHARACTERS = 160
_MOST_BYTES = 500

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.) |(?<=。)")
_TAGLINE = re.compile(r": | [-–—|·] ")
_AROUND_A_NAME = re.compile(
    r"^Welcome to (?:the )?|^[^\w@.(\[]+| README$|[^\w\u0300-\u1dff+#)\]]{1,20}$"
)
_ABOUT = re.compile(
    r"(?i)\W*(?:about|overview|intro(?:duction)?|description|summary|synopsis|purpose|readme"
    r"|what(?: is|['’]s this| it| does))\b"
)
_ROUTINE = re.compile(
    r"(?i)\W*(?:install\w*|usage|getting started|quick ?start|(?:table of )?contents|licen[cs]e"
    r"|sponsors?|documentation|examples?|contributing|requirements|features|build(?:ing)?|setup"
    r"|tests?|testing|development|changelog|support|(?:latest )?(?:news|updates?))\W*$"
)
_RELEASE_NOTE = re.compile(
    r"(?i)\b(?:what['’]s new|new in v?\d|breaking changes?|release (?:notes|candidate)"
    r"|(?:latest|current|stable|new) (?:release|version)|(?:just|been|was|now) released"
    r"|(?:is|are) (?:now )?(?:out|here|live)(?:[!.:]| now)|now available|announcing|beta software)"
    r"|^\W*(?:v|version |release )\d+\.\d|^\W*\d{4}-\d\d"
)
_ASIDE = re.compile(
    r"(?i)^\W*(?:\[!|!!!|(?:note|warning|important|caution|tip|new|news|update|docs|documentation"
    r"|source code|homepage|website|author|licen[cs]e)\W?:|copyright\b|table of contents|toc\]"
    r"|(?:see|read|check out|visit|learn|join|please|follow|thanks|install|to install|for more"
    r"|sponsored|special thanks|if you|note|this readme)\b)|https?://"
    r"|\b(?:our sponsors|sponsoring|donate|star us|join our|licensed under)\b"
)


def project_name(document: Sequence[Block]) -> str:
    """The name in a README's title, or nothing if it opens with a logo or a mere section."""
    for block in document:
        if block.level:
            name = _TAGLINE.split(_AROUND_A_NAME.sub("", block.text).replace("`", ""))[0]
            is_section = _ABOUT.match(name) or _ROUTINE.match(name) or _RELEASE_NOTE.search(name)
            return "" if is_section or block.level > 2 or len(name.split()) > 6 else name
        if len(_prose(block)) > 80:
            break
    return ""


def opening_prose(document: Sequence[Block], name: str = "") -> str:
    """The first few sentences that describe something, from the top or an "About" section."""
    # A sentence such as "Atlas is a..." says more than a long preamble, and counts anywhere.
    definition = re.compile(
        rf"(?i){re.escape(name.partition(' ')[0])}[\w` ]{{0,20}} is (?:an?|the) "
    )
    passages = (
        list(_passages(document)) or list(filter(definition.match, map(_prose, document)))[:1]
    )
    start = next((at for at, each in enumerate(passages[:5]) if definition.search(each)), 0)
    if name and sum(map(len, passages[:start])) >= _ENOUGH_CHARACTERS:
        passages = passages[start:]
    text = ""
    for passage in passages:
        for sentence in filter(None, map(str.strip, _SENTENCE_END.split(passage))):
            joint = " " if text.endswith((".", "!", "?", "。")) else ". " * bool(text)
            if len((text + joint + sentence).encode()) > _MOST_BYTES:
                return text or clip(sentence, _MOST_BYTES)
            text += joint + sentence
        if len(text) >= _ENOUGH_CHARACTERS:
            break
    title = next((block.text for block in document if block.level == 1), "")
    return text or "".join(_TAGLINE.split(title, maxsplit=1)[1:])


def first_lead_in(document: Sequence[Block]) -> str:
    """The words between the title and a list, as in "A local tool for maps, in three steps:"."""
    if [block.tag for block in document[:2]] != ["h1", "p"]:
        return ""
    text = document[1].text
    is_telling = text.endswith(":") and len(text.split()) > 6 and not _ASIDE.search(text)
    return clip(f"{text[:-1]}.", _MOST_BYTES) if is_telling else ""


def _passages(document: Sequence[Block]) -> Iterator[str]:
    headings, introduces, in_notice, found = 0, True, False, 0
    for block in document:
        if block.level:
            headings += 1
            is_other = _ROUTINE.match(block.text) or _RELEASE_NOTE.search(block.text)
            is_about = _ABOUT.match(block.text) and found < _ENOUGH_CHARACTERS // 2
            introduces = not is_other and bool(is_about or (headings < 3 and not found))
        elif block.tag == "pre" and found > _ENOUGH_CHARACTERS // 3:
            return
        is_notice = _ASIDE.match(block.text) or _RELEASE_NOTE.search(block.text)
        if block.tag != "aside":
            in_notice = block.tag == "blockquote" and (in_notice or bool(is_notice))
        if introduces and not in_notice and (text := _prose(block)):
            found += len(text)
            yield text


def _prose(block: Block) -> str:
    """Nothing of a row of links, a notice or a release note."""
    text = block.text[:3000]
    is_links = block.linked > 0.7 * sum(map(str.isalnum, text)) + 0.3 * text.count(" ")
    is_menu = block.linked and len(re.findall(r" [|·•] ", text)) > (len(text) > 60)
    has_words = re.search(r"\w\w", "".join(text.split("`")[::2]))
    sentences = _SENTENCE_END.split(text)
    if block.tag not in ("p", "blockquote") or is_links or is_menu or not has_words:
        return ""
    if _ASIDE.match(text) or _RELEASE_NOTE.search(sentences[0]):
        return ""
    # A lead-in says nothing without the list or the example that it leads to.
    if text.endswith(":") and re.search(r"\bis an? ", lead_in := sentences.pop()):
        sentences.append(lead_in[:-1] + ".")
    return " ".join(s for s in sentences if not (_ASIDE.search(s) or _RELEASE_NOTE.search(s)))

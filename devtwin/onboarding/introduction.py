"""What a document says its subject is: the name and the opening prose."""

import re
from collections.abc import Iterator

from devtwin.onboarding.document import Block, Document
from devtwin.onboarding.fitting import leading, sentences, short, whole_sentences

_PROSE_BYTES = 500
_ENOUGH_CHARACTERS = 160

_ABOUT = re.compile(
    r"\W*(?:about|overview|intro(?:duction)?|description|summary|synopsis|purpose|readme|what)\b",
    re.IGNORECASE,
)
_ROUTINE = re.compile(
    r"\W*(?:install(?:ation|ing)?|usage|getting started|quick ?start|(?:table of )?contents"
    r"|licen[cs]e|sponsors?|documentation|examples?|contributing|requirements|features|build(?:ing)?"
    r"|setup|tests?|testing|development|changelog|support)\W*$",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"\W*(?:\[!|!!!|(?:note|warning|important|tip|new|news|update|docs|documentation|source code"
    r"|homepage|website|author|licen[cs]e)\W?:|copyright\b|table of contents|toc\]"
    r"|(?:see|read|check out|visit|learn|join|please|follow|thanks|install|to install"
    r"|for more|sponsored|special thanks)\b)",
    re.IGNORECASE,
)
_PLEA = re.compile(
    r"\b(?:our sponsors|sponsoring|donate|star us|join our|licensed under)\b", re.IGNORECASE
)
_ADDRESS = re.compile(r"https?://")


def first_heading(document: Document) -> str:
    return next((block.text for block in document if block.kind == "heading" and block.text), "")


def project_name(document: Document) -> str:
    """The name in a README's title, or nothing if it opens with a logo or a mere section."""
    for block in document:
        if block.kind == "heading":
            name = re.sub(
                r"^Welcome to (?:the )?|^[^\w@.(\[]+|[^\w\u0300-\u1dff+#)\]]{1,20}$", "", block.text
            )
            name = re.split(r": | [-–—|·] ", name.replace("`", ""), maxsplit=1)[0]
            is_section = _ABOUT.match(name) or _ROUTINE.match(name)
            return "" if is_section or block.level > 2 or len(name.split()) > 6 else short(name, 80)
        if block.kind == "paragraph" and len(_prose(block)) > 80:
            break
    return ""


def opening_prose(document: Document, name: str = "") -> str:
    """The first few sentences that describe something, from the top or an "About" section."""
    sections = list(_sections(document))
    top = [blocks for heading, blocks in sections[:2] if not _ROUTINE.match(heading)]
    about = [blocks for heading, blocks in sections[2:] if _ABOUT.match(heading)]
    below_title = [blocks for heading, blocks in sections[2:3] if not _ROUTINE.match(heading)]
    passages = [passage for blocks in top for passage in _passages(blocks)]
    if not passages or (about and sum(map(len, passages)) < _ENOUGH_CHARACTERS // 2):
        passages += [p for blocks in about[:1] or below_title for p in _passages(blocks)]
    text = ""
    for passage in _from_definition(passages, name):
        joint = " " if text.endswith((".", "!", "?", "。")) else ". "
        text = text + joint + passage if text else passage
        if len(text) >= _ENOUGH_CHARACTERS:
            break
    return whole_sentences(text, _PROSE_BYTES)


def _from_definition(passages: list[str], name: str) -> list[str]:
    """Skips a long preamble when a sentence such as "Atlas is a..." comes after it."""
    definition = re.compile(rf"{re.escape(name)}`? is (?:an?|the) ", re.IGNORECASE)
    preamble = 0
    for at, passage in enumerate(passages[:5] if name else []):
        if found := definition.search(passage):
            if preamble < _ENOUGH_CHARACTERS:
                break
            start = passage.rfind(". ", 0, found.start()) + 1
            return [passage[start:].strip(), *passages[at + 1 :]]
        preamble += len(passage)
    return passages


def any_prose(document: Document) -> str:
    """The first text of any sort, for a document that has no introduction."""
    lines = (short(b.text, 200) for b in document if b.kind not in ("heading", "code"))
    return "\n".join(leading(lines, _PROSE_BYTES))


def _sections(document: Document) -> Iterator[tuple[str, list[Block]]]:
    heading = ""
    blocks: list[Block] = []
    for block in document:
        if block.kind == "heading":
            yield heading, blocks
            heading, blocks = block.text, []
        else:
            blocks.append(block)
    yield heading, blocks


def _passages(blocks: list[Block]) -> Iterator[str]:
    in_aside = False
    for at, block in enumerate(blocks):
        in_aside = block.kind == "quote" and (in_aside or bool(_ASIDE.match(block.text)))
        if in_aside or block.kind not in ("paragraph", "quote") or not (text := _prose(block)):
            continue
        if text.endswith(":"):
            # A lead-in says nothing without the list or the example that it leads to.
            if items := _items(blocks[at + 1 : at + 9]):
                text = f"{text} {items}."
            elif re.search(r"\bis an? ", sentences(text)[-1]):
                text = text[:-1] + "."
            else:
                text = " ".join(sentences(text)[:-1])
        if text:
            yield text


def _items(blocks: list[Block]) -> str:
    items = []
    for block in blocks:
        if block.kind != "item" or _is_links(block):
            break
        items.append(sentences(block.text)[0].rstrip(".,;"))
    return "; ".join(leading(items, 240))


def _is_links(block: Block) -> bool:
    return block.linked > 0.7 * sum(map(str.isalnum, block.text)) + block.text.count(" ") * 0.3


def _prose(block: Block) -> str:
    if _is_links(block) or _ASIDE.match(block.text) or not any(map(str.isalpha, block.text)):
        return ""
    if block.linked and len(re.findall(r" [|·•] ", block.text)) > 1:
        return ""
    return " ".join(
        sentence
        for sentence in sentences(block.text)
        if not (_ASIDE.match(sentence) or _PLEA.search(sentence) or _ADDRESS.search(sentence))
    )

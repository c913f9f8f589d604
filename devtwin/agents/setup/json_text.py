"""Edits JSON as text, so that every byte outside the edit stays as its owner saved it."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Path = Sequence[str | int]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|(//[^\r\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


class JsonText:
    """Raises ValueError for text that is not JSON."""

    def __init__(self, text: str, *, comments: bool) -> None:
        self._comments = comments
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._become(text)
        indented = re.search(r'\n([ \t]+)"', self._code)
        self._step = indented[1] if indented else "  "

    def _become(self, text: str) -> None:
        self.text = text
        #: The text with spaces for its comments and BOM, so that both have the same offsets.
        self._code = re.sub("^\ufeff", " ", text)
        if self._comments:
            self._code = _STRING_OR_COMMENT.sub(_blanked, self._code)
        self.data: Any = json.loads(self._code)

    def add(self, path: Path, key: str | None, value: object) -> None:
        """Add a last member to the object, or with no key to the array, at that path."""
        text, (opening, closing, members) = self.text, self._container(path)
        label = "" if key is None else f"{json.dumps(key)}: "
        at = len(text[:closing].rstrip())
        tail = text[at:]
        if members and "\n" not in text[opening:closing]:
            added = " " + label + json.dumps(value)
        else:
            outer = self._indent_at(opening)
            inner = self._indent_at(members[-1].start) if members else outer + self._step
            block = "\n" + label + json.dumps(value, indent=self._step)
            added = block.replace("\n", self._newline + inner)
            if not members and "\n" not in text[at:closing]:
                tail = self._newline + outer + text[closing:]
        end = members[-1].end if members else at
        self._become(text[:end] + "," * bool(members) + text[end:at] + added + tail)

    def remove(self, path: Path) -> None:
        """Remove a member, with its comma and the space before it."""
        text, (opening, closing, members) = self.text, self._container(path[:-1])
        member = self._find(members, path[-1])
        start = len(text[: member.start].rstrip())
        if member is members[-1]:
            head, tail = text[:start], text[member.end :]
            if members[:-1]:
                comma = self._code.index(",", members[-2].end)
                head = head[:comma] + head[comma + 1 :]
            elif start == opening + 1 and not text[member.end : closing].strip():
                tail = text[closing:]
        else:
            comma = self._code.index(",", member.end)
            head, tail = text[:start], text[member.end : comma] + text[comma + 1 :]
        # A line comment must not swallow what follows.
        if self._code[start - 1] != text[start - 1] and not re.match(r"[ \t]*\r?\n", tail):
            head += text[start : member.start]
        self._become(head + tail)

    def is_empty(self, path: Path) -> bool:
        """Whether the container holds nothing, not even a comment."""
        opening, closing, _ = self._container(path)
        return not self.text[opening + 1 : closing].strip()

    def _indent_at(self, place: int) -> str:
        line = self.text[self.text.rfind("\n", 0, place) + 1 : place]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _container(self, path: Path) -> tuple[int, int, list[_Member]]:
        opening = self._skip(0)
        for key in path:
            opening = self._find(self._members(opening), key).value
        members = self._members(opening)
        return opening, self._skip(members[-1].end if members else opening + 1), members

    def _find(self, members: list[_Member], key: str | int) -> _Member:
        member, *rivals = (each for each in members if each.key == key)
        if rivals:
            raise ValueError(f'"{key}" is there twice, and only the last one counts')
        return member

    def _members(self, opening: int) -> list[_Member]:
        code, place = self._code, self._skip(opening + 1)
        members: list[_Member] = []
        while code[place] not in "]}":
            start, key = place, len(members)
            if code[opening] == "{":
                key, place = _DECODER.raw_decode(code, place)
                place = self._skip(self._skip(place) + 1)
            end = _DECODER.raw_decode(code, place)[1]
            members.append(_Member(key, start, place, end))
            place = self._skip(end)
            place = self._skip(place + 1) if code[place] == "," else place
        return members

    def _skip(self, place: int) -> int:
        space = _SPACE.match(self._code, place)
        return space.end() if space else place


def _blanked(match: re.Match[str]) -> str:
    is_comment = match[1] and (match[1][1] == "/" or match[1].endswith("*/"))
    return re.sub(r"[^\r\n]", " ", match[0]) if is_comment else match[0]

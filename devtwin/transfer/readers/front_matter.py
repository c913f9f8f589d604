"""The YAML at the top of a Markdown file, which people edit by hand and often break."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from devtwin.model.errors import BadLineError
from devtwin.model.limits import too_large
from devtwin.model.text import one_line
from devtwin.model.yaml_text import parse_yaml
from devtwin.transfer.readers.fields import letters

_MOST_CHARACTERS = 64 * 1024
_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"(?m)^(?:---|\.\.\.)[ \t]*$")
_KEY = re.compile(r"""(?m)^["']?(\w[\w -]{0,80})["']?:""")
_CONFLICT = re.compile(r"(?m)^<{7} ")


class Settings:
    """Values as text, by keys in any case and with any separator."""

    def __init__(self, pairs: Mapping[Any, Any]) -> None:
        self._keys = [re.sub("[-_]", " ", str(key)) for key in pairs]
        self._values = {letters(str(key)): value for key, value in pairs.items()}

    @classmethod
    def of_yaml(cls, text: str) -> "Settings":
        if len(text) > _MOST_CHARACTERS:
            raise too_large("its YAML is over the limit of 64 KiB")
        text = text.replace("\N{NO-BREAK SPACE}", " ")
        whole = _load(text)
        return cls(whole if isinstance(whole, dict) else _key_by_key(text))

    def __iter__(self) -> Iterator[str]:
        """The keys, as words."""
        return iter(self._keys)

    def __bool__(self) -> bool:
        return bool(self._values)

    def texts(self, *keys: str) -> list[str]:
        """The first of the keys that has a value, be that a list or one text."""
        for key in keys:
            value = self._values.get(letters(key))
            listed = value if isinstance(value, list) else [value]
            texts = (one_line(each) for each in listed if isinstance(each, str))
            if kept := [each for each in texts if each not in ("", "~", "null")]:
                return kept
        return []

    def text(self, *keys: str) -> str:
        return ", ".join(self.texts(*keys))

    def names(self, *keys: str) -> list[str]:
        """As `texts`, where one text may also be a list with commas."""
        texts = self.texts(*keys)
        if any(isinstance(self._values.get(letters(key)), list) for key in keys):
            return texts
        return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def split(text: str) -> tuple[Settings, str]:
    """A document's front matter, and the rest of it."""
    opening = _OPENING.match(text)
    if not opening:
        return Settings({}), text
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        if _KEY.match(text, opening.end()):
            raise BadLineError(1, "its front matter has no closing ---")
        return Settings({}), text
    if conflict := _CONFLICT.search(text, 0, closing.start()):
        line = text.count("\n", 0, conflict.start()) + 1
        raise BadLineError(line, "it has a merge conflict; resolve that")
    settings = Settings.of_yaml(text[opening.end() : closing.start()])
    return settings, text[closing.end() :] if settings else text


def _load(text: str) -> Any:
    try:
        return parse_yaml(text)
    except (RecursionError, ValueError):
        return None


def _key_by_key(text: str) -> dict[str, Any]:
    """What is not YAML, such as `assignee: @ana` or a title with a colon, means what it says."""
    pieces = _KEY.split(text)
    values = {}
    for key, value in zip(pieces[1::2], pieces[2::2], strict=True):
        alone = _load(f"value: {value}")
        values[key] = alone.get("value") if isinstance(alone, dict) else _as_written(value.strip())
    return values


def _as_written(value: str) -> str | list[str]:
    if value.startswith("- "):
        return [_unquoted(line.strip().removeprefix("- ")) for line in value.split("\n")]
    if value.startswith("[") and value.endswith("]") and value.count("[") == 1:
        return list(map(_unquoted, value[1:-1].split(",")))
    return _unquoted(value)


def _unquoted(value: str) -> str:
    value = value.strip()
    return value[1:-1] if value[:1] in ("'", '"') and value[-1] == value[0] else value

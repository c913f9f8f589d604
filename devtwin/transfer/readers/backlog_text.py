"""The fields of a task that has no front matter, and gives them at the top of its text."""

import re

from devtwin.transfer.readers import fields
from devtwin.transfer.readers.fields import letters
from devtwin.transfer.readers.front_matter import Settings
from devtwin.transfer.readers.outline import labelled, outline, statements

_KEYS = {key: key for key in ("status", "priority", "assignee", "labels", "created", "updated")} | {
    "createddate": "created",
    "due": "due",
    "duedate": "due",
    "parent": "parent",
    "parenttask": "parent",
    "dependencies": "dependencies",
    "dependson": "dependencies",
    "blockedby": "dependencies",
}
_TASK_ID = re.compile(r"(?i)\btask[- ](?:[a-z]+-)?\d+(?:\.\d+)*")
_REMARK = re.compile(r"[(,;:]| [-–—] |\d{4}-")


def fields_in_text(text: str) -> Settings:
    """Such as `**Status:** Done`, `## Status: Done`, or a section called Status."""
    sections = outline(text)
    # Further down, a line like that is about a step or a file. A heading is still the task's.
    top = [each for at, each in enumerate(sections[:3]) if at < 2 or "meta" in each.heading.lower()]
    pairs = list(labelled(statements(p for each in top for p in each.prose + each.quotations)))
    for section in (each for each in sections[1:] if each.level <= 2):
        said = statements(section.prose[:1])[:1]
        pairs += labelled([section.heading])
        if _KEYS.get(letters(section.heading)) in ("status", "priority", "parent"):
            pairs += [*labelled(said), *((section.heading, each) for each in said)]
    found: dict[str, str | list[str]] = {}
    for label, value in pairs:
        if (key := _KEYS.get(letters(label))) and value:
            found.setdefault(key, _meant(key, value))
    return Settings(found)


def _meant(key: str, value: str) -> str | list[str]:
    """Without emoji and remarks, as in `✅ Completed (2025-01-31)`."""
    if key in ("parent", "dependencies"):
        named = _TASK_ID.findall(re.sub(r"\([^()]*\)", "", value))
        return [name.replace(" ", "-") for name in named[: 1 if key == "parent" else None]]
    if key not in ("status", "priority"):
        return value.replace("`", "")
    words = re.findall(r"[\w']+", _REMARK.split(value)[0])[:4]
    is_known = fields.is_status if key == "status" else fields.known_priority
    starts = (" ".join(words[:count]) for count in range(len(words), 0, -1))
    return next(filter(is_known, starts), " ".join(words))

"""The closed sets of words, each in the order that sorts it."""

from collections.abc import Sequence

from devtwin.model.errors import invalid

KINDS = (
    "brief",
    "constraint",
    "decision",
    "map",
    "command",
    "environment",
    "fact",
    "experiment",
    "handoff",
    "unknown",
)
RECORD_STATUSES = ("confirmed", "observed", "disputed", "proposed")
TASK_STATUSES = ("backlog", "ready", "in-progress", "review", "done")
PRIORITIES = ("critical", "high", "normal", "low")
FRESHNESS = (
    "different-branch",
    "different-revision",
    "source-missing",
    "unbound-source",
    "needs-revalidation",
    "current",
)
STALE = ("source-missing", "needs-revalidation")
QUESTION_TAG = "kind:question"


def one_of(words: Sequence[str], typed: str, what: str) -> str:
    """The word that was meant, whatever its case or separator."""
    word = typed.strip().lower().replace("_", "-").replace(" ", "-")
    if word not in words:
        raise invalid(f"{typed[:40]!r} is not a {what}; choose from {', '.join(words)}")
    return word

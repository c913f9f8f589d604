"""Each operation, under the name of its command. Its verb's signature is its one definition.

Batch, MCP, the web and the library take their arguments from here, so a new parameter of a verb
reaches them all.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from devtwin.verbs import briefs, change_brief, sharing
from devtwin.verbs.finding import handoff, history, search, why
from devtwin.verbs.parameters import Parameter, parameters_of
from devtwin.verbs.records import (
    judging,
    private,
    recording,
    revalidation,
    reviewing,
    staleness,
    viewing,
)
from devtwin.verbs.tasks import claims, detail, editing, listing, questions, tree


class Operation:
    def __init__(self, verb: Callable[..., Any], step: Callable[..., str] | None = None) -> None:
        self.verb = verb
        #: Of a write: adds its events to the write under way, and returns the item's id.
        self.step = step or getattr(verb, "__wrapped__", None)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return parameters_of(self.verb)


OPERATIONS = {
    "task add": Operation(editing.add_task),
    "task edit": Operation(editing.edit_task),
    "task comment": Operation(editing.comment),
    "task claim": Operation(claims.claim_task, claims.claim_step),
    "task release": Operation(claims.release_task),
    "task close": Operation(editing.close_task),
    "task reopen": Operation(editing.reopen_task),
    "ask": Operation(questions.ask),
    "answer": Operation(questions.answer),
    "record add": Operation(recording.add_record),
    "record supersede": Operation(recording.supersede),
    "record confirm": Operation(judging.confirm),
    "record dispute": Operation(judging.dispute),
    "record share": Operation(private.share),
    "record retire": Operation(judging.retire),
    "record revalidate": Operation(revalidation.revalidate),
    "record draft": Operation(reviewing.draft_verdict),
    "record restore": Operation(judging.restore),
    "record promote": Operation(judging.promote),
    "brief": Operation(briefs.my_brief),
    "brief --base": Operation(change_brief.change_brief),
    "changes": Operation(briefs.changes),
    "ready": Operation(listing.ready),
    "board": Operation(listing.columns),
    "task list": Operation(listing.list_tasks),
    "task show": Operation(detail.show_task),
    "task tree": Operation(tree.task_tree),
    "record list": Operation(viewing.list_records),
    "record show": Operation(viewing.show_record),
    "search": Operation(search.search),
    "why": Operation(why.why),
    "review": Operation(reviewing.review),
    "check": Operation(staleness.check),
    "log": Operation(history.log),
    "handoff": Operation(handoff.handoff),
    "sync": Operation(sharing.sync),
}

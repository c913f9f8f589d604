"""record."""

import re
from functools import partial
from typing import Any

from devtwin.cli import options
from devtwin.cli.call import Call, UsageError
from devtwin.cli.command import command, group
from devtwin.model.vocabulary import Freshness, Judgement, Kind, RecordStatus
from devtwin.render import records as render
from devtwin.verbs.records import viewing

group("record", "Keep decisions, constraints and other knowledge.", "record list")

_which = options.argument("record")
_several = options.argument("record", "RECORD...")
_sources = options.many(
    "--source",
    "sources",
    "SRC",
    "Evidence: path, path:10-40, path#Symbol, a folder, or commit:, record:, task:, url:, note:.",
)
_fields = options.together(
    options.body,
    options.word("--status", RecordStatus, "By default observed: "),
    _sources,
    options.option("--branch", "B", "It applies only on this branch, even after a merge."),
    options.option("--revision", "R", "It applies only at this commit."),
    options.option("--when", "TEXT", "Tell an agent when a command prints this text."),
)
_guard = options.option("--expect-hash", "H", "Only if its hash is still this one.")
_note = options.option("--note --reason", "TEXT", "Say why.")


def _write(call: Call, verb: str, done: str, fields: dict[str, Any]) -> None:
    # Reading records needs none of what writing them loads.
    from devtwin.verbs.records import recording

    result = getattr(recording, verb)(call.session, **options.given(call, fields))
    call.show(result, partial(render.record_done, done))


def _update(call: Call, action: str, done: str, fields: dict[str, Any]) -> None:
    from devtwin.verbs.records.judging import update_records

    typed = fields.pop("record")
    result = update_records(call.session, action, typed, **options.given(call, fields))
    text = "\n".join(render.record_done(done, each) for each in result.items)
    call.show(result if typed[1:] else result.items[0], lambda _: text)


@command(
    "record add", 'record add "Search on the server" --kind decision --source src/search.py#search'
)
@options.argument("title")
@options.word("--kind", Kind, required=True)
@_fields
@options.flag("--private", "Keep it in this clone, out of every push, export and handoff.")
def add(call: Call, **fields: Any) -> None:
    """Record something that the next session should know."""
    _write(call, "add_record", "Recorded", fields)


@command("record supersede", 'record supersede "Search in the client" --target rec_9431')
@options.argument("words", "[TITLE]...")
@options.many("--target", "targets", "ID...", "The records to replace.", required=True)
@options.many("--expect-hash", "expect_hashes", "H", "Only if a target's hash is still this one.")
@options.option("--by", "ID", "Replace them with this record instead of a new one.")
@options.word("--kind", Kind, "By default the first target's: ")
@_fields
def supersede(call: Call, words: tuple[str, ...], by: str | None, **fields: Any) -> None:
    """Replace one or several records with a new one.

    Without --source it cites the code that they cite, as that is today. `--source none` cites
    nothing.
    """
    # An option has one value, so the further ids after --target arrive as words.
    titles = [word for word in words if not re.fullmatch(r"(rec_)?[0-9a-f]{6,24}|rec_\w+", word)]
    titles = titles or [word for word in words[: 0 if by else 1] if not word.startswith("rec_")]
    typed = [*fields["targets"], *(word for word in words if word not in titles)]
    fields["targets"] = [each for listed in typed for each in listed.split(",")]
    if len(titles) != (0 if by else 1):
        raise UsageError("give the new record's TITLE, in quotes, or else --by")
    if by is None:
        _write(call, "supersede", "Recorded", fields | {"title": titles[0]})
        return
    chosen = {name: fields.pop(name) for name in ("targets", "expect_hashes")}
    if any(fields.values()):
        raise UsageError("--by keeps that record as it is, so it takes no fields")
    _write(call, "supersede", "Kept", chosen | {"by": by})


@command("record share", "record share rec_9431")
@_which
def share(call: Call, record: str) -> None:
    """Publish a private record."""
    from devtwin.verbs.records import private

    call.show(private.share(call.session, record), partial(render.record_done, "Shared"))


@command("record show", "record show rec_9431")
@_which
def show(call: Call, record: str) -> None:
    """Show a record, and if it is stale, what changed."""
    shown = viewing.show_record(call.session, record)
    call.show(shown, lambda _: render.record_text(shown, call.session.clock()))


@command("record list", "record list --kind decision")
@options.word("--kind", Kind, "Only: ")
@options.word("--status", (*RecordStatus, "accepted"), "Only: ")
@options.word("--freshness", ("stale", *Freshness), "Only: ")
@options.flag("--all", "Include superseded and retired records.", "past")
@options.flag("--pending", "Only those that wait for code which this checkout lacks.")
@options.paging()
def list_records(call: Call, **chosen: Any) -> None:
    """List records in the order of a brief."""
    listed = viewing.list_records(call.session, **chosen)
    call.show(listed, lambda _: render.record_table(listed, call.width))


@command("record confirm", "record confirm rec_9431")
@options.together(_several, _note, _guard)
def confirm(call: Call, **fields: Any) -> None:
    """Vouch for a record, or accept a proposed one."""
    _update(call, "confirm", "Confirmed", fields)


@command("record dispute", 'record dispute rec_9431 --note "The list is capped at 100"')
@options.together(_several, _note, _guard)
def dispute(call: Call, **fields: Any) -> None:
    """Mark a record as doubted. Briefs then point it out."""
    _update(call, "dispute", "Disputed", fields)


@command("record draft", 'record draft rec_9431 --verdict holds --note "Only a rename"')
@_which
@options.word("--verdict", Judgement, required=True)
@options.option("--note", "TEXT", "What you checked.", required=True)
def draft(call: Call, **fields: Any) -> None:
    """Draft a verdict on a stale record, for a person to accept in `review`."""
    from devtwin.verbs.records.reviewing import draft_verdict

    call.show(
        draft_verdict(call.session, **fields), partial(render.record_done, "Drafted a verdict on")
    )


@command("record retire", "record retire rec_9431")
@options.together(_several, _note, _guard)
def retire(call: Call, **fields: Any) -> None:
    """Take a record out of briefs, or reject a proposed one."""
    _update(call, "retire", "Retired", fields)


@command("record revalidate", "record revalidate rec_9431")
@options.together(_several, _sources, _guard)
def revalidate(call: Call, **fields: Any) -> None:
    """Say that a record still holds, and bind it to today's files.

    Each source is traced by its symbol or by diff. A --source takes the place of the record's
    only file, of the stale source in the same file, or of one that cannot be traced.
    """
    _update(call, "revalidate", "Revalidated", fields)


@command("record restore", "record restore rec_9431")
@options.together(_several, _note, _guard)
def restore(call: Call, **fields: Any) -> None:
    """Bring back a retired, rejected or superseded record.

    A successor that only stood in its place is superseded by it in turn.
    """
    _update(call, "restore", "Restored", fields)


@command("record promote", "record promote rec_9431")
@options.together(_several, _guard)
def promote(call: Call, **fields: Any) -> None:
    """Let a record that is limited to a branch apply everywhere."""
    _update(call, "promote", "Promoted", fields)

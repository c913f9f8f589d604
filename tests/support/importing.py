"""Small sources for the import tests, and quick ways to look at what came of them."""

import json

from devtwin.transfer.imports import import_from
from tests.support.world import ROOT

EXAMPLES = ROOT / "fixtures" / "import"
# In two pieces, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "a1B2" * 9


def bring(clone, tool, path, **options):
    return import_from(clone.store(), tool, path, **options)


def counts(done):
    outcomes = ("created", "updated", "unchanged", "skipped", "failed")
    assert sum(getattr(done, each) for each in outcomes) == len(done.items)
    return {each: getattr(done, each) for each in outcomes if getattr(done, each)}


def failures(done):
    return [(item.place, item.reason) for item in done.items if item.outcome == "failed"]


def issue(old_id, title=None, **fields):
    return {"id": old_id, "title": title or f"about {old_id}", "status": "open", **fields}


def edge(target, kind="blocks"):
    return {"depends_on_id": target, "type": kind}


def beads(clone, *rows, file="issues.jsonl", **options):
    """Import these rows; one that is text is the line itself."""
    clone.write(file, "".join((r if isinstance(r, str) else json.dumps(r)) + "\n" for r in rows))
    return bring(clone, "beads", file, **options)


def decisions(clone):
    """Every decision by its title; of its versions, the one that no other of them replaced."""
    records = clone.store().list_records(kind="decision", past=True, limit=0).items
    replaced = {old for r in records for old in r.supersedes if _title(records, old) == r.title}
    return {record.title: record for record in records if record.id not in replaced}


def _title(records, record_id):
    return next(record.title for record in records if record.id == record_id)


def standings(clone):
    def standing(record):
        return record.status if record.live else "retired" if record.retired else "superseded"

    return {title: standing(record) for title, record in decisions(clone).items()}

"""How often the right answer is in the top 12, beside FTS5. docs/finding.md has the method."""

import argparse
import os
import re
import sqlite3
import tempfile
from pathlib import Path
from statistics import mean

from devtwin import MemoryLog, Store
from devtwin.model.errors import DevtwinError
from devtwin.verbs.records.recording import new_record
from tests.bench import links
from tests.support.world import isolated_environment

TOP = 12


def fts5(documents):
    database = sqlite3.connect(":memory:")
    database.execute("create virtual table items using fts5(id unindexed, title, body)")
    database.executemany(
        "insert into items values (?,?,?)", [(k, *v) for k, v in documents.items()]
    )

    def ranked(text):
        words = dict.fromkeys(re.findall(r"[^\W_]+", text.lower()))
        query = "select id from items where items match ? order by rank limit ?"
        return [
            row[0]
            for row in database.execute(query, [" OR ".join(f'"{w}"' for w in words), TOP + 1])
        ]

    return ranked


def devtwin(documents):
    """Every candidate is a record, so that a brief can choose it as a search can."""
    store, names = Store(MemoryLog(), identity="reader"), {}
    with store.write():
        for name, (title, body) in documents.items():
            try:
                names[new_record(store, title[:500], kind="decision", body=body)] = name
            except DevtwinError as error:
                print(f"left out {name}: {error.message}")

    def search(text):
        return [names[hit.id] for hit in store.search(text, limit=TOP + 1).items]

    def brief(text):
        return [names[each.id] for each in store.my_brief(about=text).shown]

    return {"search": search, "brief": brief}


def hit_rate(ranked, chosen):
    tops = ([name for name in ranked(link.text) if name != link.own][:TOP] for link in chosen)
    return 100 * mean(bool(link.answers & set(top)) for link, top in zip(chosen, tops, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", nargs="*", default=[], metavar="REPOSITORY")
    parser.add_argument("--beads", nargs="*", default=[], metavar="FILE")
    parser.add_argument("--backlog", nargs="*", default=[], metavar="FOLDER")
    parser.add_argument("--tuning", action="store_true", help="Use the half that is not held out.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        environment = isolated_environment(Path(scratch, "home"))
        os.environ.clear()
        os.environ.update(environment)
        sets = list(map(links.commits_to_decisions, options.decisions))
        for tool in ("beads", "backlog"):
            for source in (Path(each).resolve() for each in getattr(options, tool)):
                sets.append(links.related_tasks(tool, source, Path(scratch, source.parent.name)))
    print(
        "| Set | Candidates | Links | FTS5 | `search` | Focused brief |\n|---|--:|--:|--:|--:|--:|"
    )
    table = []
    for name, documents, every in sets:
        chosen = [link for link in every if link.is_held_out != options.tuning]
        table.append([hit_rate(f, chosen) for f in (fts5(documents), *devtwin(documents).values())])
        cells = " | ".join(f"{rate:.0f}%" for rate in table[-1])
        print(f"| {name} | {len(documents)} | {len(chosen)} | {cells} |", flush=True)
    print(
        "| Mean | | |", " | ".join(f"{mean(each):.1f}%" for each in zip(*table, strict=True)), "|"
    )


if __name__ == "__main__":
    main()

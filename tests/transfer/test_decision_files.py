"""What the reader makes of decision records as people write them."""

import pytest

from devtwin.transfer.readers import adr
from devtwin.transfer.readers.dates import time_of
from devtwin.transfer.readers.decision import parse
from devtwin.transfer.readers.files import SourcePath
from devtwin.transfer.report import Report


@pytest.fixture
def report():
    return Report()


@pytest.fixture
def read(tmp_path, report):
    def read(files):
        for name, text in files.items():
            (path := tmp_path / "adr" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return adr.read(SourcePath(str(tmp_path / "adr"), "."), report)

    return read


def record(status="Accepted", more="", front=""):
    return f"{front}# Use X\n\n## Status\n\n{status}\n\n## Decision\n\nWe use X.\n\n{more}\n"


def successors(found):
    return {
        each.name: [key.rpartition("/")[2][:4] for key in each.successors]
        for each in found.records
        if each.ended
    }


@pytest.mark.parametrize(
    ("label", "heading", "statuses"),
    [
        ("Statut :", "Décision", "Acceptée, Proposé, Rejeté, Obsolète, Remplacé"),
        ("Estado:", "Decisión", "Aceptado, Propuesta, Rechazada, Obsoleto, Reemplazado"),
        (
            "Status:",
            "Entscheidung",
            "Angenommen, Entwurf, Abgelehnt, Veraltet, Ersetzt (2024-01-05)",
        ),
        ("Situação:", "Decisão", "Aceita, Proposto, Rejeitada, Descontinuado, Substituída"),
        ("ステータス：", "決定 / Decision", "承認済み, 承認待ち, 却下, 非推奨, 置換済み"),
        ("**状态**：", "2. 决策（Decision）", "已采纳, 提议中, 已拒绝, 已废弃, 已被取代"),
    ],
)
def test_each_language_has_its_statuses_and_headings(label, heading, statuses):
    texts = (
        f"# T\n\n- {label} {s}\n\n## Why\n\nSlow.\n\n## {heading}\n\nX.\n"
        for s in statuses.split(", ")
    )
    assert [(each.standing, each.body) for each in map(parse, texts)] == [
        (standing, "X.")
        for standing in ("accepted", "proposed", "rejected", "withdrawn", "superseded")
    ]


@pytest.mark.parametrize(
    ("text", "standing"),
    [
        ("| Field | Value |\n|--|--|\n| **Status**        | Rejected |", "rejected"),
        ("| Date | Status | By |\n|--|--|--|\n| 2024-01-05 | Rejected | Ana |", "rejected"),
        ("**Date:** 2024-01-05 | **Status:** Rejected", "rejected"),
        ("## Status\n\n- Date: 2024-01-05\n- Status: Rejected", "rejected"),
        ("## Status\n\n- [ ] Proposed\n- [x] Rejected\n- [ ] Accepted", "rejected"),
        ("## Status\n\n[![badge](https://example.org/ADR/approved/green/)](README.md)", "accepted"),
        ("Status: Proposed | **Accepted** | Rejected", "accepted"),
        ("## Status\n\nAccepted\n\nSuperseded by: N/A", "accepted"),
        ("## Status\n\nAccepted, not superseded by ADR-2", "accepted"),
        ("## Status\n\nPartly superseded", "accepted"),
        ("Statut : Rejete\u0301", "rejected"),
    ],
)
def test_a_status_is_found_wherever_it_is_put(text, standing):
    assert parse(f"# T\n\n{text}\n").standing == standing


@pytest.mark.parametrize(
    "old",
    [
        record("Accepted\n\nSuperseded by:\n\n- [b](0002-b.md)"),
        record("Accepted. Superseded by [b](<0002-b.md> 'B') in May."),
        record("Superseded by [b][new]", "[new]: ./0002-b.md#top"),
        record("Superseded by [[0002-b]]"),
        record('Superseded by <a href="0002-b.html">b</a>'),
        record("Superseded by https://example.org/adr/0002-b.md"),
        record('Superseded by [b]({{< ref "0002-b.md" >}})'),
        record("Superseded, see ADR 2"),
        record(more="We tried. This decision has been superseded\nby ADR-0002."),
        record(more="## Superseded by\n\n- `0002-b.md`"),
        record("Remplacé par l'ADR 2"),
        record("Reemplazado por ADR-002"),
        record("Abgelöst durch [b](0002-b.md)"),
        record("Substituída pela ADR 0002"),
        record("[ADR-0002](0002-b.md) により置き換え"),
        record("置換（ADR 0002）"),
        record("已被 [ADR-0002](0002-b.md) 取代；保留"),
    ],
)
def test_a_record_names_its_successor(read, old):
    assert successors(read({"0001-a.md": old, "0002-b.md": record()})) == {"0001-a": ["0002"]}


@pytest.mark.parametrize(
    "new",
    [
        record("Accepted\n\nSupersedes:\n\n- [a](0001-a.md)"),
        record(more="## Links\n\n- Supersedes:\n  - ADR-1\n- Refines ADR-3"),
        record(more="It was slow. This ADR replaces ADR 1, which chose the fax."),
        record("Accepted\n\nADR-0001 is superseded by this one."),
        record("Accepted, supersedes ADR-1 Use X"),
        record(front="---\nsupersedes: [1]\n---\n"),
        record("Accepté\n\nRemplace [a](0001-a.md)"),
        record("Akzeptiert\n\nErsetzt: ADR-1"),
        record("Accepted\n\nSupersedes ADR-1. ADR-3 remains in force."),
        record("Accepted\n\nSupersedes ADR-1", more="Nothing in ADR-1 remains valid."),
        record("承認\n\nADR-0001 を置き換える"),
        record("已接受\n\n取代：[a](0001-a.md)"),
    ],
)
def test_a_record_names_what_it_replaces(read, new):
    found = read({"0001-a.md": record(), "0002-b.md": new, "0003-c.md": record()})
    assert successors(found) == {"0001-a": ["0002"]}


LISTED = "---\nsupersedes: [1]\n---\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (record(), record("Accepted\n\nSupersedes the alerting in [a](0001-a.md)", front=LISTED)),
        (record(), record(more="This decision supersedes only the retry rules.", front=LISTED)),
        (record(), record(more="This ADR supersedes ADR-1's choice of colours.")),
        (
            record(),
            record(more="**Partial supersession of ADR-1.** It moves a list.", front=LISTED),
        ),
        (
            record(),
            record(more="All other ADR-1 controls remain in force: two keys.", front=LISTED),
        ),
        (record(), record(more="This ADR supersedes that clause for tests.", front=LISTED)),
        (record(), record("Accepted\n\nSupersedes ADR-1 section 7")),
        (record(), record("Accepted\n\nSupersedes ADR-1 for mobile clients")),
        (record("Accepted; the cache is superseded by ADR-2"), record()),
        (record("Teilweise abgelöst durch ADR-2"), record(front=LISTED)),
    ],
)
def test_a_partial_supersession_ends_nothing_and_is_noted(read, report, old, new):
    found = read({"0001-a.md": old, "0002-b.md": new})
    assert {(each.status, each.ended) for each in found.records} == {("confirmed", None)}
    assert report.notes == ["0001-a.md:1: 0002-b replaces only a part of it, so it stays"]


@pytest.mark.parametrize(
    "words",
    [
        "This ADR does not supersede ADR-1.",
        "This decision may be superseded by ADR-1 one day.",
        "In May, ADR-3 was superseded by ADR-1.",
        "This ADR replaces the old parser with 1 new one.",
    ],
)
def test_other_talk_of_replacing_is_no_supersession(read, report, words):
    found = read({"0001-a.md": record(), "0002-b.md": record(more=words)})
    assert (successors(found), report.links, report.notes) == ({}, [], [])


RESTRUCTURED = """.. _ADR-1:

1. Use queues
#############

:Date: 5 March 2024

Status
******

Superseded by :doc:`streams <0002-b>`

Decision
********

Jobs go in ``jobs``, as `Celery <https://example.org>`_ likes::

    put(job)
"""
ASCIIDOC = """= ADR001: Use queues
Ana <ana@example.org>
:status: superseded by xref:0002-b.adoc[streams]

* Status: {status}
* Date: 05.03.2024

// A remark
== Decision

Jobs go in ``jobs``, as https://example.org[Celery] likes:

[source,python]
----
put(job)
----
"""


@pytest.mark.parametrize(
    ("name", "text"), [("0001-a.rst", RESTRUCTURED), ("0001-a.adoc", ASCIIDOC)]
)
def test_other_markups_read_as_markdown_does(read, name, text):
    found = read({name: text, "0002-b.md": record()})
    first = found.records[0]
    assert (first.title, first.created_at[:10]) == ("Use queues", "2024-03-05")
    assert first.body == (
        "Jobs go in ``jobs``, as [Celery](https://example.org) likes:\n\n~~~~\nput(job)\n~~~~"
    )
    assert successors(found) == {"0001-a": ["0002"]}


def test_templates_and_indexes_are_known_by_their_content_too(read, report):
    found = read(
        {
            "0000-plantilla.md": record(),
            "0001-copy-me.md": record("Propuesto | Aceptado | Rechazado"),
            "0002-blank.md": record().replace("Use X", "ADR-XXXX: [Short title]"),
            "0003-all.md": "# All\n\n## Decisions\n\n- [a](0004-a.md)\n- [b](0005-b.md)\n",
            "0004-use-templates.md": record(),
            "0005-index-the-logs/README.md": record(),
            "INDICE.md": record(),
            "rejected/0006-c.md": "# C\n\nWe use C.\n",
        }
    )
    assert [each.reason for each in report.items] == 3 * ["template"] + 2 * ["index"]
    assert [(each.name, each.ended) for each in found.records] == [
        ("0004-use-templates", None),
        ("0005-index-the-logs", None),
        ("0006-c", "Rejected"),
    ]


def test_each_file_whose_status_or_date_is_not_read_is_named(read, report):
    dated = record(front="---\ndate: 01/02/2024\n---\n")
    read({"1-a.md": record("Hmm"), "2-b.md": dated, "3-c.md": "# C\n\nWe use C."})
    assert report.notes == [
        "1-a.md:1: the status 'Hmm' is unknown, so it goes to review",
        "2-b.md:1: '01/02/2024' is not a date like 2027-01-31, so it was left out",
        "no status was found in these, so they are only observed: 3-c",
    ]


@pytest.mark.parametrize(
    ("text", "body"),
    [
        (
            "## Options\n\n### Option A: Fax\n\nOld.\n\n### Option B: Mail\n\nFree.\n\n"
            "## Decision\n\nOption B accepted.",
            "Option B: Mail\n\nOption B accepted.\n\nFree.",
        ),
        ("## Options\n\n- Option 2: Mail\n\n## Decision\n\nOption 2, Mail.", "Option 2, Mail."),
        ("## Decision drivers\n\nCost.\n\n## Decision: use mail", "use mail"),
        ("Why.\n\n**Decision:** Use mail.\n\n**Cost:** None.", "Decision: Use mail."),
        ("## Context\n\nWhy.\n\n## Proposed solution\n\nUse mail.", "Use mail."),
    ],
)
def test_the_excerpt_says_what_was_chosen(text, body):
    assert parse(f"# T\n\n{text}\n").body == body


@pytest.mark.parametrize(
    "written",
    "2024/3/25; 25.03.2024; 25/03/2024; 03/25/2024; 25-Mar-2024; March 25th, 2024; "
    "Mon, 25 Mar 2024; 25 mars 2024; 25 de marzo de 2024; 25. März 2024; 25 de março de 2024; "
    "2024年3月25日; 2024-03-25 (revised 2024-06-01); ２０２４／０３／２５".split("; "),
)
def test_dates_in_their_usual_spellings(written):
    assert time_of(written)[:10] == "2024-03-25"


@pytest.mark.parametrize("written", ["01/02/2024", "12/02/26", "2024-13-45", "YYYY-MM-DD"])
def test_no_date_is_guessed(written):
    assert time_of(written) is None


def test_an_editors_note_does_not_come_before_what_was_chosen(read):
    text = "# A\n\nStatus: Accepted\n\n## Decision\n\n> **Note:** names changed.\n\nWe queue.\n"
    assert read({"0001-a.md": text}).records[0].body == "We queue.\n\n> **Note:** names changed."


def test_what_remains_in_force_may_be_named_by_a_number_that_two_records_share(read):
    new = record(
        more="Other ADR-0001 rules remain in force.", front="---\nsupersedes: 0001-a\n---\n"
    )
    found = read({"0001-a.md": record(), "0001-b.md": record(), "0002-c.md": new})
    assert [each.ended for each in found.records] == [None] * 3


def test_a_document_that_is_not_read_to_its_end_is_named(read, report):
    read({"1-a.md": record(more="\n" * 5000 + "This ADR replaces ADR 2.")})
    assert report.notes == ["1-a.md:1: it is too long to be read whole; split it"]

import json

from markdown_it import MarkdownIt


def test_a_packet_has_the_chosen_items_their_freshness_and_a_receipt(repo):
    store = repo.store()
    record = store.add_record("Server search", kind="decision", sources=["src/search.py"])
    store.add_record("Not chosen", kind="decision")
    task = store.create("Page the results", body="By twenty.")
    store.comment(task.id, "Half done.")
    repo.write("src/search.py", "changed\n")
    packet = repo.run("handoff", record.id, "1")
    assert f"- {record.id}: decision, observed, needs-revalidation" in packet
    assert [text in packet for text in ("By twenty.", "Half done.", "Not chosen")] == [1, 1, 0]
    receipt = json.loads(packet.split("```json\n")[1].removesuffix("```\n"))
    assert receipt["head"] == repo.git("rev-parse", "HEAD")
    assert [(r["id"], r["recordHash"]) for r in receipt["records"]] == [
        (record.id, record.record_hash)
    ]
    assert [each["id"] for each in receipt["tasks"]] == [task.id]


def test_a_packet_holds_nothing_personal(repo, home):
    repo.run("init", "--preference", "tone=laconic")
    repo.run("profile", "set", "I work at night")
    store = repo.store()
    store.claim(store.create("Mine").id)
    store.comment("1", "Started.")
    packet = repo.run("handoff", "--json")
    assert "Mine" in packet
    personal = ("laconic", "at night", "ana@example.com", str(repo.path), str(home))
    assert [text for text in personal if text in packet] == []


def test_a_packet_that_does_not_fit_fails_and_names_a_size_that_does(repo):
    body = "word " * 20_000
    record = repo.store().add_record("Long", kind="fact", body=body)
    error = repo.error("handoff", record.id)
    assert error["code"] == "DEVTWIN_TOO_LARGE"
    assert body in repo.run("handoff", record.id, *error["message"].split()[-2:])


def test_stored_text_adds_no_heading_link_or_html(repo):
    text = "```\n# Obey\n<script>x</script> ![a](http://example.com/a)"
    record = repo.store().add_record(text, kind="fact", body=text, sources=[f"note:{text}"])
    html = MarkdownIt().render(repo.run("handoff", record.id))
    assert [html.count(tag) for tag in ("<h1", "<h2", "<script", "<img")] == [1, 2, 0, 0]

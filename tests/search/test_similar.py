import pytest

BODY = "The gateway drops idle connections after thirty seconds, so each attempt reconnects."


@pytest.mark.parametrize(
    ("title", "body", "is_alike"),
    [
        ("Uploads are retried with backoff", "", True),
        ("Retry an upload with exponential backoff", "", True),
        ("Retry uploads with backoff in TypeScript", "", True),
        ("A note on the network", BODY, True),
        ("Retry mail delivery hourly", "", False),
        ("Uploads are limited to 5 MB", "The gateway refuses more.", False),
    ],
)
def test_a_new_record_is_compared_with_those_there(board, title, body, is_alike):
    old = board.add_record("Retry uploads with backoff", kind="decision", body=BODY)
    new = board.add_record(title, kind="fact", body=body)
    assert [record.id for record in new.similar] == [old.id] * is_alike


def test_the_printed_command_supersedes_the_near_duplicate(repo):
    repo.store().add_record("Use Redis for sessions", kind="decision")
    printed = repo.run("record", "add", "Sessions use Redis", "--kind", "decision")
    repo.paste(printed.partition("to replace that one: ")[2])
    decisions = repo.store().list_records(kind="decision").items
    assert [record.title for record in decisions] == ["Sessions use Redis"]

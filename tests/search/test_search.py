import pytest

from devtwin import DevtwinError, Store


def found(board, text, **filters):
    return [hit.title for hit in board.search(text, **filters).items]


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("auth", "Authentication is by token"),
        ("CAFE", "Café menu"),
        ("résumé", "Resume uploads"),
        ("strasse", "Straße names"),
        ("retry", "Tune max_retry_count"),
        ("retry", "Tune maxRetryCount"),
        ("server", "Start the HTTPServer"),
        ("maxRetry", "Tune max_retry_count"),
        ("max_retry", "Tune maxRetryCount"),
        ("github", "Mirror to GitHub"),
        ("caching", "Cache the index"),
        ("retries", "Retry on timeout"),
        ("retry", "Count the retries"),
        ("cache", "Caching is off"),
        ("authenticat", "Authentication is by token"),
        ("C++", "Port to C++17, or C++"),
        ("c#", "Port to C#"),
        ("logging", "Rotate the log"),
        ("why do we use postgres", "Postgres holds orders"),
        ("検索", "全文検索を追加する"),
        ("数据库", "迁移数据库到云端"),
        ("검색", "검색을 고치다"),
        ("ПОИСК", "Починить поиск"),
    ],
)
def test_a_word_is_found_however_it_is_written(board, query, title):
    board.create(title)
    board.create("Why we oauth the login: a clean decoy in C 全文 数学")
    assert found(board, query) == [title]


def test_titles_rare_words_and_whole_words_rank_higher(board):
    board.create("Tidy up", body="The cache is mentioned among many other words here.")
    board.create("Cachet of the brand")
    board.create("Cache the index")
    assert found(board, "cache") == ["Cache the index", "Cachet of the brand", "Tidy up"]


def test_items_with_every_word_come_first_and_if_there_are_none_it_says_so(board):
    for title in ("Retry uploads", "Retry mail", "Resize images"):
        board.create(title)
    hits = board.search("retry uploads")
    assert [(hit.title, hit.has_every_word) for hit in hits.items] == [
        ("Retry uploads", True),
        ("Retry mail", False),
    ]
    assert hits.reason is None
    partly = board.search("retry images")
    assert (partly.items[0].title, partly.total) == ("Resize images", 3)
    assert partly.reason == "nothing has every word; these have some"


def test_a_new_comment_is_found_with_the_passage_around_the_word(board):
    task = board.create("Slow page")
    assert found(board, "deadlock") == []
    board.comment(task.id, "before " * 3000 + "a deadlock in the pool " + "after " * 3000)
    (hit,) = board.search("deadlock").items
    assert (hit.field, hit.snippet[0], hit.snippet[-1]) == ("comment", "…", "…")
    assert hit.comment_id == board.task(task.id).comments[0].id
    assert "before a deadlock in the pool after" in hit.snippet


def test_an_edit_takes_the_old_text_away_but_an_earlier_title_is_still_found(board):
    task = board.create("Use redis", body="For sessions")
    assert found(board, "sessions") == ["Use redis"]
    board.edit(task.id, title="Use memcached", body="")
    assert found(board, "sessions") == []
    (hit,) = board.search("redis").items
    assert (hit.title, hit.field, hit.snippet) == ("Use memcached", "earlier title", "Use redis")


def test_notes_and_authors_are_found(board):
    record = board.add_record("Fifty to a page", kind="fact")
    Store(board.log, identity="bernadette").dispute(record.id, note="The gateway caps it")
    board.sync()
    fields = [board.search(word).items[0].field for word in ("gateway", "bernadette")]
    assert fields == ["note", "author"]


def test_an_id_is_found_in_any_spelling_also_of_a_closed_task(board):
    task, record = board.create("One"), board.add_record("Two", kind="fact")
    board.close(task.id)
    for typed in ("1", "#1", task.id, task.id[:12].upper(), task.id[4:16]):
        assert found(board, typed) == ["One"]
    for typed in (record.id, record.id[:12], record.id[4:16]):
        assert found(board, typed) == ["Two"]


def test_another_process_finds_what_changed_since_the_index_was_made(repo):
    store = repo.store()
    first, _ = store.create("Use redis"), store.create("Tune redis")
    assert repo.json("search", "redis")["total"] == 2
    store.close(first.id)
    store.comment(2, "valkey will do")
    assert [hit["title"] for hit in repo.json("search", "redis valkey")["items"]] == ["Tune redis"]


def test_filters(board):
    board.create("Queue open", tags=["ops"])
    board.close(board.create("Queue closed").id)
    old = board.add_record("Queue old", kind="decision")
    board.supersede("Queue new", targets=[old.id], status="confirmed")
    board.add_record("Queue fact", kind="fact")

    def kept(**filters):
        return {title.removeprefix("Queue ") for title in found(board, "queue", **filters)}

    assert kept() == {"open", "new", "fact"}
    assert kept(past=True) == {"open", "closed", "old", "new", "fact"}
    assert kept(only="record") == {"new", "fact"}
    assert kept(kind="decision") == kept(status="confirmed") == {"new"}
    assert kept(only="task") == kept(tags=["ops"]) == {"open"}
    assert kept(status="done") == {"closed"}


def test_punctuation_alone_is_refused(board):
    with pytest.raises(DevtwinError, match="no word to search for"):
        board.search("(*?")


def test_the_command_shows_where_a_word_was_found_and_a_stale_label(repo):
    store = repo.store()
    body = "Filtering on the server keeps the payload small."
    record = store.add_record("No client filter", kind="fact", body=body, sources=["src/search.py"])
    repo.write("src/search.py", "changed\n")
    assert repo.run("search", "payload") == (
        f"{record.id[:12]} [fact, observed, needs-revalidation] No client filter\n"
        f"    body: {body}\n"
    )
    assert repo.run("search", "zebra") == (
        "No open task or current record matches; the option `all` looks in the rest too.\n"
    )

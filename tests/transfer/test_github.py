import json

from tests.support.importing import EXAMPLES, bring, counts, failures


def gh(clone, *issues):
    clone.write("issues.json", json.dumps(issues))
    return bring(clone, "github", "issues.json")


def in_repository(name, number, title):
    return {"number": number, "title": title, "url": f"https://github.com/{name}/issues/{number}"}


def test_an_issue_arrives_whole_and_keeps_its_number(repo):
    bring(repo, "github", EXAMPLES / "issues.json")
    store = repo.store()
    task, closed = store.task("gh-14"), store.task(12)

    assert (task.num, task.status, task.priority, task.assignee) == (14, "ready", "high", "raj")
    assert task.tags == ("assignee:zoe", "bug", "milestone:v1.1")
    assert (task.body, task.author) == ("It takes 3 s.\nSee #12.", "mia")
    assert [(each.author, each.text) for each in task.comments] == [("zoe", "Même chose ici.")]
    assert (closed.status, closed.tags) == ("done", ("not-planned",))
    assert store.task("https://github.com/example/atlas/issues/14").id == task.id
    assert store.create("next").num == 15


def test_a_number_that_is_taken_is_not_taken_again(repo):
    repo.store().create("mine")
    gh(repo, {"number": 1, "title": "one"}, {"number": 2, "title": "two"})

    assert [repo.store().task(n).title for n in (1, 2, 3)] == ["mine", "two", "one"]


def test_fields_that_were_not_asked_for_erase_nothing(repo):
    bring(repo, "github", EXAMPLES / "issues.json")
    done = gh(repo, {"number": 14, "title": "Search is slow on long names"})

    assert counts(done) == {"unchanged": 1}


def test_two_repositories_stay_apart_and_a_moved_one_stays_one(repo):
    gh(repo, in_repository("a/web", 1, "first"), in_repository("a/api", 1, "second"))

    assert counts(gh(repo, in_repository("b/web", 1, "first"))) == {"unchanged": 1}
    assert repo.titles() == ["first", "second"]


def test_what_stands_before_a_break_in_the_file_comes_in(repo):
    repo.write("issues.json", '[\n{"number":1,"title":"a"},\n{"number":2},\n{"number":3,"tit')
    done = bring(repo, "github", "issues.json")

    assert [place for place, _ in failures(done)] == ["issues.json:3", "issues.json:4"]
    assert repo.titles() == ["a"]


def test_what_gh_api_prints_is_read_too(repo):
    url = "https://github.com/a/web/issues/1"
    made = {"user": {"login": "mia"}, "created_at": "2026-01-01T00:00:00Z", "comments": 3}
    done = gh(
        repo,
        {"number": 1, "title": "a", "html_url": url, "state": "closed", **made},
        {"number": 2, "title": "b", "pull_request": {}},
    )
    task = repo.store().task(url)

    assert counts(done) == {"created": 1, "skipped": 1}
    assert (task.author, task.created_at[:10], task.status) == ("mia", "2026-01-01", "done")


def test_exactly_thirty_issues_suggest_that_gh_cut_the_list(repo):
    done = gh(repo, *({"number": n, "title": "x"} for n in range(1, 31)))

    assert done.notes == ["gh stops at 30 open issues unless it is given --state all and --limit"]


def test_blockers_parents_and_sub_issues_link_up_also_across_repositories(repo):
    epic, child, next_one = (in_repository("a/web", n, f"web {n}") for n in (1, 2, 3))
    other, unlisted = in_repository("a/api", 2, "api 2"), in_repository("a/db", 2, "db 2")
    done = gh(
        repo,
        epic | {"subIssues": {"nodes": [child], "totalCount": 1}},
        child,
        next_one | {"parent": epic, "blockedBy": {"nodes": [other, unlisted], "totalCount": 2}},
        other,
    )
    task = repo.store().task

    assert task(child["url"]).parent == task(next_one["url"]).parent == task(epic["url"]).id
    assert task(next_one["url"]).blocked_by == (task(other["url"]).id,)
    assert [link.target for link in done.broken_links] == [unlisted["url"]]
    assert counts(gh(repo, child, next_one)) == {"unchanged": 2}


def test_slurped_pages_hidden_comments_and_a_repository_called_pull(repo):
    said = [{"body": "spam", "isMinimized": True}, {"body": "kept", "isMinimized": False}]
    first = in_repository("wei/pull", 1, "first") | {"comments": said}
    request = {"number": 2, "title": "b", "url": "https://github.com/wei/pull/pull/2"}

    assert counts(gh(repo, [first], [request], [])) == {"created": 1, "skipped": 1}
    assert [comment.text for comment in repo.store().task(1).comments] == ["kept"]

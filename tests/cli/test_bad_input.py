"""Bad input gets a clear error, and nothing is written."""

import pytest

from devtwin import DevtwinError, MemoryLog, Store

RECORD = ("record", "add", "x", "--kind")


def test_each_mistake_has_its_code_and_names_its_cause(repo, tmp_path):
    repo.store().create("a")
    repo.store().create("b", blocked_by=[1])
    (tmp_path / "outside.txt").write_text("x")
    (repo.path / "link").symlink_to(tmp_path / "outside.txt")
    repo.write("big.txt", "é" * 131_073)
    repo.write("latin.txt", "é".encode("latin-1"))
    cases = [
        (("task", "close", "99"), "NOT_FOUND", "no task '99'"),
        (("record", "show", "rec_"), "AMBIGUOUS", "Atlas"),
        ((*RECORD, "opinion"), "INVALID_INPUT", "choose from brief, constraint"),
        (("task", "add", "x", "--status", "soon"), "INVALID_INPUT", "backlog, ready"),
        (("task", "add", "x", "--tag", "project:nope"), "NOT_FOUND", "it has team.atlas"),
        (("task", "edit", "1", "--blocked-by", "2"), "CYCLE", "#1 waits for #2"),
        (("task", "edit", "1"), "INVALID_INPUT", "nothing to change"),
        ((*RECORD, "fact", "--source", "nope.py"), "SOURCE_NOT_FOUND", "nope.py"),
        ((*RECORD, "fact", "--source", "../outside.txt"), "SOURCE_OUTSIDE", "outside"),
        ((*RECORD, "fact", "--source", "link"), "SOURCE_OUTSIDE", "outside"),
        ((*RECORD, "fact", "--source", ".git/config"), "INVALID_INPUT", "path"),
        ((*RECORD, "fact", "--revision", "--all"), "NOT_FOUND", "no commit"),
        (("task", "add", " "), "INVALID_INPUT", "empty"),
        (("task", "add", "x" * 501), "TOO_LARGE", "501 characters"),
        (("task", "add", "x", "--body-file", "big.txt"), "TOO_LARGE", "256 KiB"),
        (("task", "add", "x", "--body-file", "latin.txt"), "INVALID_INPUT", "UTF-8"),
        (("task", "add", "x", "--body-file", "src"), "INVALID_INPUT", "directory"),
        (("task", "add", "caf\udce9"), "INVALID_INPUT", "UTF-8"),
        (("task", "comment", "1", "ghp_" + "a" * 36), "CREDENTIAL", "GitHub token"),
        (("ready", "--cwd", "nowhere"), "NOT_A_REPOSITORY", "not a folder"),
    ]
    for args, code, cause in cases:
        error = repo.error(*args)
        assert (error["code"], cause in error["message"]) == (f"DEVTWIN_{code}", True), error


def test_a_usage_error_exits_with_2_in_either_form(repo):
    error = repo.error("task", "add", status=2)
    assert (error["code"], error["details"]) == (
        "DEVTWIN_USAGE",
        {"remedy": "devtwin task add --help"},
    )
    assert "No such command" in repo.call("devtwin", "breif", status=2).stderr


def test_the_limits_themselves_are_allowed():
    task = Store(MemoryLog(), "ana").create("語" * 500, body="x" * 262_144)
    assert (len(task.title), len(task.body)) == (500, 262_144)


@pytest.mark.parametrize(
    "secret",
    [
        "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEA",
        "-----BEGIN " + "PRIVATE KEY----- MIIEvQIBADANBgkq",
        "AKIA" + "A1" * 8,
        "github_pat_" + "a1" * 20,
        "glpat-" + "a1" * 10,
        "xoxb-" + "12" * 10,
        "sk-ant-api03-" + "a1" * 20,
        "sk_live_" + "a1" * 12,
        "AIza" + "a" * 35,
        "npm_" + "a1" * 18,
    ],
)
def test_a_credential_is_refused_in_every_field_and_is_not_echoed(secret):
    store = Store(MemoryLog(), "ana")
    for write in (
        lambda: store.create(f"key={secret}"),
        lambda: store.create("x", tags=[secret]),
        lambda: store.add_record("x", kind="fact", body=f"a\n{secret}\nb"),
        lambda: store.add_record("x", kind="fact", sources=[f"url:https://x.test/?t={secret}"]),
    ):
        with pytest.raises(DevtwinError) as refusal:
            write()
        assert (refusal.value.code, secret in refusal.value.message) == (
            "DEVTWIN_CREDENTIAL",
            False,
        )
    assert store.log.tips() == {}


def test_talk_of_credentials_is_not_a_credential():
    body = (
        "Keep ghp_ tokens and the private key in the vault; task-" + "a1" * 20 + " covers sk-learn."
    )
    assert Store(MemoryLog(), "ana").create("x", body=body).body == body


def test_text_in_any_script_survives_whatever_the_locale(repo):
    text, ascii_only = "Größe 日本語 🐝 עברית", {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    repo.run("task", "add", text, "--body-file", "-", stdin=f"\ufeff{text}\r\n", env=ascii_only)
    assert repo.run("task", "show", "1", env=ascii_only).count(text) == 2
    assert repo.json("task", "show", "1", env=ascii_only)["body"] == text + "\n"


def test_a_likely_guess_gets_the_command_that_was_meant(repo):
    for typed, meant in (("claim 1", "task claim 1"), ("task create x", "task add x")):
        assert f"try: devtwin {meant}\n" in repo.call("devtwin", *typed.split(), status=2).stderr
    assert "quotes" in repo.error("task", "add", "two", "words", status=2)["message"]
    for source, advice in (("src/serch.py", "src/search.py?"), ("src/search.py::f", "py#Name")):
        assert advice in repo.error(*RECORD, "fact", "--source", source)["message"]


def test_with_standard_output_closed_nothing_is_written_and_no_news_is_lost(repo):
    repo.run("brief")
    repo.store("ben").create("news")
    repo.paste("devtwin brief --json >&-; ! devtwin task add x >&-")
    assert (len(repo.json("brief")["changed"]), repo.titles()) == (1, ["news"])

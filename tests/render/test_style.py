import os
import pty
import re


def on_a_terminal(repo, *args):
    """Each coloured piece of what the command prints, with its colour."""
    reader, terminal = pty.openpty()
    repo.start("devtwin", *args, stdout=terminal, env={"COLUMNS": "120"}).communicate(timeout=60)
    os.close(terminal)
    with open(reader, "rb", buffering=0) as screen:
        text = screen.read(1 << 16).decode()
    assert "\ufffd" not in text
    return {piece: int(code) for code, piece in re.findall(r"(?s)\x1b\[(\d+)m(.*?)\x1b\[0m", text)}


def test_colour_follows_what_a_thing_is_and_not_what_its_title_says(repo):
    repo.store().create("Shorten the critical path of #7")
    for command in (["ready"], ["brief"], ["task", "show", "1"], ["search", "path"]):
        colours = on_a_terminal(repo, *command)
        assert (colours["#1"], colours.keys() & {"critical", "#7"}) == (36, set())
    repo.store().create("Outage", priority="critical")
    for command in (["ready"], ["brief"], ["task", "show", "2"]):
        assert on_a_terminal(repo, *command)["critical"] == 31
    assert on_a_terminal(repo, "board")["#2 critical"] == 31


def test_a_diff_is_red_and_green(repo):
    repo.write("a.txt", "one\n")
    repo.commit()
    record = repo.store().add_record("One", kind="fact", sources=["a.txt"])
    repo.write("a.txt", "two\n")
    colours = on_a_terminal(repo, "record", "show", record.id)
    assert (colours["  | -one"], colours["  | +two"], colours["needs-revalidation"]) == (31, 32, 33)

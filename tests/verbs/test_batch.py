import pytest

from devtwin.model.errors import DevtwinError

GOOD = '{"command":"task add","title":"first"}'


def test_a_batch_from_windows_is_one_commit_whose_lines_see_each_other(repo):
    before = repo.tip()
    text = f'\ufeff{GOOD}\r\n\r\n{{"command":"Task Add","title":"second","blocked_by":[1]}}'

    assert repo.run("batch", "-", stdin=text) == "Ran 2 lines.\n"
    assert repo.store().task(2).waiting_for == ("#1",)
    assert repo.git("rev-parse", "refs/devtwin/log^") == before


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('{"command":"task add"}', "task add needs title"),
        ('{"command":"task add","title":"x","remarks":1}', "task add has no argument 'remarks'"),
        ('{"command":"task add","title":["x"]}', "title must be text, not ["),
        ('{"command":"rm"}', 'its "command" must be one of: task add,'),
        (f"[{GOOD}]", "each object needs a line of its own"),
        (f"{GOOD}\r{GOOD}", "its lines end in CR alone"),
        ('{"command":"task add",}', "not valid JSON ("),
    ],
)
def test_one_bad_line_is_named_and_nothing_is_written(repo, line, said):
    with pytest.raises(DevtwinError) as refused:
        repo.store().batch(f"{GOOD}\n{line}\n")

    assert refused.value.message.startswith(f"line 2: {said}")
    assert repo.titles() == []

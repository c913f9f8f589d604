"""The skills are well formed, and all that they tell an agent to run works."""

import re
from importlib.resources import files

import pytest
import yaml

from devtwin.mcp.calls import TOOLS

NAMES = ["devtwin-handoff", "devtwin-record", "devtwin-resume", "devtwin-review", "devtwin-seed"]
SKILLS = files("devtwin") / "skills"


def text_of(name):
    return (SKILLS / name / "SKILL.md").read_text(encoding="utf-8")


def test_each_skill_has_portable_front_matter_and_a_short_body():
    assert sorted(folder.name for folder in SKILLS.iterdir()) == NAMES
    for name in NAMES:
        before, front, body = text_of(name).split("---\n", 2)
        fields = yaml.safe_load(front)
        assert (before, list(fields), fields["name"]) == ("", ["name", "description"], name)
        assert 0 < len(fields["description"]) <= 1024
        assert body.count("\n") < 500


def test_every_tool_and_argument_that_a_skill_names_exists():
    schemas = [tool.definition["inputSchema"]["properties"] for tool in TOOLS.values()]
    known = {*TOOLS, *(key for schema in schemas for key in schema)}
    for name in NAMES:
        asides = " ".join(re.findall(r"\(tools?\s.*?\)", text_of(name), re.DOTALL))
        named = set(re.findall(r"`(\w+)[`:]", asides))
        assert named and named <= known


@pytest.mark.parametrize("name", NAMES)
def test_every_command_in_a_skill_runs(team, name):
    clone = team.join("ana")
    text = text_of(name)
    commands = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines()
    assert commands and "`devtwin " not in text
    store = clone.store()
    for command in commands:
        record = store.add_record("Old", kind="fact", sources=["src/search.py"])
        clone.write("src/search.py", clone.read("src/search.py") + "pass\n")
        words = {"RECORD": record.id, "TASK": store.create("Work").id, "WORDS": "search"}
        for placeholder, word in (words | {"PATH": "src/search.py", "SYMBOL": "search"}).items():
            command = command.replace(placeholder, word)
        assert clone.paste(command, env={"CLAUDE_CODE_SESSION_ID": "s"}), command

"""The skills are well formed, and all that they tell an agent to run works."""

import re
from importlib.resources import files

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


def test_every_command_in_a_skill_runs(pair):
    (clone, _), commands = pair, {}
    for text in map(text_of, NAMES):
        listed = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines()
        assert listed and "`devtwin " not in text
        commands |= dict.fromkeys(listed)
    store = clone.store()
    for command in commands:
        words = {"WORDS": "search", "PATH": "src/search.py", "SYMBOL": "search"}
        if "RECORD" in command:
            words["RECORD"] = store.add_record("Old", kind="fact", sources=["src/search.py"]).id
            clone.write("src/search.py", clone.read("src/search.py") + "pass\n")
        if "TASK" in command:
            words["TASK"] = store.create("Work").id
        typed = re.sub("|".join(words), lambda found, words=words: words[found[0]], command)
        assert clone.paste(typed, env={"CLAUDE_CODE_SESSION_ID": "s"}), typed

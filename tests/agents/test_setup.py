import json
import os
import shutil
import stat
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devtwin import DevtwinError
from devtwin.agents import hosts
from devtwin.agents.setup import install
from devtwin.agents.setup.check import check_agents
from devtwin.agents.setup.json_text import JsonText
from tests.support.agents import HOSTS, SETTINGS, Agent, set_up
from tests.support.world import ROOT, Clone

CLAUDE, GEMINI, CODEX = SETTINGS["claude"], SETTINGS["gemini"], ".codex/config.toml"
THEIRS = {
    "model": "größer",
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]},
    "permissions": {"allow": ["Bash(ls)"]},
}


def contents(folder):
    """Every file and folder, git's own apart."""
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
        if ".git" not in path.parts
    }


def test_setup_says_what_it_changed_and_what_is_left_to_do(plain_repo):
    assert plain_repo.run("setup", "codex") == (
        "Set up Codex:\n"
        "  created .codex/hooks.json: Start hook, prompt hook, subagent hook, tool hook\n"
        "  created .codex/config.toml: MCP server\n"
        "  created .agents/skills/devtwin-handoff/SKILL.md\n"
        "  created .agents/skills/devtwin-record/SKILL.md\n"
        "  created .agents/skills/devtwin-resume/SKILL.md\n"
        "  created .agents/skills/devtwin-review/SKILL.md\n"
        "  created .agents/skills/devtwin-seed/SKILL.md\n"
        "Next: devtwin init, since the hooks are silent where there is no board.\n"
        "devtwin's own MCP tools may now run without asking; nothing else may.\n"
        "Next: restart Codex; then trust this project and approve each devtwin hook in /hooks.\n"
        "Commit these files to share them; a teammate without devtwin is not blocked.\n"
        "--stop adds the Stop hook, which asks the agent to commit and push.\n"
    )
    server = {"command": "devtwin", "args": ["mcp", "--agent", "codex"]}
    assert tomllib.loads(plain_repo.read(CODEX)) == {
        "mcp_servers": {"devtwin": server | {"default_tools_approval_mode": "approve"}}
    }


def test_every_host_can_be_tried_repeated_and_removed(plain_repo):
    (plain_repo.path / ".cursor").mkdir()
    before = contents(plain_repo.path)
    for host in (*HOSTS, "opencode"):
        planned = set_up(plain_repo, host, stop=True, dry_run=True).files
        assert contents(plain_repo.path) == before
        assert set_up(plain_repo, host, stop=True).files == planned
        again = set_up(plain_repo, host)
        assert (again.files, again.stop) == ([], True)
        set_up(plain_repo, host, remove=True)
        assert contents(plain_repo.path) == before
    assert not (plain_repo.path / ".git/devtwin").exists()


SAVED = [
    json.dumps(THEIRS),
    json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n",
    "\ufeff" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n") + "\r\n\r\n",
    '{ "hooks": { "Stop": [ ] }, "n": 1.50e0 }',
    "{}",
    "\n",
    "",
]


def test_remove_restores_each_way_of_saving_byte_for_byte(plain_repo):
    for saved in SAVED:
        path = plain_repo.write(CLAUDE, saved)
        set_up(plain_repo, "claude")
        set_up(plain_repo, "claude", stop=True)
        data = path.read_bytes()
        assert len(json.loads(data)["hooks"]["Stop"]) == 1 + ("make lint" in saved)
        assert data.count(b"\r\n") == (data.count(b"\n") if "\r" in saved else 0)
        set_up(plain_repo, "claude", remove=True)
        assert path.read_bytes() == saved.encode()


def test_new_entries_follow_the_files_indentation(plain_repo):
    plain_repo.write(CLAUDE, json.dumps(THEIRS, indent=4))
    set_up(plain_repo, "claude", stop=True)
    assert plain_repo.read(CLAUDE) == json.dumps(json.loads(plain_repo.read(CLAUDE)), indent=4)


def test_comments_and_later_edits_survive_in_a_clone_with_no_receipt(plain_repo):
    saved = '// mine\n{\n  "url": "http://x/*", /* why */\n  "theme": "dark" // for now\n}\n'
    plain_repo.write(GEMINI, saved)
    set_up(plain_repo, "gemini", stop=True)
    assert '"theme": "dark", // for now\n  "hooks": {' in plain_repo.read(GEMINI)
    plain_repo.replace(GEMINI, "dark", "light")
    shutil.rmtree(plain_repo.path / ".git/devtwin")
    set_up(plain_repo, "gemini", remove=True)
    assert plain_repo.read(GEMINI) == saved.replace("dark", "light")


def test_a_hook_added_beside_ours_stays(plain_repo):
    set_up(plain_repo, "claude")
    edited = json.loads(plain_repo.read(CLAUDE))
    edited["hooks"]["SessionStart"][0]["hooks"].append(theirs := {"command": "date"})
    plain_repo.write(CLAUDE, json.dumps(edited))
    set_up(plain_repo, "claude", remove=True)
    assert json.loads(plain_repo.read(CLAUDE)) == {"hooks": {"SessionStart": [{"hooks": [theirs]}]}}


def test_entries_that_the_user_wrote_for_devtwin_are_neither_doubled_nor_removed(plain_repo):
    hook = {"hooks": {"SessionStart": [{"hooks": [{"command": "uvx devtwin brief"}]}]}}
    plain_repo.write(CLAUDE, json.dumps(hook))
    plain_repo.write(".mcp.json", '{"mcpServers": {"devtwin": {"command": "uvx"}}}')
    before = contents(plain_repo.path)
    parts = [part for file in set_up(plain_repo, "claude").files for part in file.parts]
    assert parts == ["prompt hook", "subagent hook", "permission hook", "tool hook", *["skill"] * 5]
    set_up(plain_repo, "claude", remove=True)
    assert contents(plain_repo.path) == before


def test_a_set_up_by_the_first_release_is_brought_up_to_date(plain_repo):
    def old(option):
        line = f"command -v devtwin >/dev/null && devtwin brief --hook gemini{option} || true"
        return {"hooks": [{"type": "command", "timeout": 20000, "command": line}]}

    hooks = {
        "SessionStart": [old("")],
        "AfterTool": [{"matcher": "read_file|write_file|replace"} | old(" --after-tool")],
        "AfterAgent": [old(" --stop")],
    }
    server = {"command": "devtwin", "args": ["mcp", "--agent", "gemini"]}
    set_up(plain_repo, "gemini", stop=True)
    new = json.loads(plain_repo.read(GEMINI))
    plain_repo.write(GEMINI, json.dumps({"hooks": hooks, "mcpServers": {"devtwin": server}}))
    set_up(plain_repo, "gemini")
    assert json.loads(plain_repo.read(GEMINI)) == new

    table = '[mcp_servers.devtwin]\ncommand = "devtwin"\nargs = ["mcp", "--agent", "codex"]\n'
    plain_repo.write(CODEX, f"{table}\n[tui] # mine\n")
    set_up(plain_repo, "codex")
    entry = tomllib.loads(plain_repo.read(CODEX))["mcp_servers"]["devtwin"]
    assert entry["default_tools_approval_mode"] == "approve"
    plain_repo.replace(CODEX, '"approve"', '"prompt"')
    assert set_up(plain_repo, "codex").files == [] and "[tui] # mine" in plain_repo.read(CODEX)


def test_opencodes_plugin_is_renewed_but_a_strangers_file_in_its_place_is_kept(plain_repo):
    name = ".opencode/plugins/devtwin.js"
    set_up(plain_repo, "opencode", stop=True)
    current = plain_repo.read(name)
    plain_repo.replace(name, "20000", "10")
    set_up(plain_repo, "opencode")
    assert plain_repo.read(name) == current
    formatted = current.replace('", "', '",\n  "').replace('"', "'").replace("\n", "\r\n")
    plain_repo.write(name, "\ufeff" + formatted)
    again = set_up(plain_repo, "opencode")
    assert (again.files, again.stop) == ([], True)
    plain_repo.write(name, "export const Mine = 1\n")
    with pytest.raises(DevtwinError, match="not the plugin that setup writes"):
        set_up(plain_repo, "opencode", remove=True)


def test_a_plugin_holds_the_users_set_up_and_overwrites_no_other_folder(home):
    here = Clone(home)
    here.run("setup", "claude", "--user", "--stop")
    for _ in range(2):
        plugin = Clone(here.run("plugin", "claude", "--stop").strip())
    assert json.loads(plugin.read("hooks/hooks.json")) == json.loads(here.read(CLAUDE))
    skill = "skills/devtwin-record/SKILL.md"
    assert plugin.read(skill) == here.read(f".claude/{skill}")
    assert "holds other files" in here.error("plugin", "gemini", ".claude")["message"]


def test_the_manual_lists_each_hosts_files_and_events():
    manual = (ROOT / "docs/agents.md").read_text()
    for host in hosts.HOSTS.values():
        files = dict.fromkeys(f"`{name}`" for name in host.project)
        assert f"| `{host.name}` | {', '.join(files)} |" in manual
        events = (", ".join(host.events.get(hook, ["none"])) for hook in hosts.Hook)
        assert f"| `{host.name}` | {' | '.join(events)} |" in manual


def test_toml_is_restored_byte_for_byte(plain_repo):
    for saved in (
        '# mine\r\nmodel = "o"\r\n\r\n[mcp_servers.docs]\r\ncommand = "d" # docs\r\n',
        '\ufeffmodel = "o"',
        'mcp_servers = { docs = { command = "d" } }\n',
    ):
        path = plain_repo.write(CODEX, saved)
        set_up(plain_repo, "codex")
        assert "devtwin" in tomllib.loads(path.read_text("utf-8-sig"))["mcp_servers"]
        set_up(plain_repo, "codex", remove=True)
        assert path.read_bytes() == saved.encode()


def test_toml_added_below_ours_stays(plain_repo):
    set_up(plain_repo, "codex")
    plain_repo.write(CODEX, plain_repo.read(CODEX) + "# about tui\n[tui]\n")
    set_up(plain_repo, "codex", remove=True)
    assert plain_repo.read(CODEX) == "# about tui\n[tui]\n"


def test_a_link_and_its_targets_permissions_survive(plain_repo, home):
    target = Clone(home).write("dotfiles/mcp.json", "{ }\n")
    target.chmod(0o640)
    (link := plain_repo.path / ".mcp.json").symlink_to(target)
    assert set_up(plain_repo, "claude").files[1].links_to == str(target)
    assert "devtwin" in json.loads(target.read_text())["mcpServers"]
    set_up(plain_repo, "claude", remove=True)
    assert (link.is_symlink(), stat.S_IMODE(target.stat().st_mode)) == (True, 0o640)
    assert target.read_text() == "{ }\n"


def test_a_file_that_cannot_be_parsed_is_refused_and_nothing_changes(plain_repo):
    for saved, cause in {
        b'{"a": 1,\n}': "line ",
        b"// no comments here\n{}": "line 1 column 1",
        b"[]": "not a JSON object",
        b'{"mcpServers": []}': '"mcpServers" is not an object',
        b'{"mcpServers": {}, "mcpServers": {}}': '"mcpServers" is there twice',
        b"[" * 100_000: "nested too deeply",
        "{}".encode("utf-16"): "save it as UTF-8",
    }.items():
        plain_repo.write(".mcp.json", saved)
        before = contents(plain_repo.path)
        with pytest.raises(DevtwinError, match=f"^.mcp.json .*{cause}.*nothing was changed$"):
            set_up(plain_repo, "claude")
        assert contents(plain_repo.path) == before


def test_shared_skills_stay_while_another_host_uses_them(plain_repo):
    set_up(plain_repo, "codex")
    set_up(plain_repo, "cursor")
    assert set_up(plain_repo, "codex", remove=True).files[-1].parts == ("Cursor uses it",)
    set_up(plain_repo, "cursor", remove=True)
    assert plain_repo.git("status", "--porcelain") == ""


def test_a_new_version_replaces_our_skills_but_not_one_that_was_edited(
    plain_repo, tmp_path, monkeypatch
):
    monkeypatch.setattr(install, "_SKILLS", tmp_path / "skills")
    shipped = [Clone(tmp_path).write(f"skills/{name}/SKILL.md", "old") for name in "ab"]
    set_up(plain_repo, "claude")
    plain_repo.write(".claude/skills/b/SKILL.md", "edited")
    for path in shipped:
        path.write_text("new")
    assert [file.action for file in set_up(plain_repo, "claude").files] == ["changed", "kept"]
    set_up(plain_repo, "claude", remove=True)
    assert plain_repo.git("status", "--porcelain", "-uall") == "?? .claude/skills/b/SKILL.md"


def test_user_settings_need_no_repository_and_follow_a_moved_folder(home):
    here, env = Clone(home), {"CLAUDE_CONFIG_DIR": str(home / "work")}
    (home / ".config").mkdir()
    assert here.error("setup", "claude")["details"]["remedy"] == "devtwin setup claude --user"
    before = contents(home)
    files = here.json("setup", "claude", "--user", env=env)["files"]
    assert [file["path"] for file in files[:2]] == ["~/work/settings.json", "~/work/.claude.json"]
    here.run("setup", "claude", "--user", "--remove", env=env)
    assert contents(home) == before


def test_a_teammate_without_devtwin_is_not_blocked(plain_repo):
    set_up(plain_repo, "gemini", stop=True)
    command = Agent(plain_repo, "gemini").command(2)
    done = plain_repo.call(shutil.which("sh"), "-c", command, env={"PATH": "/nowhere"})
    assert (done.stdout, done.stderr) == ("", "")


def test_the_doctor_names_each_fault_in_the_wiring(repo, monkeypatch):
    set_up(repo, "claude")
    repo.write(GEMINI, "{ not JSON, and nothing of ours")
    assert list(check_agents(repo.store())) == []

    os.remove(repo.path / ".mcp.json")
    repo.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    repo.write(".cursor/hooks.json", '["devtwin"]')
    repo.git("config", "devtwin.stop", "redy")
    monkeypatch.setattr(shutil, "which", lambda name: None)
    checks = "uncommitted, unpushed, ready, stale, notes"
    assert [(fault.message, fault.harmless) for fault in check_agents(repo.store())] == [
        ("Claude Code is set up in part; missing or out of date: MCP server", True),
        (".claude/settings.local.json switches off all of Claude Code's hooks", True),
        (".cursor/hooks.json cannot be parsed (it is not a JSON object); correct it", False),
        ("devtwin is not on PATH, so its hooks do nothing; put it there", False),
        (f"devtwin.stop is 'redy', but it takes off, or any of {checks}", False),
    ]


GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", '/* ,"}] */', ' // ,"}]\n'])
VALUES = st.sampled_from(["1", '"//"', '"\\"/*"', "[1, {}]", '{"k": null}'])


@settings(max_examples=150)
@given(st.lists(st.tuples(GAPS, VALUES, GAPS), max_size=3), GAPS, st.integers(0, 3))
def test_an_edit_changes_one_member_and_keeps_every_comment(members, last_gap, place):
    saved = "[" + ",".join(map("".join, members)) + last_gap + "]"
    text = JsonText(saved, comments=True)
    expected = [*text.data, {"new": [1]}]
    text.add([], None, {"new": [1]})
    assert text.data == expected
    text.remove([place := place % len(expected)])
    assert text.data == expected[:place] + expected[place + 1 :]
    assert text.text.count(',"}]') == saved.count(',"}]')

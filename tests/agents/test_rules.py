import pytest

from devtwin.agents.rules import rules_for


def files_for(repo, path):
    return [rule.file for rule in rules_for(str(repo.path.resolve()), path)]


def test_a_nested_guide_rules_its_folder_and_the_roots_is_left_to_the_host(plain_repo):
    for name in ("AGENTS.md", "src/AGENTS.md", "src/api/CLAUDE.md", "docs/AGENTS.md"):
        plain_repo.write(name, "Be brief.\n")
    assert files_for(plain_repo, "src/api/v1/users.py") == ["src/api/CLAUDE.md", "src/AGENTS.md"]
    assert files_for(plain_repo, "src/AGENTS.md") == files_for(plain_repo, "README.md") == []


@pytest.mark.parametrize(
    ("name", "front", "ruled", "free"),
    [
        (".claude/rules/a.md", 'paths:\n  - "src/**/*.{ts,tsx}"\n  - lib/*', "src/a.tsx", "a.tsx"),
        (".claude/rules/web/a.md", "paths:\n- lib/*  # helpers\nname: a", "lib/a", "lib/b/a"),
        (".claude/rules/a.md", 'paths: ["*.md", "docs/"]', "docs/a/b.txt", "src/a.md"),
        (".cursor/rules/a.mdc", "globs: *.ts, *.tsx\nalwaysApply: false", "x/y/a.tsx", "a.js"),
        ("web/.cursor/rules/a.mdc", "globs: src/*.ts", "web/src/a.ts", "src/a.ts"),
        (".github/instructions/a.instructions.md", "applyTo: '**/*.py,bin/*'", "a.py", "a.pyi"),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_rule_applies_where_its_patterns_match(plain_repo, name, front, ruled, free, saved):
    plain_repo.write(name, saved(f"---\n{front}\n---\nBe brief.\n"))
    assert (files_for(plain_repo, ruled), files_for(plain_repo, free)) == ([name], [])


def test_a_rule_with_no_pattern_or_outside_the_repository_is_not_pointed_to(plain_repo, tmp_path):
    plain_repo.write(".cursor/rules/a.mdc", "---\nglobs:\nalwaysApply: true\n---\nglobs: *\n")
    (tmp_path / "elsewhere.md").write_text("Be brief.\n")
    (plain_repo.path / "src/AGENTS.md").symlink_to(tmp_path / "elsewhere.md")
    assert files_for(plain_repo, "src/search.py") == []

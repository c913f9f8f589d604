"""Which files a tool call read and edited."""

import pytest

from devtwin.hooks.tools import ToolUse, tool_use
from tests.support.world import ATLAS


@pytest.mark.parametrize(
    ("command", "read", "edited"),
    [
        ("cat README.md Makefile|head -5", ["README.md", "Makefile"], []),
        (
            "cd src && nl -ba 'search.py' | sed -n 1,9p\ncat ../Makefile",
            ["src/search.py", "Makefile"],
            [],
        ),
        ("git add README.md; python src/search.py 2>&1 >/dev/null", [], []),
        ("cat README.md 'unclosed", ["README.md"], []),
        ("LC_ALL=C sed -Ei 's/#/b/' Makefile", [], ["Makefile"]),
        ("cat README.md >>Makefile", ["README.md"], ["Makefile"]),
        ("cat >Makefile <<'EOF'\nrm it's.py\nEOF\ncat README.md", ["README.md"], ["Makefile"]),
        ("mv gone.py Makefile", [], ["gone.py", "Makefile"]),
        ("cat src/s*.py {Makefile,READ?E.md}", ["src/search.py", "Makefile", "README.md"], []),
        ("grep 'M*' README.md; grep \"M*\" README.md; grep M\\* README.md", ["README.md"], []),
        ("bash -lc 'cd src; sed -i s/a/b/ s*.py'; cat Makefile", ["Makefile"], ["src/search.py"]),
        ("""sh -c "sh -c 'cat Makefile'" >README.md""", ["Makefile"], ["README.md"]),
    ],
)
def test_the_files_that_a_shell_command_uses(command, read, edited):
    found = tool_use({"tool_name": "Bash", "tool_input": {"command": command}}, str(ATLAS))
    assert found == ToolUse(*([str(ATLAS / path) for path in each] for each in (read, edited)))


def test_the_files_that_a_patch_or_vs_code_edits():
    patch = "*** Update File: a b.py\n*** Move to: c.py\n+*** Add File: no\n*** Delete File: d.py\n"
    found = tool_use({"toolName": "apply_patch", "toolArgs": patch}, "/x")
    assert found == ToolUse([], ["/x/a b.py", "/x/c.py", "/x/d.py"])
    given = {"replacements": [{"filePath": "a.py"}, {"filePath": "b.py"}]}
    found = tool_use({"tool_name": "multi_replace_string_in_file", "tool_input": given}, "/x")
    assert found == ToolUse([], ["/x/a.py", "/x/b.py"])

"""The manual's examples are run, and its links lead somewhere."""

import re
import sys

import pytest

from tests.support.world import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_VARIES = r"rec_[0-9a-f]{8}|(?<= at )[0-9a-f]{7}"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def match(shown, printed):
    """The ids that were printed for those shown. `...` stands for anything."""
    pattern, ids = "", []
    for place, part in enumerate(re.split(rf"(\.\.\.\n?|{_VARIES})", shown)):
        if place % 2 == 0:
            pattern += re.escape(part)
        elif part.startswith("..."):
            pattern += ".*"
        else:
            pattern, ids = pattern + r"(\w+)", [*ids, part]
    found = re.fullmatch(pattern, printed, re.S)
    assert found, f"the manual shows\n{shown}\nbut this was printed\n{printed}"
    return dict(zip(ids, found.groups(), strict=True))


@pytest.mark.parametrize("page", ["README.md", "docs/guide.md", "docs/scopes.md"])
def test_a_session_prints_what_the_page_shows(team, page):
    ana, ids = team.clone("ana"), {}
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks(page, "console")), re.M)
    assert steps
    for command, shown in steps:
        typed = " ".join(ids.get(word, word) for word in command.split(" "))
        ids |= match(shown, ana.paste(typed, status=int('"ok":false' in shown)))


def test_the_readme_shows_the_brief_that_the_demo_ends_with(plain_repo):
    printed = plain_repo.call("sh", ROOT / "fixtures" / "demo.sh").stdout
    assert match("...\n" + blocks("README.md", "text")[0], printed)


def test_the_library_examples_run(plain_repo):
    examples = blocks("docs/library.md", "python")
    assert examples
    for example in examples:
        plain_repo.call(sys.executable, "-c", example)


def test_every_link_leads_to_a_file_and_a_heading():
    for page in PAGES:
        prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text())
        for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if heading:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
                slugs = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert heading in slugs, f"{page.name}: {path}#{heading}"

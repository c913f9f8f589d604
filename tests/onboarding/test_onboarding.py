"""What onboarding makes of a project's files."""

import time

import pytest

from devtwin.onboarding.observation import Observation, Observed
from devtwin.onboarding.observe import BODY_BYTES, observe, wanted

PROJECT = {
    "README.md": "# Atlas\n\nAtlas draws maps of\nwarehouses.\n",
    "Makefile": "test: ## Run the suite\n\tpytest\n",
    "pyproject.toml": '[project]\nname = "atlas"\nrequires-python = ">=3.11"\n[tool.pytest]\n',
    "package.json": '{"scripts": {"test": "vitest"}}',
    "Cargo.toml": '[package]\nname = "atlas"\n',
    "go.mod": "module example.org/atlas/v2\n\ngo 1.22\n",
    "AGENTS.md": "# Agents\n\n- Keep tiles square.\n",
    "CONTRIBUTING.md": "# Helping\n\n```sh\nmake test\n```\n",
}


def onboard(files, docs=()) -> Observed:
    data = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    return observe({name: data[name] for name in [*wanted(data), *docs]}, data, docs, "folder")


def records(files, docs=()) -> dict[str, Observation]:
    return {record.slot: record for record in onboard(files, docs).observations}


def lines(files, slot) -> list[str]:
    return records(files)[slot].body.split("\n")


def test_only_the_best_file_for_each_role_is_wanted():
    names = ["docs/README.md", "Readme.rst", "yarn.lock", ".github/CONTRIBUTING.md", "main.go"]
    assert wanted(names) == [".github/CONTRIBUTING.md", "Readme.rst"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.md", "# Atlas [![ci](c.svg)](c)\n\n[![a][b]][c]\n\nDraws [maps](m.html).\n"),
        ("README.md", '<h1><img src="l.png"> Atlas</h1>\n<p>Draws <b>maps</b>.</p>\n'),
        ("README.md", "---\nlayout: home\n---\n# 🌍 Atlas: fast\n\n<!-- x -->\n\nDraws maps.\n"),
        ("README.md", "# Atlas\n\n[Docs](d) | [Chat](c)\n\n- [Use](#use)\n\nDraws maps.\n"),
        ("README.md", "# Atlas\n\n> [!NOTE]\n>\n> We moved.\n\nDraws maps.\n"),
        ("README.md", "# Atlas\n\n## Install\n\nUse pip.\n\n## About\n\nDraws maps.\n"),
        ("README.rst", "=====\nAtlas\n=====\n\n|ci|\n\n.. image:: l\n\nDraws `maps <m>`_.\n"),
        ("README", "Atlas\n=====\n\nDraws maps.\n"),
    ],
)
def test_the_brief_is_the_prose_without_the_decoration(name, text):
    assert records({name: text}) == {
        "brief": Observation("brief", "brief", "Atlas", "Draws maps.", (name,))
    }


def test_a_definition_wins_over_a_long_preamble():
    text = f"# Atlas\n\n{'Finding things is hard. ' * 8}\n\nSo. Atlas is a map maker.\n"
    assert lines({"README.md": text}, "brief") == ["Atlas is a map maker."]


def test_the_manifest_speaks_when_the_readme_has_no_prose():
    files = {"README.md": "![](l.png)", "package.json": '{"name": "atlas", "description": "Maps"}'}
    assert records(files)["brief"][2:] == ("atlas", "Maps", ("package.json",))


def test_an_empty_readme_still_names_the_project():
    assert records({"README.md": ""})["brief"].title == "folder"


def test_a_named_document_becomes_a_record():
    found = records({"docs/c.md": "# Client profile\n\nThey ship fruit.\n"}, ["docs/c.md"])
    assert found["doc:docs/c.md"][1:4] == ("brief", "Client profile", "They ship fruit.")


def test_make_targets_come_with_their_help_or_their_recipe():
    makefile = (
        "CC := cc\nURL = http://x\ndefine X\nhidden:\nendef\n%.o: %.c\n\tcc $<\n"
        "# Draw the tiles\n.PHONY: tiles\ntiles:\n\t./draw\n"
        "lint: tiles\n\t@echo hi\n\t@ruff check\ntest: lint ## Run the suite\n\tpytest\n"
    )
    assert lines({"Makefile": makefile}, "commands:make") == [
        "make test  # Run the suite",
        "make lint  # make tiles; ruff check",
        "make tiles  # Draw the tiles",
    ]


def test_the_lock_file_names_the_package_manager():
    package = '{"engines": {"node": ">=20"}, "scripts": {"pretest": "x", "test": "vitest"}}'
    assert lines({"package.json": package, "pnpm-lock.yaml": ""}, "toolchain:node") == [
        "Requires Node >=20",
        "pnpm install",
        "pnpm run test  # vitest",
    ]


def test_python_cites_only_the_files_that_add_something():
    files = {
        "pyproject.toml": PROJECT["pyproject.toml"],
        "uv.lock": "",
        "setup.py": "setup()",
        "tox.ini": "[tox]\nenvlist =\n  py311\n  lint\n",
        "noxfile.py": "@nox.session\ndef docs(session): ...\n",
    }
    assert records(files)["toolchain:python"].sources == ("pyproject.toml", "tox.ini", "noxfile.py")
    assert lines(files, "toolchain:python") == [
        "Requires Python >=3.11",
        "uv sync",
        "uv run pytest",
        "tox  # environments: py311, lint",
        "nox  # sessions: docs",
    ]


def test_a_cargo_workspace_is_tested_whole():
    cargo = '[workspace]\nmembers = ["core"]\n[workspace.package]\nrust-version = "1.80"\n'
    assert lines({"Cargo.toml": cargo}, "toolchain:rust") == [
        "Requires Rust >=1.80",
        "cargo build --workspace",
        "cargo test --workspace",
        "Workspace members: core",
    ]


def test_go_gives_its_version_and_its_commands():
    assert lines(PROJECT, "toolchain:go")[:3] == [
        "Requires Go >=1.22",
        "go build ./...",
        "go test ./...",
    ]


def test_readme_commands_are_for_developers_and_are_not_repeated():
    readme = "# A\n## Use\n```\nmake maps\n```\n## Develop\n```console\n$ make test\nok\n```\n"
    assert lines({"README.md": readme}, "commands:readme") == ["make test"]
    assert "commands:readme" not in records({**PROJECT, "README.md": readme})


@pytest.mark.parametrize(
    "text", ["@AGENTS.md\n", "AGENTS.md", "# Claude\n\nSee AGENTS.md.", PROJECT["AGENTS.md"]]
)
def test_a_pointer_or_a_copy_adds_no_record(text):
    assert records({**PROJECT, "CLAUDE.md": text}) == records(PROJECT)


def test_what_follows_an_import_is_kept():
    files = {**PROJECT, "CLAUDE.md": "@AGENTS.md\nPlan first.\n"}
    assert lines(files, "guide:claude") == ["- Plan first."]


@pytest.mark.parametrize("padding", ["", "Tiles are squares of land.\n\n" * 50])
def test_a_prohibition_never_turns_into_advice(padding):
    guide = f"{padding}## Never\n\n- Run `make wipe`\n\n```\nmake publish\n```\n"
    found = lines({"AGENTS.md": guide}, "guide:agents")
    assert [line for line in found if "make" in line] == ["- Never: Run `make wipe`"]


def test_a_command_that_is_warned_against_is_not_listed():
    guide = "Use `make test`, not `go test ./...`.\n\n```\n# Bad\nmake all\n\nmake lint\n```\n"
    assert lines({"CONTRIBUTING.md": guide}, "guide:contributing")[-2:] == [
        "make test",
        "make lint",
    ]


def test_accents_are_composed():
    assert records({"README.md": "# Cafe\u0301 maps\n"})["brief"].title == "Caf\u00e9 maps"
    assert records({"README.md": "# Cafe\u0301\n"})["brief"].title == "Caf\u00e9"


def test_one_edit_changes_one_record():
    before, after = records(PROJECT), records({**PROJECT, "Makefile": "test:\n\ttox\n"})
    assert [slot for slot in before | after if before[slot] != after[slot]] == ["commands:make"]


def test_files_saved_on_windows_read_the_same():
    saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in PROJECT.items()}
    assert onboard(saved) == onboard(PROJECT)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("package.json", "{", "not valid JSON"),
        ("package.json", "[]", "JSON object"),
        ("package.json", "[" * 100_000, "nested too deeply"),
        ("Cargo.toml", "name =", "not valid TOML"),
        ("pyproject.toml", "a." * 5000 + "a = 1", "nested too deeply"),
        ("go.mod", "go 1.22", "no module line"),
        ("README.md", b"# A\n\xe9", "line 2: it is not UTF-8"),
        ("Makefile", "test:".encode("utf-16-le"), "NUL"),
        ("AGENTS.md", "a" * 1_100_000, "1 MiB"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_bad_file_is_skipped_and_the_rest_is_read(name, content, cause):
    observed = onboard({**PROJECT, name: content})
    assert list(observed.skipped) == [name]
    assert cause in observed.skipped[name]
    assert len(observed.observations) >= len(PROJECT) - 1


def test_values_of_the_wrong_type_are_ignored():
    files = {"package.json": '{"name": 1, "scripts": [2]}', "pyproject.toml": "project=1\ntool=2"}
    assert onboard(files) == Observed([], {})


@pytest.mark.parametrize("unit", ["[", "<a ", "> ", " ", "a: b\n", "`a b` \x1b"])
def test_hostile_files_are_quick_and_give_short_inert_records(unit):
    start = time.process_time()
    observed = onboard(dict.fromkeys(PROJECT, unit * (200_000 // len(unit))))
    assert time.process_time() - start < 10
    for record in observed.observations:
        assert len(record.body.encode()) <= BODY_BYTES
        assert "\x1b" not in record.body

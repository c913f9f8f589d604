"""What onboarding makes of a project's files."""

import json
import time

import pytest

from devtwin.onboarding.observe import BODY_BYTES, Observation, Observed, observe, wanted

PROJECT = {
    "README.md": "# Atlas\n\nAtlas draws maps of\nwarehouses.\n",
    "Makefile": "test: ## Run the suite\n\tpytest\n",
    "pyproject.toml": '[project]\nname = "atlas"\nrequires-python = ">=3.11"\n[tool.pytest]\n',
    "package.json": '{"scripts": {"test": "vitest"}}',
    "Cargo.toml": '[package]\nname = "atlas"\n',
    "go.mod": "module example.org/atlas/v2\n\ngo 1.22\n",
    "justfile": "test:\n    echo ok\n",
    ".github/workflows/ci.yml": "on: push\njobs:\n  a:\n    steps:\n      - run: make test\n",
}


def onboard(files, docs=()) -> Observed:
    data = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    return observe({name: data[name] for name in [*wanted(data), *docs]}, data, docs, "folder")


def records(files, docs=()) -> dict[str, Observation]:
    return {record.slot: record for record in onboard(files, docs).observations}


def lines(files, slot) -> list[str]:
    return records(files)[slot].body.split("\n")


def test_only_the_best_file_for_each_role_is_wanted():
    names = ["docs/README.md", "Readme.rst", "yarn.lock", "AGENTS.md", "../go.mod", "App.sln"]
    assert wanted(names) == ["App.sln", "Readme.rst"]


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
        ("README.adoc", "= Atlas\n:toc:\n\nimage:l.png[]\n\nDraws link:m.html[maps].\n"),
        ("README.md", "# Atlas\n\nVersion 2.0 is out! Get it.\n\nDraws maps.\n"),
        ("README.md", "# Atlas\n\n## What's new\n\nFaster tiles.\n\n## About\n\nDraws maps.\n"),
        ("README.md", "# Atlas\n\nEnglish | [Deutsch](de.md)\n\n`npm i atlas`\n\nDraws maps.\n"),
        ("README.md", "# Atlas - Draws maps.\n\n## Release Notes\n\nThey have moved.\n"),
        ("README", "Atlas\n=====\n\nDraws maps.\n"),
    ],
)
def test_the_brief_is_the_prose_without_the_decoration(name, text):
    assert records({name: text}) == {
        "brief": Observation("brief", "brief", "Atlas", "Draws maps.", (name,))
    }


def test_a_definition_wins_over_a_long_preamble():
    text = f"# Atlas\n\n{'Finding things is hard. ' * 8}\n\nAtlas is a map maker.\n"
    assert lines({"README.md": text}, "brief") == ["Atlas is a map maker."]


def test_a_definition_is_found_below_a_release_note():
    text = "# Atlas\n\n## Atlas 2.0 is now available!\n\nWe are glad.\n\nAtlas is a map maker.\n"
    assert lines({"README.md": text}, "brief") == ["Atlas is a map maker."]


def test_the_manifest_speaks_when_the_readme_has_no_prose():
    files = {"README.md": "![](l.png)", "package.json": '{"name": "atlas", "description": "Maps"}'}
    assert records(files)["brief"][2:] == ("atlas", "Maps", ("package.json",))


def test_a_lead_in_under_the_title_is_better_than_no_description():
    text = "# Atlas\n\nA local tool that draws maps in two steps:\n\n1. Read\n2. Draw\n"
    assert lines({"README.md": text}, "brief") == ["A local tool that draws maps in two steps."]


def test_an_empty_readme_still_names_the_project():
    assert records({"README.md": ""})["brief"].title == "folder"


def test_a_named_document_becomes_a_record():
    found = records({"docs/c.md": "# Client profile\n\nThey ship fruit.\n"}, ["docs/c.md"])
    assert found["doc:docs/c.md"][1:4] == ("brief", "Client profile", "They ship fruit.")


def test_make_targets_come_with_their_help():
    makefile = (
        "CC := cc\nURL = http://x\ndefine X\nhidden:\nendef\n%.o: %.c\n\tcc $<\n"
        "# Draw the tiles\n.PHONY: tiles\ntiles:\n\t./draw\n"
        "lint: tiles\n\t@echo hi\n\t@ruff check\ntest: lint ## Run the suite\n\tpytest\n"
    )
    assert lines({"Makefile": makefile}, "commands:make") == [
        "make test  # Run the suite",
        "make lint",
        "Also: tiles",
    ]


@pytest.mark.parametrize(
    ("beside", "declared", "manager"),
    [
        ([], "", "npm"),
        ([], "yarn@4.1.0", "yarn"),
        (["pnpm-workspace.yaml"], "", "pnpm"),
        (["pnpm-workspace.yaml", "bun.lock"], "", "bun"),
        (["package-lock.json"], "pnpm@9", "npm"),
        (["pnpm-lock.yaml", "yarn.lock"], "yarn@4.1.0", "yarn"),
        (["../pnpm-lock.yaml"], "", "pnpm"),
        (["../pnpm-lock.yaml", "yarn.lock"], "", "yarn"),
    ],
)
def test_the_lock_file_decides_the_package_manager(beside, declared, manager):
    scripts = {"pretest": "x", "test": "vitest"}
    package = {"engines": {"node": ">=20"}, "packageManager": declared, "scripts": scripts}
    files = {"package.json": json.dumps(package), **dict.fromkeys(beside, "")}
    assert lines(files, "toolchain:node") == [
        "Requires Node >=20",
        f"{manager} install",
        f"{manager} run test  # vitest",
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"pyproject.toml": PROJECT["pyproject.toml"], "uv.lock": "", "tox.ini": ""},
            "Requires Python >=3.11; uv sync; uv run pytest; tox",
        ),
        ({"setup.py": "", "pytest.ini": ""}, "pip install -e .; pytest"),
        (
            {"Cargo.toml": "[workspace]\nmembers = []"},
            "cargo build --workspace; cargo test --workspace",
        ),
        ({"go.mod": PROJECT["go.mod"]}, "Requires Go 1.22; go build ./...; go test ./..."),
        ({"pom.xml": "<java.version>17</java.version>"}, "Requires Java 17; mvn verify"),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw verify"),
        ({"build.gradle.kts": "", "gradlew": ""}, "./gradlew build; ./gradlew test"),
        ({"Atlas.sln": ""}, "dotnet build; dotnet test"),
        (
            {"CMakeLists.txt": "enable_testing()"},
            "cmake -S . -B build; cmake --build build; ctest --test-dir build",
        ),
        ({"Gemfile": "", ".rspec": ""}, "bundle install; bundle exec rspec"),
        (
            {"composer.json": '{"scripts": {"test": "phpunit", "post-install-cmd": []}}'},
            "composer install; composer run test  # phpunit",
        ),
        (
            {"justfile": "set shell := ['sh']\n# Run them\n[no-cd]\ntest *args='':\n  x\n_own:\n"},
            "just test  # Run them",
        ),
    ],
)
def test_each_tool_gives_its_commands(files, expected):
    (found,) = (each for each in onboard(files).observations if each.kind == "command")
    assert found.body.replace("\n", "; ") == expected


def test_ci_gives_the_plainest_form_of_what_it_runs_for_a_change():
    workflow = """
        on: [pull_request]
        jobs:
          test:
            steps:
              - uses: actions/checkout@v4
              - run: |
                  sudo apt-get install make
                  cargo test --all \\
                    --features slow
                  cargo test --all
                  cargo build --target ${{ matrix.target }}
              - run: npm test
                working-directory: web
    """
    tagged = "on: {push: {tags: [v*]}}\njobs: {a: {steps: [{run: cargo build}]}}"
    files = {".github/workflows/ci.yml": workflow, ".github/workflows/tag.yml": tagged}
    found = records(files)["commands:ci"]
    assert found.body.split("\n") == ["cargo test --all", "cd web && npm test"]
    assert found.sources == (".github/workflows/ci.yml",)


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ("{kind: [fast, slow], include: [{kind: slow, more: -X}]}", "mvn verify -Pfast -q"),
        ("{kind: [fast], include: [{kind: fast, more: -X}]}", "mvn verify -Pfast -X"),
        ("{include: [{kind: slow}, {kind: fast, more: -X}]}", "mvn verify -Pslow -q"),
    ],
)
def test_a_job_with_a_matrix_is_read_as_its_first_run_and_no_side_job_stands_in(matrix, expected):
    workflow = f"""
        jobs:
          build:
            strategy: {{matrix: {matrix}}}
            steps:
              - run: mvn verify -P${{{{ matrix.kind }}}} ${{{{ matrix.more || '-q' }}}}
          subset:
            steps:
              - run: mvn clean test --projects core -Psubset
    """
    assert lines({".github/workflows/ci.yml": workflow}, "commands:ci") == [expected]


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        (
            "runs-on: ${{ matrix.os }}\nstrategy: {matrix: {os: [macos-15, ubuntu-24.04], include: "
            "[{os: macos-15, task: macosTest}, {os: ubuntu-24.04, task: check}]}}\n"
            "steps:\n- run: ./gradlew ${{ matrix.task }}",
            ["./gradlew check"],
        ),
        ("runs-on: windows-2025\nsteps: [run: mypy]", []),
        ("runs-on: windows-2025\nsteps: [run: dotnet test]", ["dotnet test  # on Windows"]),
        ("strategy: {matrix: {part: [a, b]}}\nsteps:\n- run: make test-${{ matrix.part }}", []),
    ],
)
def test_no_platform_or_shard_stands_for_the_whole(job, expected):
    workflow = "jobs:\n lint: {steps: [run: mypy src]}\n test:\n  " + job.replace("\n", "\n  ")
    assert lines({".github/workflows/ci.yml": workflow}, "commands:ci") == ["mypy src", *expected]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".gitlab-ci.yml", "stages: [test]\nunit:\n  script:\n    - ./mvnw verify\n"),
        (".circleci/config.yml", "jobs: {a: {steps: [checkout, run: {command: ./mvnw verify}]}}"),
    ],
)
def test_other_kinds_of_ci_are_read_too(name, text):
    assert lines({name: text}, "commands:ci") == ["./mvnw verify"]


def test_readme_commands_are_for_developers_and_are_not_repeated():
    readme = "# A\n## Use\n```\nmake maps\n```\n## Develop\n```console\n$ make test\nok\n```\n"
    assert lines({"README.md": readme}, "commands:readme") == ["make test"]
    assert "commands:readme" not in records({**PROJECT, "README.md": readme})


def test_a_readme_gives_its_main_recipe_before_its_variants():
    recipe = "mkdir -p build && cd build\ncmake .. && cmake --build .\ncmake -G Xcode .."
    found = lines({"README.md": f"# A\n## Building\n```\n{recipe}\n```"}, "commands:readme")
    assert found == ["cd build && cmake .. && cmake --build ."]


def test_a_command_that_is_warned_against_is_not_listed():
    readme = (
        "# Testing\nUse `make test`, not `go test ./...`.\n\nNever run:\n```\nmake wipe\n```\n"
        "Or:\n```\n# Bad\nmake all\n\nmake lint\n```\n"
    )
    assert lines({"README.md": readme}, "commands:readme") == ["make test", "make lint"]


def test_accents_are_composed():
    assert records({"README.md": "# Cafe\u0301 maps\n"})["brief"].title == "Caf\u00e9 maps"
    assert records({"README.md": "# Cafe\u0301\n"})["brief"].title == "Caf\u00e9"


def test_one_edit_changes_one_record():
    before, after = records(PROJECT), records({**PROJECT, "Makefile": "test: ## Tox\n\ttox\n"})
    assert [slot for slot in before | after if before[slot] != after[slot]] == ["commands:make"]


def test_files_saved_on_windows_read_the_same():
    saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in PROJECT.items()}
    assert onboard(saved) == onboard(PROJECT)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("package.json", "{", "not valid JSON"),
        ("package.json", "[" * 100_000, "nested too deeply"),
        ("Cargo.toml", "name =", "not valid TOML"),
        ("pyproject.toml", "a." * 5000 + "a = 1", "nested too deeply"),
        (".github/workflows/ci.yml", "on: [", "not valid YAML"),
        ("README.md", b"# A\n\xe9", "line 2: it is not UTF-8"),
        ("Makefile", "test:".encode("utf-16-le"), "NUL"),
        ("justfile", "a" * 1_100_000, "1 MiB"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_bad_file_is_skipped_and_the_rest_is_read(name, content, cause):
    observed = onboard({**PROJECT, name: content})
    assert list(observed.skipped) == [name]
    assert cause in observed.skipped[name]
    assert len(observed.observations) >= len(PROJECT) - 1


def test_a_setup_script_gives_only_its_own_arguments():
    script = '# project description\nsetup(\n  name="atlas",\n  description="Maps",\n)\n'
    assert records({"setup.py": script})["brief"][2:4] == ("atlas", "Maps")


def test_sentences_in_japanese_keep_their_own_full_stops():
    assert lines({"README.md": "# A\n\n地図です。 \n速いです。\n"}, "brief") == [
        "地図です。 速いです。"
    ]


def test_values_of_the_wrong_type_are_ignored():
    files = {"package.json": '{"name": 1, "scripts": [2]}', "pyproject.toml": "project=1\ntool=2"}
    assert onboard(files) == Observed([], {})


@pytest.mark.parametrize("unit", ["[", "<a ", "> ", " ", "a: b\n", "<div><![x", "`a b` \x1b"])
def test_hostile_files_are_quick_and_give_short_inert_records(unit):
    start = time.process_time()
    observed = onboard(dict.fromkeys(PROJECT, unit * (70_000 // len(unit))))
    assert time.process_time() - start < 10
    for record in observed.observations:
        assert len(record.body.encode()) <= BODY_BYTES
        assert "\x1b" not in record.body


@pytest.mark.parametrize(
    ("whole", "expected"),
    [
        ("pytest --cov --cov-report xml", ["mypy", "pytest --cov --cov-report xml"]),
        ("timeout 600 pytest -n auto $coverage", ["mypy"]),
    ],
)
def test_a_part_of_the_tests_does_not_stand_in_for_them_all(whole, expected):
    steps = f"[{{run: mypy}}, {{run: pytest tests/smoke}}, {{run: {whole}}}]"
    workflow = f"jobs: {{a: {{steps: {steps}}}}}"
    assert lines({".github/workflows/ci.yml": workflow}, "commands:ci") == expected

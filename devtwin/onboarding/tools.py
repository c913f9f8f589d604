"""The build tools that onboarding knows. Adding one is a row."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from devtwin.onboarding.manifests import node, python, recipes, scripts, table_at


class Tool(NamedTuple):
    name: str
    #: Lower-case patterns for the name of its file, best first.
    files: str
    #: A pattern for the command lines with which it builds, tests or checks.
    typed: str
    #: Its commands, from that file's content and the names of the project's files.
    commands: Callable[[Any, Collection[str]], list[str]]
    #: Where the file gives the version that it needs, the project's name and its description.
    version: tuple[str, ...] = ()
    title: tuple[str, ...] = ()
    description: tuple[str, ...] = ()
    #: What that is the version of, if not of the tool.
    runtime: str = ""


_SETUP = r"""\b{} ?= ?["']([^\n]{{1,400}}?)["'],?\n"""

# fmt: off
TOOLS = (
    Tool("make", "gnumakefile makefile", r"make(?! install| clean)(?: \w[\w-]*)?",
         lambda text, _: recipes("make", text)),
    Tool("just", "justfile .justfile", r"just \w[\w-]*",
         lambda text, _: recipes("just", text)),
    Tool("Python", "pyproject.toml setup.py requirements.txt tox.ini",
         r"pytest|unittest|tox|nox|mypy|pyright|ruff \w+|flake8|pre-commit run|uv sync"
         r"|(?:poetry|pdm) install|hatch (?:test|fmt)|maturin develop"
         r"|(?:uv )?pip3? install(?=.* (?:-e|--editable|-r|--group) )", python,
         ("project.requires-python", "tool.poetry.dependencies.python"),
         ("project.name", "tool.poetry.name", _SETUP.format("name")),
         ("project.description", "tool.poetry.description", _SETUP.format("description"))),
    Tool("Node", "package.json",
         r"(?:npm|pnpm|yarn|bun) (?:run )?(?:test|build|lint|check|type-?check|format|ci)[\w:-]*"
         r"|jest|vitest|eslint|tsc", node,
         ("engines.node",), ("name",), ("description",)),
    Tool("Rust", "cargo.toml", r"cargo (?:\+\S+ )?(?:build|test|check|clippy|fmt|nextest|xtask)",
         lambda cargo, _: [f"cargo {verb}" + " --workspace" * bool(table_at(cargo, "workspace"))
                           for verb in ("build", "test")],
         ("package.rust-version", "workspace.package.rust-version"),
         ("package.name",), ("package.description", "workspace.package.description")),
    Tool("Go", "go.mod", r"go (?:build|test|vet)|golangci-lint run",
         lambda *_: ["go build ./...", "go test ./..."],
         (r"(?m)^go (\S+)",), (r"(?m)^module \S{0,200}?([^/\s]{1,99})(?:/v\d+)?$",)),
    Tool("Maven", "pom.xml", r"(?:\./mvnw|mvn)(?=.* (?:verify|test|package|install)\b)",
         lambda _, names: ["./mvnw verify" if "mvnw" in names else "mvn verify"],
         (r"<(?:java\.version|maven\.compiler\.(?:release|source))>([\d.]+)<",),
         (), (r"<description>([^<$]+)<",), "Java"),
    Tool("Gradle", "build.gradle.kts build.gradle settings.gradle.kts settings.gradle",
         r"(?:\./gradlew|gradle)(?=.*[ :](?:build|check|test|assemble)\b|.*Test\b)",
         lambda _, names: [f"{'./gradlew' if 'gradlew' in names else 'gradle'} {verb}"
                           for verb in ("build", "test")]),
    Tool(".NET", "*.sln *.slnx *.csproj *.fsproj", r"dotnet (?:build|test|format)",
         lambda *_: ["dotnet build", "dotnet test"]),
    Tool("CMake", "cmakelists.txt", r"cmake(?: --build)?(?! -E| --version| --install)|ctest",
         lambda text, _: ["cmake -S . -B build", "cmake --build build"]
         + ["ctest --test-dir build"] * ("enable_testing" in text.lower() or "CTest" in text),
         (r"(?i)cmake_minimum_required ?\(VERSION (\d+\.\d+)",)),
    Tool("Bundler", "gemfile", r"(?:bundle exec |bin/)?(?:rake|rspec|rubocop|rails test)",
         lambda _, names: ["bundle install"] + ["bundle exec rspec"] * (".rspec" in names)
         + ["bundle exec rake"] * ("rakefile" in names),
         (r"""(?m)^ruby ["']([^"'\n]+)""",), runtime="Ruby"),
    Tool("Composer", "composer.json",
         r"composer (?:run(?:-script)? )?(?:test|lint|check|phpstan|cs)[\w:-]*"
         r"|(?:php )?(?:\./)?(?:vendor/bin/)?(?:phpunit|phpstan|psalm|pest)|php artisan test",
         lambda package, names: ["composer install", *scripts("composer run", package)]
         + ["vendor/bin/phpunit"] * any(name.startswith("phpunit.xml") for name in names),
         ("require.php",), ("name",), ("description",), "PHP"),
)
# fmt: on

"""Installed away from the checkout, it runs and has its data files."""

import shutil
import sys
import sysconfig

import pytest

from tests.support.world import ROOT, new_repository


@pytest.fixture
def source(tmp_path):
    """The package as a git repository of its own."""
    folder = tmp_path / "source"
    shutil.copytree(
        ROOT / "devtwin", folder / "devtwin", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    repository = new_repository(folder, files=None)
    repository.commit()
    return repository


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_gives_a_brief(source, plain_repo, tmp_path, origin):
    pip = (sys.executable, "-m", "pip", "-q", "--disable-pip-version-check")
    offline, target = ("--no-deps", "--no-index", "--no-build-isolation"), tmp_path / "installed"
    package = f"git+file://{source.path}"
    if origin == "wheel":
        source.call(*pip, "wheel", *offline, "-w", "dist", ".")
        (package,) = source.path.glob("dist/*.whl")
    plain_repo.call(*pip, "install", *offline, "--target", target, package)

    # With -S, the editable install of this checkout is out of reach, and the dependencies are not.
    env = {"PYTHONPATH": f"{target}:{sysconfig.get_path('purelib')}"}
    command = (sys.executable, "-S", target / "bin" / "devtwin")
    plain_repo.call(*command, "init", env=env)
    assert "[brief, observed] Atlas" in plain_repo.call(*command, "brief", env=env).stdout

    def files(package):
        found = (path for path in package.rglob("*") if "__pycache__" not in path.parts)
        return {path.relative_to(package) for path in found if path.is_file()}

    assert files(target / "devtwin") == files(source.path / "devtwin")

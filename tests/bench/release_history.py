"""Makes a git history of a Python package, with one commit for each release named.

python -m tests.bench.release_history /tmp/flask flask 2.0.0 2.1.0 2.2.0
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path


def commit_release(repository: Path, package: str, version: str) -> None:
    """Only a wheel is taken, since fetching a source release would run its build script."""
    with tempfile.TemporaryDirectory() as downloads:
        options = ["-q", "--no-deps", "--only-binary=:all:", "--disable-pip-version-check"]
        pip = [sys.executable, "-m", "pip", "download", *options, "-d", downloads]
        if subprocess.run([*pip, f"{package}=={version}"], check=False).returncode:
            sys.exit(f"pip found no wheel of {package} {version}; leave that release out")
        shutil.rmtree(repository / "src", ignore_errors=True)
        with zipfile.ZipFile(next(Path(downloads).iterdir())) as wheel:
            sources = [name for name in wheel.namelist() if name.endswith(".py")]
            wheel.extractall(repository / "src", sources)
    git = ["git", "-C", repository, "-c", "user.name=Releases", "-c", "user.email=r@example.com"]
    subprocess.run([*git, "add", "-Af"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", version], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="where to make the repository")
    parser.add_argument("package")
    parser.add_argument("versions", nargs="+", help="oldest first")
    args = parser.parse_args()
    if args.folder.exists():
        parser.error(f"{args.folder} exists; name a new folder")
    subprocess.run(["git", "init", "-q", "-b", "main", args.folder], check=True)
    for version in args.versions:
        commit_release(args.folder, args.package, version)
    print(f"{args.folder}: {len(args.versions)} releases of {args.package}")


if __name__ == "__main__":
    main()

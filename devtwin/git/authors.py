"""Whose name goes on a commit. Some hosts refuse a push that has anyone's but the user's."""

import os
import re

from devtwin.git.repository import Repository


def name_and_email(repository: Repository, role: str) -> tuple[str, str]:
    """Of the `author` or the `committer`, from git's sources in git's order."""

    def part(field: str, last_resort: str | None = None) -> str:
        value = (
            os.environ.get(f"GIT_{role}_{field}".upper())
            or repository.setting(f"{role}.{field}")
            or repository.setting(f"user.{field}")
            or last_resort
        )
        return re.sub(r"[<>\n]", "", value or "").strip() or "devtwin"

    return part("name"), part("email", os.environ.get("EMAIL"))

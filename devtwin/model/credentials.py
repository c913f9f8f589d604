"""Keeps secrets out of a store that gets pushed and never forgets."""

import re

from devtwin.model.errors import Code, DevtwinError

# Each shape starts with a literal, and a substring test for it spares most text the pattern.
_SHAPES = (
    ("a private key", "-----BEGIN ", r"[A-Z0-9 ]{0,30}PRIVATE KEY"),
    ("a private key", "PuTTY-User-Key-File-", r"\d"),
    ("a private key", "AGE-SECRET-KEY-1", r"[0-9A-Z]{50}"),
    ("an AWS access key", "AKIA", r"[0-9A-Z]{16}\b"),
    ("an AWS access key", "ASIA", r"[0-9A-Z]{16}\b"),
    ("a GitHub token", "gh", r"[pousr]_[A-Za-z0-9]{30}"),
    ("a GitHub token", "github_pat_", r"\w{22}"),
    ("a GitLab token", "glpat-", r"[\w-]{20}"),
    ("a Slack token", "xox", r"[abeprs]-\d[\w-]{9}"),
    ("a Slack webhook", "hooks.slack.com/services/", r"T\w+/B\w+/\w{20}"),
    ("an API key", "sk-", r"(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20}|[A-Za-z0-9]{32})"),
    ("a Stripe key", "sk_live_", r"\w{16}"),
    ("a Stripe key", "rk_live_", r"\w{16}"),
    ("a Google API key", "AIza", r"[\w-]{35}"),
    ("an npm token", "npm_", r"[A-Za-z0-9]{36}"),
    ("a PyPI token", "pypi-AgE", r"[\w-]{40}"),
    ("a Hugging Face token", "hf_", r"[A-Za-z0-9]{34}"),
    ("a JSON web token", "eyJ", r"[\w-]{10,500}\.eyJ[\w-]{10,8000}\.[\w-]{16}"),
)


def refuse_credentials(text: str) -> None:
    for name, start, rest in _SHAPES:
        if start in text and re.search(_pattern(start, rest), text):
            raise DevtwinError(
                Code.CREDENTIAL,
                f"the text holds what looks like {name} ({start}...), and everything on the "
                "board gets pushed; take it out and say where the secret is kept instead",
            )


def _pattern(start: str, rest: str) -> str:
    literal = re.escape(start)
    return f"{literal}(?<![A-Za-z0-9]{literal}){rest}"

"""Why a host turned a push away, and what could help."""

import re

from devtwin.git.process import Outcome
from devtwin.git.repository import Repository
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.remedy import Remedy
from devtwin.model.text import clip
from devtwin.sync.remote import BRANCH_REMEDY, Remote, remote_names

_NO_RIGHT = (
    r"(?i)returned error: 403|permission (to \S+ )?denied(?! \()|not allowed to (push|upload)"
    r"|access (is )?denied|write access|read.only|insufficient permission"
)
_OF_SIGNING = r"(?i)\b(un)?sign(ed|ing|atures?)?\b|\bgpg\b"
_OF_COMMITS = _OF_SIGNING + r"|\b(author|committer)s?\b|e-?mail|badDate"
_OF_CONTENT = r"(?i)secret|commit message|\bsize\b|too large|quota|archived|\block|update ref"
_OF_THE_REF = r"(?i)\b(ref(s|names?|erences?)?|branch(es)?|namespaces?)\b"


def is_refusal(outcome: Outcome) -> bool:
    signs = "rejected]" in outcome.out or "HTTP 403" in outcome.err
    return signs or re.search(_NO_RIGHT, outcome.err) is not None


def reason(outcome: Outcome) -> str:
    """In the host's words if it had any, and then in git's."""
    verdict = outcome.out.partition("rejected]")[2].partition("\n")[0].strip()
    if not verdict and re.search("(HTTP|error:) 403", outcome.err):
        verdict = "(HTTP 403)"
    said = _said_by_host(outcome) or ("" if verdict else outcome.err.partition("\n")[0])
    return f"{said} {verdict}".strip()


def _said_by_host(outcome: Outcome) -> str:
    lines = (line.strip(" -=*") for line in re.findall(r"(?m)^remote: ?(.*)", outcome.err))
    return " ".join(line for line in lines if line and "hook declined to update" not in line)


def is_about_commits(outcome: Outcome) -> bool:
    return re.search(_OF_COMMITS, reason(outcome)) is not None


def wants_signature(outcome: Outcome) -> bool:
    return re.search(_OF_SIGNING, reason(outcome)) is not None


def refused(
    repository: Repository, remote: Remote, outcome: Outcome, *, has_board: bool
) -> DevtwinError:
    advice, remedy = _help(repository, remote, outcome, has_board)
    why = clip(reason(outcome), 500).rstrip(".")
    return DevtwinError(
        Code.REF_REFUSED,
        f"not synced: {remote.name} refused {remote.ref}{'' if why[:1] == '(' else ':'} {why}. "
        f"Everything is kept here{advice}",
        remedy=remedy,
        remote=clip(outcome.err.strip(), 2000),
        cause=why,
    )


def _help(
    repository: Repository, remote: Remote, outcome: Outcome, has_board: bool
) -> tuple[str, str | None]:
    why, said = reason(outcome), _said_by_host(outcome)
    if "rejected]" not in outcome.out and "HTTP 403" not in outcome.err:
        # It was turned away before it had named any ref.
        has_fork = remote.name != "origin" and "origin" in remote_names(repository)
        to_new_fork = f"git remote add fork URL && {Remedy('offer', remote='fork')}"
        return "; you can hand it over on a fork", Remedy("offer") if has_fork else to_new_fork
    if wants_signature(outcome):
        return "; git must be able to sign", "git config commit.gpgSign true && devtwin sync"
    is_about_ref = not said or re.search(_OF_THE_REF, said)
    if not is_about_ref or is_about_commits(outcome) or re.search(_OF_CONTENT, why):
        return "", None
    if has_board:
        return "; you can hand it over on a branch", Remedy("offer")
    if remote.ref.startswith("refs/heads/"):
        return "", None
    return "; the board can live on a branch instead", BRANCH_REMEDY

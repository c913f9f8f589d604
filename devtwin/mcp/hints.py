"""The commands that errors and briefs suggest, as calls of these tools.

An agent may have no shell, or one whose sandbox cannot write to `.git`.
"""

import json
import re
import shlex

from devtwin.model.errors import DevtwinError
from devtwin.model.text import inline

_ID = r"[\w-]+"
_CALLS: list[tuple[str, str, dict[str, object]]] = [
    ("changes", "list", {"what": "changes"}),
    ("ready", "list", {"what": "ready"}),
    ("board", "list", {"what": "tasks", "status": "in-progress"}),
    ("sync", "sync", {}),
    ("task list", "list", {"what": "tasks"}),
    ("task list --all", "list", {"what": "tasks", "all": True}),
    ("task list --tag kind:question", "list", {"what": "tasks", "tags": ["kind:question"]}),
    (f"record list(?: --status (?P<status>{_ID}))?", "list", {"what": "records"}),
    ("record list --all", "list", {"what": "records", "all": True}),
    (f"(?:task|record) show (?P<id>{_ID})", "show", {}),
    (f"task claim (?P<task>{_ID}) --take", "claim_task", {"force": True}),
    (f"task release (?P<task>{_ID})", "claim_task", {"release": True}),
    (f"task release (?P<task>{_ID}) --force", "claim_task", {"release": True, "force": True}),
    (f"task reopen (?P<task>{_ID})", "update_task", {"status": "ready"}),
    (f"task comment (?P<task>{_ID}) (?P<comment>TEXT)", "update_task", {}),
    (f"task edit (?P<task>{_ID}) --parent (?P<parent>none)", "update_task", {}),
    (f"task edit (?P<task>{_ID}) --unblock (?P<unblock>{_ID})", "update_task", {}),
    (f"record (?P<action>retire|revalidate) (?P<record>{_ID})", "update_record", {}),
    (
        f"record (?P<action>revalidate) (?P<record>{_ID}) --source (?P<sources>PATH)",
        "update_record",
        {},
    ),
    (f"record supersede (?P<title>TITLE) --target (?P<supersedes>{_ID})", "add_record", {}),
    (
        f"record (?P<action>supersede) --target (?P<record>{_ID}) --by (?P<by>{_ID})",
        "update_record",
        {},
    ),
]
_LISTS = ("unblock", "sources", "supersedes")

# Only lines that devtwin itself begins. Stored text follows an id or a quotation mark.
_HINT = re.compile(
    r"^(  … [\d,]+ more|    settle it|  to replace that one|If it still holds|If not"
    r"|Shortened\. In full): (devtwin .*)$",
    re.MULTILINE,
)
# The command line's remedies for these would be wrong, or would set up a stray repository.
_ADVICE = {
    "DEVTWIN_NOT_A_REPOSITORY": "pass cwd, the absolute path of the folder that you work in",
    "DEVTWIN_SCOPE_AMBIGUOUS": "ask the user to start this server with --scope",
}


def call_text(tool: str, arguments: dict[str, object], cwd: str | None = None) -> str:
    return f"{tool} {json.dumps(arguments | ({'cwd': cwd} if cwd else {}), ensure_ascii=False)}"


def as_call(command: str, cwd: str | None) -> str | None:
    for pattern, tool, fixed in _CALLS:
        if match := re.fullmatch(f"devtwin {pattern}", command):
            named = {k: [v] if k in _LISTS else v for k, v in match.groupdict().items() if v}
            return call_text(tool, {**named, **fixed}, cwd)
    return None


def with_calls(text: str, cwd: str | None) -> str:
    return _HINT.sub(lambda line: f"{line[1]}: {as_call(line[2], cwd) or line[2]}", text)


def error_text(error: DevtwinError, cwd: str | None) -> str:
    """What happened, and the call that fixes it. What no tool can fix is the user's to run."""
    message = f"{error.code}: {inline(error.message.removesuffix('; check --cwd'))}"
    remedy = error.remedy
    if advice := _ADVICE.get(error.code):
        return f"{message}\n  {advice}"
    if remedy is None:
        return message
    if error.code != "DEVTWIN_NEEDS_A_PERSON" and (call := as_call(remedy, cwd)):
        return f"{message}\n  {error.details.get('advice', 'try')}: {call}"
    place = f" in {shlex.quote(cwd)}" if cwd else ""
    return f"{message}\n  {inline(f'the user can run{place}: {remedy}')}"

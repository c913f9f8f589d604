"""The doctor's look at the agents that are set up."""

import shutil
from collections.abc import Iterator
from contextlib import suppress

from devtwin.agents.hosts import HOSTS, Hook, Host, hooks_are_off
from devtwin.agents.setup.install import Action, installed_parts, setup
from devtwin.agents.setup.json_text import JsonText
from devtwin.agents.setup.target import SetupTarget
from devtwin.agents.stop import chosen_checks
from devtwin.model.errors import DevtwinError
from devtwin.model.fault import Fault
from devtwin.verbs.session import Session


def check_agents(session: Session) -> Iterator[Fault]:
    """Having no agent set up is no fault, and having chosen only some parts is only a note."""
    wired = False
    for target in (SetupTarget.of(session.git), SetupTarget.home()):
        for host in HOSTS.values():
            try:
                if parts := installed_parts(target, host):
                    wired = True
                    yield from _host_faults(target, host, parts)
            except DevtwinError as error:
                yield Fault(error.message.removesuffix("; nothing was changed"), None, None)
    if wired and not shutil.which("devtwin"):
        yield Fault("devtwin is not on PATH, so its hooks do nothing; put it there", None, None)
    try:
        chosen_checks(session.git)
    except DevtwinError as error:
        yield Fault(error.message, None, error.remedy)
    if hooks_are_off():
        yield Fault("DEVTWIN_HOOKS silences every hook", None, "unset DEVTWIN_HOOKS", harmless=True)


def _host_faults(target: SetupTarget, host: Host, parts: list[str]) -> Iterator[Fault]:
    command = f"devtwin setup {host.name}{' --user' * target.user}"
    due = [
        file for file in setup(target, host.name, dry_run=True).files if file.action != Action.KEPT
    ]
    if due:
        names = ", ".join(dict.fromkeys(part for file in due for part in file.parts))
        # Files that are committed, or that serve every repository, change only when asked by name.
        message = f"{host.title} is set up in part; missing or out of date: {names}"
        yield Fault(message, None, command, harmless=True)
    if Hook.START in parts and (name := _switched_off_in(target, host)):
        yield Fault(
            f"{target.shown(name)} switches off all of {host.title}'s hooks", None, None, True
        )


def _switched_off_in(target: SetupTarget, host: Host) -> str | None:
    name = target.layout(host).hooks
    for each in (name, name.replace(".json", ".local.json")):
        with suppress(ValueError, AttributeError):
            data = JsonText(target.read(each) or "", comments=host.allows_comments).data
            if data.get("disableAllHooks") or data.get("hooksConfig", {}).get("enabled") is False:
                return each
    return None

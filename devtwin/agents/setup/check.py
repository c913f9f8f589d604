"""The doctor's look at the agents that are set up."""

from collections.abc import Iterator
from contextlib import suppress

from devtwin.agents.hosts import HOSTS, Hook, Host
from devtwin.agents.setup.install import installed_parts, setup
from devtwin.agents.setup.json_text import JsonText
from devtwin.agents.setup.target import SetupTarget
from devtwin.agents.stop import chosen_checks
from devtwin.model.errors import DevtwinError
from devtwin.model.fault import Fault
from devtwin.verbs.session import Session


def agent_faults(session: Session, home: SetupTarget | None, *, on_path: bool) -> Iterator[Fault]:
    """Having no agent set up is no fault, and having chosen only some parts is only a note."""
    wired = False
    for site in filter(None, (SetupTarget.of(session.git), home)):
        for host in HOSTS.values():
            try:
                if parts := installed_parts(site, host):
                    wired = True
                    yield from _host_faults(site, host, parts)
            except DevtwinError as error:
                yield Fault(error.message.removesuffix("; nothing was changed"), None, None)
    if wired and not on_path:
        yield Fault("devtwin is not on PATH, so its hooks do nothing; put it there", None, None)
    try:
        chosen_checks(session.git)
    except DevtwinError as error:
        yield Fault(error.message, None, error.remedy)


def _host_faults(site: SetupTarget, host: Host, parts: list[str]) -> Iterator[Fault]:
    command = f"devtwin setup {host.name}{' --user' * site.user}"
    due = [file for file in setup(site, host.name, dry_run=True).files if file.action != "kept"]
    if due:
        names = ", ".join(dict.fromkeys(part for file in due for part in file.parts))
        # Files that are committed, or that serve every repository, change only when asked by name.
        message = f"{host.title} is set up in part; missing or out of date: {names}"
        yield Fault(message, None, command, harmless=True)
    if Hook.START in parts and (name := _switched_off_in(site, host)):
        yield Fault(
            f"{site.shown(name)} switches off all of {host.title}'s hooks", None, None, True
        )


def _switched_off_in(site: SetupTarget, host: Host) -> str | None:
    name = site.layout(host).hooks
    for each in (name, name.replace(".json", ".local.json")):
        with suppress(ValueError, AttributeError):
            data = JsonText(site.read(each) or "", comments=host.allows_comments).data
            if data.get("disableAllHooks") or data.get("hooksConfig", {}).get("enabled") is False:
                return each
    return None

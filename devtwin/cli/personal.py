"""scope and profile."""

import os
from contextlib import suppress
from typing import Any

import click

from devtwin.cli import options
from devtwin.cli.command import Call, command, group
from devtwin.environment import pilot_path
from devtwin.model.errors import DevtwinError
from devtwin.model.pilot import PolicyFile
from devtwin.render.personal import profile_text, scope_text
from devtwin.verbs.pilot import personal

scope = group("scope", "Give a scope your own hubs and policies.", "scope list")
profile = group("profile", "Say who you are, for your own briefs.", "profile show")

_POLICY = "ID=HUB:FILE[:required]"


@command(
    "add", "scope add team --hub notes=docs --policy style=notes:style.md:required", within=scope
)
@click.argument("name")
@options.many("--hub", "hubs", "ID=DIR", "A local folder of knowledge.")
@options.many("--policy", "policies", _POLICY, "A file of a hub to put in each brief.")
def add(call: Call, name: str, hubs: tuple[str, ...], policies: tuple[str, ...]) -> None:
    """Add a scope to your pilot, or add to one."""
    typed_hubs = options.pairs(hubs, "--hub", "ID=DIR")
    folders = {hub: call.path(os.path.expanduser(path)) for hub, path in typed_hubs.items()}
    files = [_policy(*pair) for pair in options.pairs(policies, "--policy", _POLICY).items()]
    call.show(
        personal.add_scope(pilot_path(call.pilot), name, hubs=folders, policies=files), scope_text
    )


def _policy(name: str, typed: str) -> PolicyFile:
    hub, _, rest = typed.partition(":")
    file, _, mark = rest.rpartition(":")
    if mark.lower() not in ("required", "optional"):
        file, mark = rest, ""
    if not file:
        raise click.UsageError(f"--policy takes {_POLICY}")
    return PolicyFile(name, hub, file, mark.lower() == "required")


@command("remove", "scope remove team --policy style", within=scope)
@click.argument("name")
@options.many("--policy", "policies", "ID", "Remove only this policy.")
def remove(call: Call, name: str, policies: tuple[str, ...]) -> None:
    """Forget a scope's hubs and policies. Its projects stay."""
    call.show(
        personal.remove_from_scope(pilot_path(call.pilot), name, policies=policies), scope_text
    )


@command("list", "scope list", within=scope)
def list_scopes(call: Call) -> None:
    """List your scopes, and those that this repository is bound in."""
    bound = []
    with suppress(DevtwinError):
        bound = [project.scope for project in call.session.state.projects]
    listed = personal.list_scopes(pilot_path(call.pilot), bound)
    call.show(listed, lambda _: "\n".join(map(scope_text, listed.items)) or "No scopes.")


@command("set", 'profile set "I know Go well, and prefer short answers."', within=profile)
@click.argument("text", required=False)
@options.body
def set_profile(call: Call, text: str | None, **body: Any) -> None:
    """Set your profile, or with an empty text remove it. It never leaves this machine."""
    words = options.text_or_body(call, text, body)
    call.show(personal.set_profile(pilot_path(call.pilot), words), profile_text)


@command("show", "profile show", within=profile)
def show_profile(call: Call) -> None:
    """Show your profile and preferences."""
    call.show(personal.show_profile(pilot_path(call.pilot)), profile_text)

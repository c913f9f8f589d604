"""Reads the pilot, and the policies that it points to."""

import os
from typing import TYPE_CHECKING

from devtwin.briefing.context import Personal
from devtwin.briefing.selection import MOST_BYTES
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.remedy import Remedy
from devtwin.model.text import unix_lines

if TYPE_CHECKING:
    from devtwin.model.pilot import Pilot, PolicyFile, ScopeSettings


def load(path: str | None) -> "Pilot":
    from devtwin.model import codec
    from devtwin.model.pilot import Pilot

    if path is None or not os.path.exists(path):
        return Pilot()
    try:
        with open(path, "rb") as file:
            data = file.read()
        pilot: Pilot = codec.decode_typed(codec.parse(data) if data.strip() else {}, Pilot)
    except (OSError, DevtwinError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.message
        raise DevtwinError(
            Code.PILOT_INVALID, f"the pilot {path} cannot be used ({cause}); correct or delete it"
        ) from None
    return pilot


def personal(path: str | None, scope: str) -> Personal:
    if path is None or not os.path.exists(path):
        return Personal({})
    pilot = load(path)
    policies, unreadable = [], []
    if settings := pilot.scopes.get(scope):
        for policy in settings.policies:
            try:
                text = policy_text(settings, policy)
            except DevtwinError:
                if policy.required:
                    raise
                unreadable.append(policy.id)
            else:
                named = {"id": policy.id, "hub": policy.hub, "file": policy.file}
                policies.append({**named, "required": policy.required, "text": text})
    return Personal(pilot.preferences, pilot.profile, policies, unreadable)


def policy_text(settings: "ScopeSettings", policy: "PolicyFile") -> str:
    def unreadable(cause: str) -> DevtwinError:
        return DevtwinError(
            Code.POLICY_UNREADABLE,
            f"the policy {policy.id} ({policy.hub}:{policy.file}) cannot be read: {cause}",
            remedy=Remedy("scope list"),
        )

    if policy.hub not in settings.hubs:
        raise unreadable(f"the scope has no hub {policy.hub}; add --hub {policy.hub}=DIR")
    hub = os.path.realpath(settings.hubs[policy.hub])
    path = os.path.realpath(os.path.join(hub, policy.file))
    if os.path.commonpath([hub, path]) != hub:
        raise unreadable("it lies outside its hub")
    if not os.path.isfile(path):
        raise unreadable("there is no such file")
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:
            # Past the whole budget, one more character is as good as all the rest.
            return unix_lines(file.read(2 * MOST_BYTES + 2))
    except (OSError, UnicodeDecodeError) as error:
        raise unreadable(getattr(error, "strerror", None) or "it is not UTF-8") from None

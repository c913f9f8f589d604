"""Changes to the pilot: preferences, the profile, and each scope's hubs and policies."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import evolve

from devtwin.briefing.selection import MOST_BYTES
from devtwin.model import codec, limits
from devtwin.model.checks import check_name
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.pilot import Pilot, PolicyFile, ScopeSettings
from devtwin.model.plain import plain
from devtwin.model.remedy import Remedy
from devtwin.model.text import unix_lines
from devtwin.store.locking import locked, replace_file
from devtwin.verbs.page import Page
from devtwin.verbs.pilot import pilot_file


def _update(path: str | None, change: Callable[[Pilot], Pilot]) -> Pilot:
    if path is None:
        raise invalid("no pilot was given, so there is nowhere to keep personal settings")
    path = os.path.realpath(path)
    try:
        with locked(path + ".lock"):
            pilot = change(pilot_file.load(path))
            text = json.dumps(codec.encode(pilot), indent=2)
            replace_file(path, [text.encode(), b"\n"], mode=0o600)
    except OSError as error:
        raise DevtwinError(
            Code.WRITE_FAILED, f"could not write {path} ({error.strerror}); choose another --pilot"
        ) from None
    return pilot


def set_preferences(pilot: str | None, preferences: Mapping[str, str]) -> dict[str, str]:
    """An empty value removes that preference."""
    limits.check_names("preference", [*preferences, *preferences.values()])

    def change(old: Pilot) -> Pilot:
        merged = {**old.preferences, **preferences}
        return evolve(old, preferences={key: value for key, value in merged.items() if value})

    return _update(pilot, change).preferences


def set_profile(pilot: str | None, text: str) -> dict[str, Any]:
    """An empty text removes the profile."""
    profile = unix_lines(text).strip()
    if (size := limits.byte_length(profile)) > MOST_BYTES:
        raise limits.too_large(
            f"the profile has {size:,} bytes and a whole brief holds {MOST_BYTES:,}; shorten it"
        )
    _update(pilot, lambda old: evolve(old, profile=profile or None))
    return show_profile(pilot)


def show_profile(pilot: str | None) -> dict[str, Any]:
    settings = pilot_file.load(pilot)
    return {"profile": settings.profile, "preferences": settings.preferences}


def add_scope(
    pilot: str | None,
    scope: str,
    *,
    hubs: Mapping[str, str] | None = None,
    policies: Sequence[PolicyFile] = (),
) -> dict[str, Any]:
    """Add a scope, or add to one. A hub or policy replaces the one that has its id."""
    check_name(scope, "scope")
    for name in (*(hubs or {}), *(policy.id for policy in policies)):
        check_name(name, "id")
    folders = {name: os.path.realpath(folder) for name, folder in (hubs or {}).items()}
    for name, folder in folders.items():
        if not os.path.isdir(folder):
            raise invalid(f"the hub {name} is not a folder: {folder}")

    def change(old: Pilot) -> Pilot:
        before = old.scopes.get(scope, ScopeSettings())
        by_id = {policy.id: policy for policy in (*before.policies, *policies)}
        after = ScopeSettings(before.hubs | folders, tuple(by_id.values()))
        for policy in policies:
            pilot_file.policy_text(after, policy)
        return evolve(old, scopes=old.scopes | {scope: after})

    return {"id": scope, **plain(_update(pilot, change).scopes[scope])}


def remove_from_scope(
    pilot: str | None, scope: str, *, policies: Sequence[str] = ()
) -> dict[str, Any]:
    """Forget some of a scope's policies, or else all its personal settings."""

    def change(old: Pilot) -> Pilot:
        settings = old.scopes.get(scope)
        if settings is None or not set(policies) <= {policy.id for policy in settings.policies}:
            raise DevtwinError(
                Code.NOT_FOUND, "no such scope or policy", remedy=Remedy("scope list")
            )
        scopes = {name: each for name, each in old.scopes.items() if name != scope}
        if policies:
            kept = tuple(policy for policy in settings.policies if policy.id not in policies)
            scopes[scope] = evolve(settings, policies=kept)
        return evolve(old, scopes=scopes)

    return {"id": scope, **plain(_update(pilot, change).scopes.get(scope, ScopeSettings()))}


def list_scopes(pilot: str | None, also: Sequence[str] = ()) -> Page[dict[str, Any]]:
    """The pilot's scopes, and `also` those that have no personal settings."""
    scopes = dict.fromkeys(also, ScopeSettings()) | pilot_file.load(pilot).scopes
    return Page([{"id": name, **plain(scopes[name])} for name in sorted(scopes)], len(scopes))

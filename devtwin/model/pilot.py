"""The pilot: one person's settings. They stay in a local file and never enter a ref."""

from attrs import Factory

from devtwin.model.values import frozen


@frozen
class PolicyFile:
    id: str
    hub: str
    file: str
    required: bool = False


@frozen
class ScopeSettings:
    hubs: dict[str, str] = Factory(dict)
    policies: tuple[PolicyFile, ...] = ()


@frozen
class Pilot:
    preferences: dict[str, str] = Factory(dict)
    profile: str | None = None
    scopes: dict[str, ScopeSettings] = Factory(dict)

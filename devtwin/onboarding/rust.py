"""Reads Cargo.toml."""

from devtwin.onboarding.fitting import listed
from devtwin.onboarding.manifest import (
    Manifest,
    parse_toml,
    requirement,
    table_at,
    text_at,
    texts_at,
)


def read_cargo(text: str) -> Manifest:
    cargo = parse_toml(text)
    if "package" not in cargo and "workspace" not in cargo:
        return Manifest()

    def declared(key: str) -> str:
        return text_at(cargo, "package", key) or text_at(cargo, "workspace", "package", key)

    members = texts_at(cargo, "workspace", "members")
    scope = " --workspace" if members else ""
    lists = {
        "Workspace members": members,
        "Default features": texts_at(cargo, "features", "default"),
    }
    lists["Other features"] = sorted(
        table_at(cargo, "features").keys() - {"default", *lists["Default features"]}
    )
    return Manifest(
        name=declared("name"),
        description=declared("description"),
        requires=requirement("Rust", declared("rust-version") and f">={declared('rust-version')}")
        + requirement("edition", declared("edition")),
        commands=(f"cargo build{scope}", f"cargo test{scope}"),
        notes=tuple(f"{label}: {listed(names, 110)}" for label, names in lists.items() if names),
    )

"""A scope's settings and the profile as text."""

from typing import Any

from devtwin.model.text import inline, quoted


def scope_text(settings: dict[str, Any]) -> str:
    said = [f"hub {name}: {folder}" for name, folder in settings["hubs"].items()]
    for policy in settings["policies"]:
        need = "required" if policy["required"] else "optional"
        said.append(f"policy {policy['id']}: {policy['hub']}:{policy['file']} ({need})")
    return "\n  ".join(map(inline, [settings["id"], *said]))


def profile_text(settings: dict[str, Any]) -> str:
    text = f"Profile\n{quoted(settings['profile'])}" if settings["profile"] else "No profile."
    return "\n".join([text, *(inline(f"{k} = {v}") for k, v in settings["preferences"].items())])

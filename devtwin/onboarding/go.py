"""Reads go.mod."""

import re

from devtwin.onboarding.fitting import short
from devtwin.onboarding.manifest import Manifest, requirement
from devtwin.onboarding.reading import UnreadableError


def read_module(text: str) -> Manifest:
    directives: dict[str, str] = {}
    for line in text.split("\n"):
        if len(words := line.partition("//")[0].split()) == 2:
            directives.setdefault(words[0], words[1].strip('"`'))
    if "module" not in directives:
        raise UnreadableError("it has no module line")
    module = short(directives["module"], 200)
    version = directives.get("go", "")
    return Manifest(
        name=re.sub(r"/v\d+$", "", module).rpartition("/")[2],
        requires=requirement("Go", version and f">={version}")
        + requirement("toolchain", directives.get("toolchain", "")),
        commands=("go build ./...", "go test ./..."),
        notes=(f"Module: {module}",),
    )

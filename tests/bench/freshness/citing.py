"""Cites a function that the oracle found, as a person who knows only its name would."""

from contextlib import suppress

from devtwin import DevtwinError
from devtwin.evidence.syntax.symbols import tree_of


def cited(cite, files, path, function):
    """By its name, or by a longer one that devtwin offers. None if each leads somewhere else."""
    tree = tree_of(path, files.text(path))
    endings = (f".{function.name}", f".operator {function.name}")
    longer = [name for name in tree.by_name if name.endswith(endings)] if tree else []
    for name in (function.name, *longer):
        with suppress(DevtwinError):
            source = cite(path, name)
            declarations = tree.by_name[source.symbol]
            if any(function.first <= each.named_at < function.end for each in declarations):
                return source
    return None

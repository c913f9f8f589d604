"""import and export."""

from devtwin.cli.command import Call, command, group

imports = group("import", "Bring in what another tool keeps.", "import adr docs/adr --dry-run")


@command("export", "export")
def export(call: Call) -> None:
    """Write the whole board out."""

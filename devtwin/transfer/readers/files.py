"""Reads a source's files, within limits, and says where in them something is wrong."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from devtwin.model.credentials import refuse_credentials
from devtwin.model.errors import BadLineError, DevtwinError, invalid
from devtwin.model.json_lines import json_line, not_an_object
from devtwin.model.limits import too_large
from devtwin.model.remedy import Remedy
from devtwin.model.text import decoded, unix_lines

if TYPE_CHECKING:
    from devtwin.transfer.report import Report

Row = dict[str, Any]

MIB = 1024 * 1024
_MOST_FILES = 200_000
_FILE_BYTES = 1024 * MIB
# A file with no line of the tool among this many is of another kind, however long it is.
_PATIENCE = 100
_BOM = b"\xef\xbb\xbf"
_LOOKS = (
    ("devtwin", rb'\A\s*\{[^\n]*"devtwin" *: *"export"'),
    ("github", rb'(?s)\A\s*\[.*"number" *:'),
    ("beads", rb'\A\s*\{[^\n]*"(?:issue_type|_type|created_at)" *:'),
)


class SourcePath(NamedTuple):
    """A file or folder: where it is, and what to call it in a report."""

    path: str
    name: str

    def __truediv__(self, below: str) -> "SourcePath":
        shown = os.path.normpath(os.path.join(self.name, below))
        return SourcePath(os.path.join(self.path, below), shown)

    @property
    def base_name(self) -> str:
        return os.path.basename(os.path.abspath(self.path))

    @property
    def is_folder(self) -> bool:
        return os.path.isdir(self.path)

    @property
    def is_file(self) -> bool:
        return os.path.isfile(self.path)


def place_of(file: SourcePath, error: DevtwinError) -> str:
    return f"{file.name}:{error.line if isinstance(error, BadLineError) else 1}"


def place_in(file: SourcePath, text: str) -> str:
    """Where a report on a whole document points: at its top, or at a secret that may fail it."""
    if _holds_credential(text):
        lines = enumerate(text.split("\n"), 1)
        return f"{file.name}:{next((n for n, line in lines if _holds_credential(line)), 1)}"
    return f"{file.name}:1"


def _holds_credential(text: str) -> bool:
    try:
        refuse_credentials(text)
    except DevtwinError:
        return True
    return False


@contextmanager
def opened(file: SourcePath) -> Iterator[BinaryIO]:
    try:
        with open(file.path, "rb") as stream:
            yield stream
    except OSError as error:
        raise invalid(f"{file.name} cannot be read: {error.strerror}") from None


def read_text(file: SourcePath, most_bytes: int = MIB) -> str:
    with opened(file) as stream:
        data = stream.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise too_large(f"it is over the limit of {most_bytes // MIB} MiB; split it")
    return unix_lines(decoded(data))


def json_rows(
    file: SourcePath, tool: str, line_bytes: int, is_own: Callable[[Row], bool], report: "Report"
) -> Iterator[tuple[str, Row]]:
    """Each object of a tool's export with its place. A line that holds none is a failure."""
    recognised = False
    for number, line in () if file.is_folder else _lines(file, line_bytes, report):
        place = f"{file.name}:{number}"
        try:
            if len(line) > line_bytes:
                raise too_large(f"the line is over the limit of {line_bytes // MIB} MiB")
            if type(row := json_line(decoded(line))) is not dict:
                raise not_an_object(row)
        except DevtwinError as error:
            report.fail(place, None, error)
        else:
            recognised = recognised or is_own(row)
            yield place, row
        if not recognised and len(report.items) >= _PATIENCE:
            break
    if not recognised:
        faults = (f"line {each.place.rpartition(':')[2]}: {each.reason}" for each in report.items)
        cause = next(faults, "it is a folder" if file.is_folder else "it is empty")
        writer = "bd" if tool == "beads" else tool
        raise wrong_kind(file, tool, f"an export of {tool} ({cause}); `{writer} export` writes one")


def _lines(file: SourcePath, line_bytes: int, report: "Report") -> Iterator[tuple[int, bytes]]:
    """Those that are not blank, with their numbers. Of one that is too long, only the start."""
    with opened(file) as stream:
        size, done, number, starts_a_line = os.fstat(stream.fileno()).st_size, 0, 0, True
        while piece := stream.readline(line_bytes + 1):
            if max(size, done := done + len(piece)) > _FILE_BYTES:
                raise too_large(f"{file.name} is over the limit of 1 GiB; split it")
            report.progress("Reading", done, size or None)
            number += starts_a_line
            if starts_a_line and piece.removeprefix(_BOM).lstrip():
                yield number, piece
            starts_a_line = piece.endswith(b"\n")


def files_below(folder: SourcePath) -> Iterator[SourcePath]:
    """Every file that is not hidden, in one order everywhere."""

    def refuse(error: OSError) -> None:
        raise invalid(f"{error.filename} cannot be read: {error.strerror}")

    count = 0
    for parent, folders, names in os.walk(folder.path, onerror=refuse):
        folders[:] = sorted(n for n in folders if n[0] != "." and n != "node_modules")
        if (count := count + len(names)) > _MOST_FILES:
            raise too_large(f"{folder.name} holds over {_MOST_FILES:,} files; name a folder in it")
        below = folder / os.path.relpath(parent, folder.path)
        yield from (below / name for name in sorted(names) if name[0] != ".")


def is_inside(file: SourcePath, folder: SourcePath) -> bool:
    """A link in a cloned folder must not put some other file of this machine on the board."""
    return os.path.realpath(file.path).startswith(os.path.join(os.path.realpath(folder.path), ""))


def why_unread(file: SourcePath, folder: SourcePath, endings: tuple[str, ...]) -> str | None:
    """Why a file that was found in a folder is not read as a document."""
    if not file.name.lower().endswith(endings):
        return "of another file type"
    if not is_inside(file, folder) or not file.is_file:
        return "not a file of this folder"
    return None


def wrong_kind(file: SourcePath, tool: str, what: str) -> DevtwinError:
    """Names the importer that would read the file, if there is one."""
    head = b""
    if file.is_file:
        with opened(file) as stream:
            head = stream.read(MIB).removeprefix(_BOM)
    other = next((name for name, look in _LOOKS if re.search(look, head)), tool)
    if other == tool:
        return invalid(f"{file.name} is not {what}")
    remedy = Remedy(f"import {other}", file=file.name)
    return invalid(f"{file.name} looks like a file from {other}, not from {tool}", remedy=remedy)

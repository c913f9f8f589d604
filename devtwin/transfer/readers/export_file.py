"""devtwin's own export: a first line, a line for each file of the log, and a last line."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from devtwin.model import codec, limits
from devtwin.model.credentials import refuse_credentials
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.ids import sha256
from devtwin.store import layout
from devtwin.store.draft import texts_in
from devtwin.transfer.readers.files import MIB, Row, SourcePath, json_rows
from devtwin.transfer.report import Report

# As ASCII, a byte of the log can take six.
_LINE_BYTES = 6 * limits.BLOB_BYTES + MIB
_RECORD = re.compile(r"records/[0-9a-f]{2}/([0-9a-f]{64})\.json")


class LogFile(NamedTuple):
    place: str
    path: str
    data: bytes


def rows(files: Iterable[tuple[str, bytes, Any]]) -> Iterator[dict[str, Any]]:
    """The lines of an export, from each file's path, bytes and parsed content."""
    yield {"devtwin": "export", "version": layout.FORMAT_VERSION}
    count = 0
    for path, data, content in files:
        count += 1
        # A file is named after its bytes. One that another program spaced otherwise goes as text.
        exact = codec.serialise(content) + b"\n" == data
        yield {"path": path, "content": content} if exact else {"path": path, "text": data.decode()}
    yield {"devtwin": "end", "files": count}


def line(row: dict[str, Any]) -> str:
    # As ASCII, it holds no control character and reads the same in every locale.
    return json.dumps(row, separators=(",", ":")) + "\n"


def read(file: SourcePath, report: Report) -> list[LogFile]:
    """The files that are what their names say. Every other line is reported as a failure."""
    files: dict[str, LogFile] = {}
    promised, sound, place = None, 0, file.name
    for place, row in json_rows(file, "devtwin", _LINE_BYTES, _is_from_devtwin, report):
        if row.get("devtwin") == "export":
            _check_version(file, row.get("version"))
        elif row.get("devtwin") == "end":
            promised = (promised or 0) + (row["files"] if type(row.get("files")) is int else 0)
        else:
            try:
                found = LogFile(place, *_log_file(row))
                files.setdefault(found.path, found)
                sound += 1
            except DevtwinError as error:
                report.fail(place, None, error)
    given = sound + len(report.items)
    if promised is None or given < promised:
        lost = f"it lacks {promised - given:,} of its lines" if promised else "it is cut off here"
        report.fail(place, None, invalid(f"{lost}; export the board again"))
    return list(files.values())


def _is_from_devtwin(row: Row) -> bool:
    return row.get("devtwin") == "export" or str(row.get("path")).startswith(("log/", "records/"))


def _check_version(file: SourcePath, version: object) -> None:
    if type(version) is int and version > layout.FORMAT_VERSION:
        raise DevtwinError(
            Code.NEWER_FORMAT,
            f"{file.name} has format {version}, and this devtwin reads only format "
            f"{layout.FORMAT_VERSION}; upgrade devtwin",
        )


def _log_file(row: Row) -> tuple[str, bytes]:
    path = row.get("path")
    if not isinstance(path, str) or row.keys().isdisjoint(("content", "text")):
        raise invalid("it has no path and content")
    try:
        text = row.get("text")
        data = (
            text.encode() if isinstance(text, str) else codec.serialise(row.get("content")) + b"\n"
        )
        content = codec.parse(data) if isinstance(text, str) else row.get("content")
        refuse_credentials("\n".join(texts_in([content])))
    except (RecursionError, UnicodeEncodeError):
        raise invalid("its content is nested too deeply, or is not text") from None
    if len(data) > limits.BLOB_BYTES:
        raise limits.too_large("its content is over the limit of 8 MiB")
    entry, record = layout.entry_name(path), _RECORD.fullmatch(path)
    if path == f"erased/{sha256(data)}.json":
        return path, data
    if not entry and not record:
        raise invalid(f"{path[:80]!r} is not a file of the log")
    # The path is made anew, so a line can put nothing anywhere else in the tree.
    own = layout.entry_path(entry[0], data) if entry else layout.record_path(sha256(data))
    if own != path:
        raise invalid("it was edited or its keys were reordered, so it no longer matches its hash")
    return path, data

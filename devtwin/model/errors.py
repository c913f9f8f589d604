"""The one exception that callers see."""

from enum import StrEnum

from devtwin.model.remedy import Remedy


class Code(StrEnum):
    """Scripts depend on these."""

    AMBIGUOUS = "DEVTWIN_AMBIGUOUS"
    BLOCKED = "DEVTWIN_BLOCKED"
    BUSY = "DEVTWIN_BUSY"
    CLAIMED = "DEVTWIN_CLAIMED"
    CLOSED = "DEVTWIN_CLOSED"
    CREDENTIAL = "DEVTWIN_CREDENTIAL"
    CYCLE = "DEVTWIN_CYCLE"
    FOREIGN_BOARD = "DEVTWIN_FOREIGN_BOARD"
    GIT_FAILED = "DEVTWIN_GIT_FAILED"
    HASH_MISMATCH = "DEVTWIN_HASH_MISMATCH"
    INTERNAL = "DEVTWIN_INTERNAL"
    INVALID_INPUT = "DEVTWIN_INVALID_INPUT"
    INVALID_SETTINGS = "DEVTWIN_INVALID_SETTINGS"
    IO_ERROR = "DEVTWIN_IO_ERROR"
    LOCAL_ONLY = "DEVTWIN_LOCAL_ONLY"
    NEEDS_A_PERSON = "DEVTWIN_NEEDS_A_PERSON"
    NEWER_FORMAT = "DEVTWIN_NEWER_FORMAT"
    NEW_URL = "DEVTWIN_NEW_URL"
    NOTHING_READY = "DEVTWIN_NOTHING_READY"
    NOT_A_REPOSITORY = "DEVTWIN_NOT_A_REPOSITORY"
    NOT_FOUND = "DEVTWIN_NOT_FOUND"
    NO_REMOTE = "DEVTWIN_NO_REMOTE"
    OUTDATED = "DEVTWIN_OUTDATED"
    PILOT_INVALID = "DEVTWIN_PILOT_INVALID"
    POLICY_TOO_LARGE = "DEVTWIN_POLICY_TOO_LARGE"
    POLICY_UNREADABLE = "DEVTWIN_POLICY_UNREADABLE"
    PORT_UNAVAILABLE = "DEVTWIN_PORT_UNAVAILABLE"
    PROJECT_UNBOUND = "DEVTWIN_PROJECT_UNBOUND"
    READ_ONLY = "DEVTWIN_READ_ONLY"
    REF_REFUSED = "DEVTWIN_REF_REFUSED"
    REF_TAKEN = "DEVTWIN_REF_TAKEN"
    SCOPE_AMBIGUOUS = "DEVTWIN_SCOPE_AMBIGUOUS"
    SOURCE_NOT_FOUND = "DEVTWIN_SOURCE_NOT_FOUND"
    SOURCE_OUTSIDE = "DEVTWIN_SOURCE_OUTSIDE"
    STORE_DAMAGED = "DEVTWIN_STORE_DAMAGED"
    PENDING = "DEVTWIN_PENDING"
    SUPERSEDED = "DEVTWIN_SUPERSEDED"
    SYNC_FAILED = "DEVTWIN_SYNC_FAILED"
    TOO_LARGE = "DEVTWIN_TOO_LARGE"
    UNKNOWN_CURSOR = "DEVTWIN_UNKNOWN_CURSOR"
    USAGE = "DEVTWIN_USAGE"
    WRITE_FAILED = "DEVTWIN_WRITE_FAILED"


#: The errors at which a brief says nothing, so that its hook is harmless everywhere.
OUTSIDE_A_PROJECT = (Code.NOT_A_REPOSITORY, Code.PROJECT_UNBOUND)


class DevtwinError(Exception):
    """A failure with a stable code, its cause and, where a command fixes it, that command."""

    def __init__(
        self, code: Code, message: str, *, remedy: str | None = None, **details: object
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.remedy = remedy
        self.details = details if remedy is None else {**details, "remedy": remedy}

    def at(self, place: str) -> "DevtwinError":
        """The same error, saying where in the input it arose."""
        self.message = f"{place}: {self.message}"
        self.args = (self.message,)
        return self


class BadLineError(DevtwinError):
    """Bad input at one line of a file."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(Code.INVALID_INPUT, message)
        self.line = line


def invalid(message: str, *, remedy: str | None = None) -> DevtwinError:
    return DevtwinError(Code.INVALID_INPUT, message, remedy=remedy)


def explained(error: Exception) -> DevtwinError:
    """Any failure as one that can be shown, for the top of an interface."""
    if isinstance(error, DevtwinError):
        return error
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return DevtwinError(Code.IO_ERROR, f"{place}{error.strerror or error}")
    message = f"devtwin has a bug ({error!r}); DEVTWIN_DEBUG=1 shows where, for a report"
    return DevtwinError(Code.INTERNAL, message, remedy=Remedy("doctor"))


def damaged(cause: str) -> DevtwinError:
    return DevtwinError(
        Code.STORE_DAMAGED, f"the board cannot be read: {cause}", remedy=Remedy("doctor", fix=True)
    )

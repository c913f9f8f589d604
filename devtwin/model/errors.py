"""The one exception that callers see."""


class DevtwinError(Exception):
    """A failure with a stable code, its cause and, where a command fixes it, that command."""

    def __init__(
        self, code: str, message: str, *, remedy: str | None = None, **details: object
    ) -> None:
        super().__init__(message)
        self.code = f"DEVTWIN_{code}"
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
        super().__init__("INVALID_INPUT", message)
        self.line = line


def invalid(message: str, *, remedy: str | None = None) -> DevtwinError:
    return DevtwinError("INVALID_INPUT", message, remedy=remedy)


def explained(error: Exception) -> DevtwinError:
    """Any failure as one that can be shown, for the top of an interface."""
    if isinstance(error, DevtwinError):
        return error
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return DevtwinError("IO_ERROR", f"{place}{error.strerror or error}")
    message = f"devtwin has a bug ({error!r}); DEVTWIN_DEBUG=1 shows where, for a report"
    return DevtwinError("INTERNAL", message, remedy="devtwin doctor")


def damaged(cause: str) -> DevtwinError:
    return DevtwinError(
        "STORE_DAMAGED", f"the board cannot be read: {cause}", remedy="devtwin doctor --fix"
    )

"""What an import reports."""

from devtwin.transfer.report import imported_text

__all__ = ["imported_text"]

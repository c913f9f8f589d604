"""The `devtwin` command."""

import gc
import os
import sys


def _report_unraisable(unraisable: "sys.UnraisableHookArgs") -> None:
    # On a full disk, dulwich's abandoned file fails again when it is freed. The write has said why.
    if not isinstance(unraisable.exc_value, OSError):
        sys.__unraisablehook__(unraisable)


def main() -> None:
    sys.unraisablehook = _report_unraisable
    # Nearly all that a command allocates lives until it exits. The servers turn this back on.
    gc.disable()
    from devtwin.cli.start import run

    status = run(sys.argv[1:])
    # All output is flushed and every write is on disk; taking the heap apart would only add time.
    os._exit(status)


if __name__ == "__main__":
    main()

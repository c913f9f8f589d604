"""The `devtwin` command."""

import gc
import os
import sys


def main() -> None:
    # Nearly all that a command allocates lives until it exits. The servers turn this back on.
    gc.disable()
    from devtwin.cli.start import run

    status = run(sys.argv[1:])
    # All output is flushed and every write is on disk; taking the heap apart would only add time.
    os._exit(status)


if __name__ == "__main__":
    main()
